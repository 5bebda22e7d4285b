// The page and the command line read settings alike.

import assert from "node:assert/strict";
import { test } from "node:test";

import { showNumber } from "../src/show";
import { parseSetting } from "../src/units";
import { assertNear, exported, lusine, manifestOf, write } from "./harness";

const readable = [
  ["N/m", "3 kN/cm"],
  ["N/m", "2 kg·s⁻²"],
  ["cm", "−1.5"],
  ["m", "300µm"],
  ["s", "2 min"],
  ["m3", "2 cm3"],
  ["Pa", "1.5e1 lbf/in^2"],
  ["degC", "68 °F"],
  ["degC", "25"],
  ["W/(m*K)", "4 mW/(cm K)"],
  ["1/s", "30 rpm"],
  ["1/s", "5 /ms"],
  ["1/s", "5 1/h"],
  ["m^(1/2)", "2 km^(1/2)"],
  ["m/s2", "3 ft s-2"],
  ["rad", "90 deg"],
  ["Hz", "3000 rpm"],
  ["kHz", "720 deg/s"],
  ["rad/s", "50 Hz"],
  ["rpm", "2 kHz"],
  ["rad/s2", "3 Hz/min"],
  ["N/Hz", "3 N*s/rad"],
  ["mol/m3", "2 M"],
  ["mM", "2 µM"],
  ["J", "2 kcal"],
  ["J", "2e17 hartree"],
  ["Pa", "2 mTorr"],
  ["Pa", "2 mmHg"],
  ["m", "2 ly"],
  ["m", "2 bohr"],
  ["m", "2 nmi"],
  ["kg", "2 t"],
  ["kg", "2e-20 Msun"],
  ["m2", "2 ha"],
  ["m/s", "2 kn"],
  ["rpm", "3000 1/min"],
  ["rad/min", "5 1/s"],
  ["deg", "2 m/m"],
  ["mm/rev", "2 mm"],
  ["N*m/rad", "2 kN*m"],
  ["K", "300 deg K"],
  ["K", "300 °K"],
  ["degC", "20 deg F"],
  ["J/(kg*K)", "4 kJ/(kg deg K)"],
] as const;

const unreadable = ["", "fast", "1,5", "1 000", "3 kg", "2 metres", "1 m/s s", "1 (m", "1e999", "1 degC*m/K", "1.2.3"];

const declarations = readable.map(([unit], at) => `float<${unit}> s${at};`).join(" ");
const program = write(
  "units.lus",
  `host struct { ${declarations} vector<float<m>, 2> pair; float<rad/s2> gain; } settings;`,
);

function parse(key: string, text: string, source = program): number[] {
  const described = manifestOf(exported(source)).program;
  const setting = described?.settings.find((one) => one.key === key);
  assert.ok(described && setting);
  return parseSetting(described.units, text, setting.format);
}

test("the page reads units as the command line does", () => {
  const set = readable.flatMap(([, text], at) => ["--set", `s${at}=${text}`]);
  const { values } = JSON.parse(lusine("run", program, "--json", ...set).stdout) as { values: Record<string, number> };
  readable.forEach(([, text], at) => {
    const wanted = values[`settings.s${at}`] ?? NaN;
    assertNear(parse(`s${at}`, text)[0] ?? NaN, wanted, 1e-14 * Math.abs(wanted));
  });
  for (const text of ["(1 km, 2)", "1e3 m, 200 cm", "(1000, 2) m"]) assert.deepEqual(parse("pair", text), [1000, 2]);
});

test("the page refuses what the command line refuses", () => {
  for (const text of unreadable) {
    assert.equal(lusine("run", program, "--set", `s3=${text}`).status, 2, text);
    assert.throws(() => parse("s3", text), Error, text);
  }
});

test("the page refuses an unclear count of turns, as the command line does", () => {
  assert.equal(lusine("run", program, "--set", "gain=2 Hz^2").status, 2);
  assert.throws(() => parse("gain", "2 Hz^2"), /2π/);
});

test("the page refuses a unit that would be a guess, as the command line does", () => {
  const own = write(
    "guesses.lus",
    "host struct { float<rad/s> spin; float<rpm> motor; float<deg> tilt; float<K> air = 300 K; } settings;",
  );
  const cases = [
    ["spin", "3000 1/min", /counts turns/],
    ["motor", "3 ms-1", /counts turns/],
    ["motor", "5 1/s", /counts turns/],
    ["tilt", "90 Grad", /gradians/],
    ["air", "300 K*deg", /angle/],
  ] as const;
  for (const [key, text, cause] of cases) {
    assert.equal(lusine("run", own, "--set", `${key}=${text}`).status, 2, text);
    assert.throws(() => parse(key, text, own), cause);
  }
});

test("the page and the command line know a program's own unit, and take no reading for a change", () => {
  const own = write(
    "own.lus",
    "unit furlong = 201.168 m; host struct { float<furlong> run; float<K> rise = 5 K; float<K> air = 300 K; } settings;",
  );
  const cases = [
    ["run", "2 furlong", 402.336],
    ["run", "2 km", 2000],
    ["rise", "10 K", 10],
    ["air", "10 °C", 283.15],
  ] as const;
  for (const [key, text, value] of cases) {
    const { stdout } = lusine("run", own, "--json", "--set", `${key}=${text}`);
    assert.equal((JSON.parse(stdout) as { values: Record<string, number> }).values[`settings.${key}`], value);
    assert.deepEqual(parse(key, text, own), [value]);
  }
  for (const text of ["10 °C", "10 degF"]) {
    assert.equal(lusine("run", own, "--set", `rise=${text}`).status, 2);
    assert.throws(() => parse("rise", text, own), /change of temperature/);
  }
});

test("numbers are shown to their digits, with powers of ten where they are long", () => {
  const shown = [0, -0.25, 1500, 999999.9, 2.5e-7, 1e30].map((value) => showNumber(value));
  assert.deepEqual(shown, ["0", "−0.25", "1500", "1×10⁶", "2.5×10⁻⁷", "1×10³⁰"]);
  assert.equal(showNumber(1.1, 6, true), "1.10000");
});
