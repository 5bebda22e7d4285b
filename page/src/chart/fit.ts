// The axes that fit a figure, or the part of it that the reader has zoomed to.

import { Axis, type Span } from "./axis";
import { type Figure, heightAt } from "./curve";

/** An axis that has no span here fits what is in view. */
export interface Zoom {
  x?: Span;
  y?: Span;
}

export interface Axes {
  x: Axis;
  y: Axis;
}

export function fitAxes({ curves, logX = false, logY = false, end = Infinity }: Figure, zoom: Zoom): Axes {
  const [x, y] = [new Axis(logX), new Axis(logY)];
  for (const curve of curves) for (const value of curve.x.values) x.include(Math.min(value, end));
  // Points and bars need room beyond their middles.
  const counts = curves.filter(({ style }) => style !== "line").map((curve) => curve.x.values.length);
  if (counts.length > 0) x.widen(0.6 / Math.max(Math.min(...counts) - 1, 3));
  x.settle(false);
  x.zoomTo(zoom.x);

  const whole = !zoom.x && !logX && end === Infinity;
  for (const curve of curves) {
    const side = (point: number): number => {
      const share = x.share(curve.x.values[point] ?? NaN);
      return !Number.isFinite(share) ? NaN : Number(share > 1) - Number(share < 0);
    };
    // A line to a point that is out of view still crosses the view.
    const seen = (point: number): boolean =>
      whole ||
      side(point) === 0 ||
      (curve.style === "line" && [point - 1, point + 1].some((next) => Math.abs(side(next) - side(point)) > 0));
    for (let point = 0; point < curve.y.values.length; point++) if (seen(point)) y.include(heightAt(curve, point));
    if (curve.style === "bars") y.include(0);
  }
  y.settle(true);
  y.zoomTo(zoom.y);
  return { x, y };
}
