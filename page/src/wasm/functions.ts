// The functions on doubles that a module imports, by the names of their operations.

/** By the series 2/√π e^(−x²) Σ 2ⁿ x²ⁿ⁺¹ / (2n + 1)!!, whose terms have one sign (Abramowitz and Stegun, 7.1.6). */
function erf(x: number): number {
  if (Math.abs(x) >= 6) return Math.sign(x);
  let sum = x;
  for (let n = 1, term = x; Math.abs(term) > 1e-17 * Math.abs(sum); n++) sum += term *= (2 * x * x) / (2 * n + 1);
  return Math.max(-1, Math.min(1, (2 / Math.sqrt(Math.PI)) * Math.exp(-x * x) * sum));
}

/** JavaScript gives NaN for these powers of 1 and −1, where C gives 1. */
function pow(base: number, power: number): number {
  return base === 1 || (base === -1 && Math.abs(power) === Infinity) ? 1 : base ** power;
}

const { cbrt, exp, log, sin, cos, tan, asin, acos, atan, atan2, sinh, cosh, tanh } = Math;
const modulo = (a: number, b: number): number => a % b;

export const functions = { cbrt, pow, exp, log, sin, cos, tan, asin, acos, atan, atan2, sinh, cosh, tanh, erf, modulo };
