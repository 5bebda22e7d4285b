// What `lusine verify` found: tables of trials, and charts of measured against expected.

import { groups } from "d3-array";

import { Chart } from "./chart/chart";
import type { Curve } from "./chart/curve";
import { type Child, element, setVerdict } from "./dom";
import type { Check, Proof } from "./manifest";
import { checkDigits, differenceUnit, pure, showQuantity } from "./show";
import { trialAddress, trialName } from "./trial";

export function titleOf(name: string): string {
  return name
    .replaceAll("_", " ")
    .replace(/\b(\d)d\b/, "$1D")
    .replace(/^\p{Ll}/u, (letter) => letter.toUpperCase());
}

function verdict(good: boolean, word = good ? "pass" : "fail"): HTMLElement {
  const mark = element("span");
  setVerdict(mark, good, word);
  return mark;
}

function checkCells({ label, measured, expected, tolerance, unit, pass }: Check): Child[] {
  const figure = (name: string, text: string): Child => element("td", { class: "figure", "data-name": name }, text);
  const digits = checkDigits(measured ?? NaN, expected ?? NaN, tolerance ?? NaN, unit, 8);
  return [
    element("td", {}, label),
    figure("expected", showQuantity(expected ?? NaN, unit, digits.values)),
    figure("measured", showQuantity(measured ?? NaN, unit, digits.values)),
    figure("error", showQuantity((measured ?? NaN) - (expected ?? NaN), differenceUnit(unit), digits.errors)),
    figure("allowed", showQuantity(tolerance ?? NaN, differenceUnit(unit), digits.errors)),
    element("td", {}, verdict(pass)),
  ];
}

function table(proof: Proof): HTMLElement {
  const rows = proof.trials.flatMap(({ set, checks, failure, repeatable }, number) => {
    const lines = checks.map(checkCells);
    if (failure || checks.length === 0) {
      lines.push([element("td", { colspan: "5" }, failure || "It has no checks."), element("td", {}, verdict(false))]);
    }
    const settings = trialName(set)
      .split(";")
      .map((one) => element("div", {}, one.trim()));
    const trial = element("th", { scope: "row", rowspan: String(lines.length) }, ...settings);
    const link = { href: trialAddress(proof.page, number), "aria-label": `Repeat ${trialName(set)}` };
    if (repeatable) trial.append(element("a", link, "Repeat"));
    return lines.map((cells, at) => element("tr", {}, at === 0 ? trial : undefined, ...cells));
  });
  const headings = ["trial", "quantity", "expected", "measured", "error", "allowed", "result"].map((name, at) =>
    element("th", { scope: "col", class: at >= 2 && at <= 5 ? "figure" : "" }, name),
  );
  const whole = element(
    "table",
    {},
    element("thead", {}, element("tr", {}, ...headings)),
    element("tbody", {}, ...rows),
  );
  return element("div", { class: "results", tabindex: "0" }, whole);
}

interface Result extends Check {
  trial: string;
  /** The trial's, from 1. */
  number: number;
}

/** The points lie on the line where the two agree. A quantity that is always expected to be the same has no such line. */
function chart(key: string, results: Result[]): Child {
  const [first] = results;
  if (!first) return undefined;
  const { label, unit } = first;
  const sorted = results.toSorted((a, b) => (a.expected ?? Infinity) - (b.expected ?? Infinity));
  const column = (name: "expected" | "measured" | "number"): Float64Array =>
    Float64Array.from(sorted, (result) => result[name] ?? NaN);
  const expected = { label: "expected", unit, values: column("expected") };
  const varies = new Set(expected.values).size > 1;
  const x = varies ? expected : { label: "trial's number", unit: pure, values: column("number") };
  const curves: Curve[] = [
    { x, y: expected, style: "line" },
    { x, y: { label: "measured", unit, values: column("measured") }, style: "points" },
  ];
  const made = new Chart(label, key);
  made.show({ curves, title: label, rows: { heading: "trial", names: sorted.map(({ trial }) => trial) } });
  return made.element;
}

function tally(trials: Proof["trials"]): HTMLElement {
  const passed = trials.filter(({ pass }) => pass).length;
  return verdict(passed === trials.length, `${passed} of ${trials.length} trials pass`);
}

export function proofCard(proof: Proof): HTMLElement {
  const results = proof.trials.flatMap(({ set, checks }, at) =>
    checks.map((check) => ({ ...check, trial: trialName(set), number: at + 1 })),
  );
  const charts = groups(results, ({ label, unit }) => `${label} ${unit.name}`).map((group) => chart(...group));
  const heading = element("h2", {}, "Trials ", tally(proof.trials));
  return element(
    "section",
    { class: "card proof" },
    heading,
    table(proof),
    element("div", { class: "charts" }, ...charts),
  );
}

export function proofIndex(proofs: Proof[]): HTMLElement[] {
  const about = "Each proof is a program that measures the engine against theory or published figures.";
  const cards = proofs.map((proof) => {
    const link = element("a", { href: encodeURIComponent(proof.page) }, titleOf(proof.name));
    return element("section", { class: "card" }, element("h2", {}, link, " ", tally(proof.trials)), table(proof));
  });
  return [element("p", {}, `${about} `, tally(proofs.flatMap(({ trials }) => trials))), ...cards];
}
