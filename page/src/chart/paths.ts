// The outline of a curve in pixels. uPlot's own builders need rising x, which a phase portrait or a proof does not have.

import { type Curve, heightAt } from "./curve";

/** From values to a canvas's pixels, of which `density` make one of the page's. */
export interface Placing {
  across(value: number): number;
  down(value: number): number;
  bottom: number;
  density: number;
}

// Points nearer each other than this many of the page's pixels look like one.
const unseen = 0.7;

/** A clock that is set back starts a new stroke. A variable that swings, as in a phase portrait, does not. */
function isSetBack(values: Float64Array, point: number): boolean {
  const change = (at: number): number => (values[at] ?? NaN) - (values[at - 1] ?? NaN);
  const around = [change(point - 1), change(point + 1)].filter((step) => !Number.isNaN(step));
  return around.every((step) => step > 0 && change(point) < -10 * step);
}

function* placed(curve: Curve, placing: Placing): Generator<[number, number]> {
  for (let point = 0; point < curve.x.values.length; point++) {
    yield [placing.across(curve.x.values[point] ?? NaN), placing.down(heightAt(curve, point))];
  }
}

export function linePath(curve: Curve, placing: Placing): Path2D {
  const path = new Path2D();
  let [lastAcross, lastDown] = [NaN, NaN];
  for (let point = 0; point < curve.x.values.length; point++) {
    const across = placing.across(curve.x.values[point] ?? NaN);
    const down = placing.down(heightAt(curve, point));
    if (Math.abs(across - lastAcross) + Math.abs(down - lastDown) < unseen * placing.density) continue;
    const broken = !Number.isFinite(lastAcross + lastDown) || (across < lastAcross && isSetBack(curve.x.values, point));
    if (broken) path.moveTo(across, down);
    else path.lineTo(across, down);
    [lastAcross, lastDown] = [across, down];
  }
  return path;
}

export function pointsPath(curve: Curve, placing: Placing): Path2D {
  const path = new Path2D();
  const radius = (curve.x.values.length > 200 ? 1.5 : 4) * placing.density;
  for (const [across, down] of placed(curve, placing)) {
    path.moveTo(across + radius, down);
    path.arc(across, down, radius, 0, 2 * Math.PI);
  }
  return path;
}

/** Each of `count` curves has its own slot in the width of a bar. */
export function barsPath(curve: Curve, placing: Placing, slot: number, count: number): Path2D {
  const tops = [...placed(curve, placing)].filter(([across, down]) => Number.isFinite(across + down));
  const gaps = tops.map(([across], at) => Math.abs(across - (tops[at - 1]?.[0] ?? NaN))).filter((gap) => gap > 0);
  const width = 0.75 * gaps.reduce((least, gap) => Math.min(least, gap), 120 * placing.density);
  const base = Number.isFinite(placing.down(0)) ? placing.down(0) : placing.bottom;
  const path = new Path2D();
  for (const [across, down] of tops) {
    path.rect(across + width * (slot / count - 0.5), down, Math.max(width / count, placing.density), base - down);
  }
  return path;
}
