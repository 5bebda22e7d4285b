// What `lusine verify` found: tables of trials, and charts of measured against expected.

import { Chart } from "./chart/chart";
import type { Curve } from "./chart/plot";
import { type Child, element, setVerdict } from "./dom";
import type { Check, Proof } from "./manifest";
import { differenceUnit, showQuantity } from "./show";

export function titleOf(name: string): string {
  return name.replaceAll("_", " ").replace(/^\p{Ll}/u, (letter) => letter.toUpperCase());
}

function verdict(good: boolean, word = good ? "pass" : "fail"): HTMLElement {
  const mark = element("span");
  setVerdict(mark, good, word);
  return mark;
}

function checkCells({ label, measured, expected, tolerance, unit, pass }: Check): Child[] {
  const figure = (name: string, text: string): Child => element("td", { class: "figure", "data-name": name }, text);
  return [
    element("td", {}, label),
    figure("expected", showQuantity(expected ?? NaN, unit, 8)),
    figure("measured", showQuantity(measured ?? NaN, unit, 8)),
    figure("error", showQuantity((measured ?? NaN) - (expected ?? NaN), differenceUnit(unit), 2)),
    figure("allowed", showQuantity(tolerance ?? NaN, differenceUnit(unit), 2)),
    element("td", {}, verdict(pass)),
  ];
}

function table(proof: Proof): HTMLElement {
  const rows = proof.trials.flatMap(({ set, checks, failure }) => {
    const lines = checks.map(checkCells);
    if (failure || checks.length === 0) {
      lines.push([element("td", { colspan: "5" }, failure || "It has no checks."), element("td", {}, verdict(false))]);
    }
    const settings = (set || "as written").split(";").map((one) => element("div", {}, one.trim()));
    const trial = element("th", { scope: "row", rowspan: String(lines.length) }, ...settings);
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

/** The points lie on the line where the two agree. A quantity that is always expected to be the same has no such line. */
function chart(label: string, checks: Check[]): Child {
  const expected = Float64Array.from(checks, (check) => check.expected ?? NaN);
  const measured = Float64Array.from(checks, (check) => check.measured ?? NaN);
  const [first] = checks;
  if (!first) return undefined;
  const { unit } = first;
  const varies = new Set(expected).size > 1;
  const x = varies
    ? { label: `expected ${label}`, unit, values: expected }
    : { label: "trial", unit: { ...unit, name: "", factor: 1, offset: 0 }, values: expected.map((_, at) => at + 1) };
  const curves: Curve[] = [
    {
      x: { ...x, values: x.values.toSorted() },
      y: { label: "expected", unit, values: expected.toSorted() },
      style: "line",
      log: false,
    },
    { x, y: { label: "measured", unit, values: measured }, style: "points", log: false },
  ];
  const made = new Chart(label);
  made.show(curves);
  return made.element;
}

function tally(trials: Proof["trials"]): HTMLElement {
  const passed = trials.filter(({ pass }) => pass).length;
  return verdict(passed === trials.length, `${passed} of ${trials.length} trials pass`);
}

export function proofCard(proof: Proof): HTMLElement {
  const checks = proof.trials.flatMap((trial) => trial.checks);
  const labels = [...new Set(checks.map(({ label }) => label))];
  const charts = labels.map((label) =>
    chart(
      label,
      checks.filter((check) => check.label === label),
    ),
  );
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
