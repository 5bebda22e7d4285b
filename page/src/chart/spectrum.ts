// The amplitude of each frequency in a curve's samples.

import { max, mean, median, pairs } from "d3-array";

import type { Unit } from "../manifest";
import { differenceUnit, isTime, pure } from "../show";
import type { Curve } from "./curve";

/** Cooley and Tukey's transform, in place. The length is a power of two. */
function transform(real: Float64Array, imaginary: Float64Array): void {
  const size = real.length;
  for (let i = 1, j = 0; i < size; i++) {
    let bit = size >> 1;
    for (; j & bit; bit >>= 1) j ^= bit;
    j ^= bit;
    if (i < j) for (const part of [real, imaginary]) [part[i], part[j]] = [part[j] ?? 0, part[i] ?? 0];
  }
  for (let half = 1; half < size; half *= 2) {
    for (let k = 0; k < half; k++) {
      const [cos, sin] = [Math.cos((Math.PI * k) / half), -Math.sin((Math.PI * k) / half)];
      for (let even = k, odd = k + half; even < size; even += 2 * half, odd += 2 * half) {
        const x = cos * (real[odd] ?? 0) - sin * (imaginary[odd] ?? 0);
        const y = sin * (real[odd] ?? 0) + cos * (imaginary[odd] ?? 0);
        real[odd] = (real[even] ?? 0) - x;
        imaginary[odd] = (imaginary[even] ?? 0) - y;
        real[even] = (real[even] ?? 0) + x;
        imaginary[even] = (imaginary[even] ?? 0) + y;
      }
    }
  }
}

// Padding with zeros finds a peak between the samples' own frequencies.
const padding = 4;

/** From 0 to half a cycle a sample, with the mean removed and a Hann window. A sine's peak is its amplitude. */
export function amplitudes(samples: Float64Array): Float64Array {
  const size = padding * 2 ** Math.ceil(Math.log2(Math.max(samples.length, 1)));
  const [real, imaginary] = [new Float64Array(size), new Float64Array(size)];
  const level = mean(samples) ?? 0;
  samples.forEach((sample, at) => {
    real[at] = (sample - level) * Math.sin((Math.PI * (at + 0.5)) / samples.length) ** 2;
  });
  transform(real, imaginary);
  return real.slice(0, size / 2 + 1).map((x, at) => (4 * Math.hypot(x, imaginary[at] ?? 0)) / samples.length);
}

/** The time from one sample to the next, if it is even apart from a rare setting back of the clock. */
function interval(times: Float64Array): number | undefined {
  const gaps = pairs(times, (earlier, later) => later - earlier);
  const usual = median(gaps) ?? 0;
  const even = gaps.filter((gap) => Math.abs(gap - usual) < 0.05 * usual);
  return even.length > 0.9 * gaps.length ? mean(even) : undefined;
}

function frequencyUnit(time: Unit): Unit {
  const name = time.factor === 1 ? "Hz" : `1/${time.name}`;
  return { ...pure, name, factor: 1 / time.factor, cycles: 1, dimension: time.dimension.map((power) => -power) };
}

/** Takes and gives SI values. The samples are `every` steps apart. */
export function spectrumOf(curve: Curve, every: number): Curve {
  const values = amplitudes(curve.y.values);
  const seconds = isTime(curve.x.unit) ? interval(curve.x.values) : undefined;
  const lowest = 1 / (2 * (values.length - 1) * (seconds ?? every));
  return {
    style: curve.style,
    x: {
      label: seconds ? "frequency" : "cycles a step",
      unit: seconds ? frequencyUnit(curve.x.unit) : pure,
      values: values.map((_, at) => at * lowest),
    },
    y: { label: curve.y.label, unit: differenceUnit(curve.y.unit), values },
  };
}

const fewestShown = 32;

/** The frequency past which all are below this share of the highest peak. It moves by octaves, so seldom. */
export function visibleEnd(spectra: Curve[], share: number): number | undefined {
  const visible = share * (max(spectra, ({ y }) => max(y.values)) ?? 0);
  return max(spectra, ({ x, y }) => {
    const last = y.values.findLastIndex((value) => value > visible);
    return x.values[2 ** Math.ceil(Math.log2(Math.max(last, fewestShown)))] ?? x.values.at(-1);
  });
}
