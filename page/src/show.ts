// Numbers, units and values as people read them.

import type { Format, Unit } from "./manifest";

export const superscripts = "⁰¹²³⁴⁵⁶⁷⁸⁹";

export const pure: Unit = {
  name: "",
  factor: 1,
  offset: 0,
  dimension: [0, 0, 0, 0, 0, 0, 0],
  cycles: 0,
  angles: 0,
  mayBeChange: false,
};

export function raised(power: number | string): string {
  return String(power).replace(/[-\d]/g, (digit) => superscripts[Number(digit)] ?? "⁻");
}

export function fromSi(value: number, unit: Unit): number {
  return (value - unit.offset) / unit.factor;
}

export function sameDimension(a: Unit, b: Unit): boolean {
  return a.dimension.every((power, base) => Math.abs(power - (b.dimension[base] ?? 0)) < 1e-9);
}

/** False where one counts cycles and the other radians. A unit such as 1/s is like both. */
export function countAlike(a: Unit, b: Unit): boolean {
  return a.cycles === b.cycles || a.angles === b.angles;
}

export function isTime(unit: Unit): boolean {
  return sameDimension(unit, { ...pure, dimension: [0, 0, 1, 0, 0, 0, 0] });
}

export function showUnit(unit: Unit): string {
  return unit.name
    .replace(/(?<=\p{L})\^?(-?\d+)/gu, (_, power: string) => raised(power))
    .replaceAll("*", "·")
    .replace(/^deg([CF])$/, "°$1");
}

/** With `steady`, trailing zeros are kept, so that a changing number keeps its width. */
export function showNumber(value: number, digits = 6, steady = false): string {
  if (Number.isNaN(value)) return "not a number";
  if (!Number.isFinite(value)) return value > 0 ? "∞" : "−∞";
  if (value === 0) return "0";
  const [mantissa = "", exponent = ""] = value.toExponential(digits - 1).split("e");
  const power = Number(exponent);
  const plain = power >= -4 && power < Math.max(digits, 6);
  let text = plain ? Number(`${mantissa}e${exponent}`).toFixed(Math.max(digits - 1 - power, 0)) : mantissa;
  if (!steady && text.includes(".")) text = text.replace(/\.?0+$/, "");
  return text.replace("-", "−") + (plain ? "" : `×10${raised(power)}`);
}

export function withUnit(number: string, unit: Unit): string {
  return unit.name ? `${number} ${showUnit(unit)}` : number;
}

export function showQuantity(value: number, unit: Unit, digits = 6, steady = false): string {
  return withUnit(showNumber(fromSi(value, unit), digits, steady), unit);
}

const mostDigits = 17;

/** The significant digits, at least `fewest`, with which numbers like `value` show a gap of this size to two figures. */
function digitsFor(value: number, gap: number, fewest: number): number {
  const digits = Math.floor(Math.log10(Math.abs(value))) - Math.floor(Math.log10(Math.abs(gap))) + 2;
  return Number.isFinite(digits) ? Math.min(Math.max(digits, fewest), mostDigits) : fewest;
}

/** The digits that a check's figures need: enough to show its error, and an error that is too large as larger. */
export function checkDigits(
  measured: number,
  expected: number,
  tolerance: number,
  unit: Unit,
  fewest: number,
): { values: number; errors: number } {
  const error = Math.abs(measured - expected);
  const size = Math.max(Math.abs(fromSi(measured, unit)), Math.abs(fromSi(expected, unit)));
  const failed = error > tolerance;
  return {
    values: digitsFor(size, (failed ? error - tolerance : tolerance) / unit.factor, fewest),
    errors: failed ? digitsFor(error / unit.factor, (error - tolerance) / unit.factor, 2) : 2,
  };
}

/** A difference of temperatures has no offset. */
export function differenceUnit(unit: Unit): Unit {
  return unit.offset === 0 ? unit : { ...unit, name: "K", factor: 1, offset: 0 };
}

export function showValue(format: Format, values: number[], texts: string[], steady = false, digits = 6): string {
  const parts = values.map((value) => {
    if (format.kind === "real") return showNumber(fromSi(value, format.unit), digits, steady);
    if (format.kind === "boolean") return value ? "true" : "false";
    if (format.kind === "text") return texts[value] ?? "";
    return format.choices[value] ?? String(value).replace("-", "−");
  });
  return withUnit(parts.length === 1 ? parts.join() : `(${parts.join(", ")})`, format.unit);
}
