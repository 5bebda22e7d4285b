// What a chart is given to show.

import type { Unit } from "../manifest";
import { showUnit } from "../show";

export interface Variable {
  label: string;
  unit: Unit;
  values: Float64Array;
}

export interface Curve {
  x: Variable;
  y: Variable;
  style: string;
  /** Its first value is one that the program had not yet set: it is not drawn. */
  unsetStart?: boolean;
}

/** Curves on one pair of axes, whose units are alike. */
export interface Figure {
  curves: Curve[];
  /** Of the vertical axis. Without one, a lone curve's label serves. */
  title: string;
  logX?: boolean;
  logY?: boolean;
  /** Where the horizontal axis ends until the reader zooms out, if that is short of the last value. */
  end?: number;
  /** A name for each point, if the curves have their points in common. */
  rows?: { heading: string; names: string[] };
}

// Curves that lie on each other can still be told apart.
const dashes = [[], [7, 6], [2, 5]];

export function dashOf(curves: Curve[], curve: Curve): number[] {
  const lines = curves.filter(({ style }) => style === "line");
  return lines.length > dashes.length ? [] : (dashes[lines.indexOf(curve)] ?? []);
}

export function heading(label: string, unit: Unit): string {
  if (!unit.name) return label;
  return label ? `${label} (${showUnit(unit)})` : showUnit(unit);
}

/** Not a number if there is no such point to draw. */
export function heightAt({ y, unsetStart }: Curve, point: number): number {
  return unsetStart && point === 0 ? NaN : (y.values[point] ?? NaN);
}
