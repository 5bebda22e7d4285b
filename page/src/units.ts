// Reading what is typed for a setting. The words come from the compiler's own table. Each function throws, with the
// cause, if it cannot read its text.

import type { Format, Unit, UnitTable } from "./manifest";
import { countAlike, pure, sameDimension, showUnit, superscripts } from "./show";

const longestText = 200;

function lowered(raised: string): string {
  return raised === "⁻" ? "-" : String(superscripts.indexOf(raised));
}

/** Replaces the signs and spaces that word processors put in. */
function plain(text: string): string {
  return text
    .replace(/[−–]/g, "-")
    .replace(/[·⋅×]/g, "*")
    .replace(/\s+/g, " ")
    .replace(/⁻?[⁰¹²³⁴-⁹]+/g, (power) => `^${power.replace(/./g, lowered)}`)
    .trim();
}

function findUnit(table: UnitTable, word: string): Unit {
  for (const [prefix, factor] of Object.entries(table.prefixes).sort(([a], [b]) => a.length - b.length)) {
    const unit = table.units.find(({ name, prefixed }) => prefix + name === word && (prefixed || !prefix));
    if (unit) return { ...unit, factor: unit.factor * factor };
  }
  throw new Error(`“${word}” is not a unit.`);
}

function times(a: Unit, b: Unit, power: number): Unit {
  if (a.offset !== 0 || b.offset !== 0) throw new Error("°C and °F cannot be part of a compound unit; use K.");
  const dimension = a.dimension.map((own, base) => own + power * (b.dimension[base] ?? 0));
  const [cycles, angles] = [a.cycles + power * b.cycles, a.angles + power * b.angles];
  return { ...pure, factor: a.factor * b.factor ** power, dimension, cycles, angles };
}

class UnitReader {
  constructor(
    private readonly table: UnitTable,
    private rest: string,
  ) {}

  whole(): Unit {
    const unit = this.product();
    if (this.rest) throw new Error(`“${this.rest}” is not expected.`);
    return unit;
  }

  private take(pattern: RegExp): RegExpExecArray | null {
    const match = pattern.exec(this.rest);
    this.rest = this.rest.slice(match?.[0].length ?? 0);
    return match;
  }

  private product(): Unit {
    let unit = this.rest.startsWith("/") ? pure : this.raised();
    let divided = false;
    while (!/^ ?(\)|$)/.test(this.rest)) {
      const sign = this.take(/^ ?([*/.]?) ?/)?.[1];
      if (!sign && divided) throw new Error("What “/” divides by is ambiguous; use brackets, as in W/(m*K).");
      divided ||= sign === "/";
      unit = times(unit, this.raised(), sign === "/" ? -1 : 1);
    }
    return unit;
  }

  private raised(): Unit {
    const unit = this.primary();
    const power =
      this.take(/^(?:\^|\*\*)\((-?\d+)\/(\d+)\)/) ?? this.take(/^(?:\^|\*\*)?\(?(-?\d+)(?:(?<=\(-?\d+)\))?/);
    return power ? times(pure, unit, Number(power[1]) / Number(power[2] ?? 1)) : unit;
  }

  private primary(): Unit {
    if (this.take(/^\( ?/)) {
      const unit = this.product();
      if (!this.take(/^ ?\)/)) throw new Error("A bracket is not closed.");
      return unit;
    }
    if (this.take(/^1(?= ?\/)/)) return pure;
    // “deg K” is a scale of temperature, not an angle times a kelvin.
    const scale = this.take(/^(?:deg|°)\.? ?([KCF])(?=$|[ */^().-])/)?.[1];
    if (scale) return findUnit(this.table, scale === "K" ? scale : `deg${scale}`);
    if (this.rest.startsWith("Grad"))
      throw new Error("“Grad” may be degrees, gradians or gigaradians; write “deg” for degrees.");
    const word = this.take(/^[^ */^().\-\d]+/);
    if (!word) throw new Error(this.rest ? `“${this.rest}” is not expected.` : "The unit ends too soon.");
    return findUnit(this.table, word[0]);
  }
}

const rounding = 1e-12;

function isPowerOfTen(number: number): boolean {
  return Math.abs(Math.log10(number) - Math.round(Math.log10(number))) < rounding;
}

/** As in `src/units/unit.cpp`: 1/min is rpm, and 1/s is rad/s only where radians are expected. */
function withAngleLeftOut(given: Unit, expected: Unit): Unit {
  const ratio = expected.factor / given.factor;
  const si = given.factor === 1;
  const multiple = expected.angles < 0 && isPowerOfTen(ratio);
  const radians = isPowerOfTen(expected.factor) || /(^|\/)rad/.test(expected.name);
  if ((si && sameDimension(given, pure)) || ((si || multiple) && radians)) return given;
  if (!si && Math.abs(ratio / (2 * Math.PI) ** expected.angles - 1) <= rounding) return expected;
  throw new Error(`That does not say whether it counts turns, degrees or radians; write it in ${showUnit(expected)}.`);
}

/** As `units::as_meant_for`: 3000 rpm is 50 Hz, and a reading in °C is not a change. */
function asMeantFor(given: Unit, expected: Unit): Unit {
  if (expected.mayBeChange && given.offset !== 0)
    throw new Error("This may be a change of temperature, which a reading in °C or °F is not; write it in K.");
  if (given.dimension.join() === "0,0,0,0,1,0,0" && given.angles !== expected.angles)
    throw new Error("That has an angle in it; write a temperature in K, °C or °F.");
  if (expected.angles !== 0 && given.angles === 0 && given.cycles === expected.cycles)
    return withAngleLeftOut(given, expected);
  if (countAlike(given, expected)) return given;
  const moreCycles = given.cycles - expected.cycles;
  if (moreCycles !== expected.angles - given.angles)
    throw new Error(`It is not clear how many factors of 2π are meant; write it in ${showUnit(expected)}.`);
  return { ...given, factor: given.factor * (2 * Math.PI) ** moreCycles };
}

/** A number, which may have a power of ten as the page writes it, and what follows it. */
function splitNumber(text: string): [string | undefined, string] {
  const written = plain(text)
    .replace(/^([-+]?)10\^/, (_, sign: string) => `${sign}1*10^`)
    .replace(/^([-+]?[\d.]+) ?[*x] ?10\^(?:\(([-+]?\d+)\)|([-+]?\d+))/, "$1e$2$3");
  const [, number, rest = ""] = /^([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?) ?(.*)$/i.exec(written) ?? [];
  return [number, rest];
}

/** A bare number is in the expected unit, whose name may be known only to its program. */
export function parseValue(table: UnitTable, text: string, expected: Unit): number {
  const [number, rest] = splitNumber(text);
  if (number === undefined) throw new Error("Give a number, such as 1500, 0.25 or 2e-3.");
  if (/^,\d/.test(rest)) throw new Error("Write a decimal point, and nothing between thousands.");
  const unit = rest && rest !== plain(expected.name) ? new UnitReader(table, rest).whole() : expected;
  if (!sameDimension(unit, expected)) {
    const wanted = expected.name ? `in ${showUnit(expected)} or a unit like it` : "a pure number";
    throw new Error(`“${rest}” has the wrong dimension: this setting is ${wanted}.`);
  }
  const { factor, offset } = asMeantFor(unit, expected);
  return Number(number) * factor + offset;
}

const wholeRanges = { integer: [-(2 ** 31), 2 ** 31 - 1], unsigned_integer: [0, 2 ** 32 - 1] } as const;

function parseComponent(table: UnitTable, text: string, format: Format): number {
  if (format.kind === "boolean" || format.kind === "enumeration") {
    const choices = format.kind === "boolean" ? ["false", "true"] : format.choices;
    if (!choices.includes(text.trim())) throw new Error(`Give one of ${choices.join(", ")}.`);
    return choices.indexOf(text.trim());
  }
  const value = parseValue(table, text, format.unit);
  if (!Number.isFinite(value)) throw new Error("That is too large.");
  if (format.kind === "integer" || format.kind === "unsigned_integer") {
    const [low, high] = wholeRanges[format.kind];
    if (!Number.isInteger(value) || value < low || value > high)
      throw new Error(`Give a whole number from ${low} to ${high}.`);
  }
  return value;
}

/** The SI values of "30 N/m", "(1 m, 2 m)", "(1, 2) m", "1, 2 m", "true" or a choice's name. */
export function parseSetting(table: UnitTable, text: string, format: Format): number[] {
  if (text.length > longestText) throw new Error("That is too long.");
  const count = format.shape.reduce((product, size) => product * size, 1);
  if (count === 1) return [parseComponent(table, text, format)];
  const [, inside = text, unit = ""] = /^\s*\(((?:[^()]|\([^()]*\))*)\)(.*)$/.exec(text) ?? [];
  const parts = inside.split(",");
  if (parts.length !== count) throw new Error(`Give ${count} values, with commas between them.`);
  // A unit that only the last has is meant for all.
  const units = parts.map((part) => splitNumber(part)[1]);
  const shared = format.kind === "real" && units.slice(0, -1).every((own) => !own) ? (units.at(-1) ?? "") : "";
  return parts.map((part, at) => parseComponent(table, `${part} ${units[at] ? "" : shared} ${unit}`, format));
}
