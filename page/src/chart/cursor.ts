// A chart's cursor. It is always on samples: those nearest the pointer, or those that the keys have stepped to.

import { least, range } from "d3-array";

import { showNumber, withUnit } from "../show";
import { type Curve, type Figure, heightAt } from "./curve";
import type { Axes } from "./fit";
import type { Spot } from "./plot";

/** A curve's position among those of its chart, and a point's position in it. */
export interface Mark {
  curve: number;
  point: number;
}

// Height counts for little, so that it only chooses among the branches of a curve.
const heightWeight = 0.01;

export function spotOf(curve: Curve | undefined, point: number, { x, y }: Axes): Spot {
  return curve ? [x.share(curve.x.values[point] ?? NaN), y.share(heightAt(curve, point))] : [NaN, NaN];
}

function drawnPoints(curve: Curve, axes: Axes): number[] {
  return range(curve.x.values.length).filter((point) => spotOf(curve, point, axes).every(Number.isFinite));
}

function nearest(curve: Curve, [across, up]: Spot, axes: Axes): number | undefined {
  return least(drawnPoints(curve, axes), (point: number) => {
    const [x, y] = spotOf(curve, point, axes);
    return Math.abs(x - across) + heightWeight * Math.abs(y - up);
  });
}

/** The points that stand above their neighbours, highest first. A flat top counts once. */
export function peaks(heights: ArrayLike<number>): number[] {
  const at = (point: number): number => heights[point] ?? NaN;
  const isPeak = (point: number): boolean => {
    if (!Number.isFinite(at(point)) || at(point - 1) >= at(point)) return false;
    let after = point + 1;
    while (at(after) === at(point)) after++;
    return !(at(after) > at(point));
  };
  return range(heights.length)
    .filter(isPeak)
    .sort((a, b) => at(b) - at(a));
}

export class Cursor {
  private place: { spot: Spot } | { mark: Mark; peak?: [number, number] } | undefined;

  pointAt(spot: Spot | undefined): void {
    this.place = spot && { spot };
  }

  /** One for each curve that has points. The one that the keys move is first. */
  marks({ curves, rows }: Figure, axes: Axes): Mark[] {
    const { place } = this;
    if (!place) return [];
    const lead = "mark" in place ? place.mark : undefined;
    const leader = lead && curves[lead.curve];
    const spot = "spot" in place ? place.spot : spotOf(leader, place.mark.point, axes);
    if (!spot.every(Number.isFinite)) return [];
    const marks = curves.flatMap((curve, position) => {
      const inStep = lead && curve.x.values[lead.point] === leader?.x.values[lead.point];
      const point = inStep ? lead.point : nearest(curve, spot, axes);
      return point === undefined ? [] : [{ curve: position, point }];
    });
    // Named points are read whole, never a part of one beside a part of another.
    const row = rows && (lead ?? marks.at(-1))?.point;
    if (row !== undefined) for (const mark of marks) mark.point = row;
    return marks.sort((a, b) => Number(b.curve === lead?.curve) - Number(a.curve === lead?.curve));
  }

  /** Moves by so many samples, and stops at the ends. */
  step(samples: number, figure: Figure, axes: Axes): void {
    const fresh = !this.marks(figure, axes)[0];
    const [mark, curve] = this.lead(figure, axes);
    if (!curve) return;
    const points = drawnPoints(curve, axes);
    const to = points.indexOf(mark.point) + (fresh && Number.isFinite(samples) ? 0 : samples);
    this.place = { mark: { ...mark, point: points[Math.min(Math.max(to, 0), points.length - 1)] ?? mark.point } };
  }

  /** Goes on to another curve, at the same place across. */
  turn(by: number, figure: Figure, axes: Axes): void {
    const [mark] = this.lead(figure, axes);
    this.place = { mark };
    const marks = this.marks(figure, axes).sort((a, b) => a.curve - b.curve);
    const next = marks.at((marks.findIndex(({ curve }) => curve === mark.curve) + by) % marks.length);
    if (next) this.place = { mark: next };
  }

  /** Goes so many places down the ranking of the curve's peaks, or to the highest if it is on none. */
  rank(by: number, figure: Figure, axes: Axes): void {
    const [mark, curve] = this.lead(figure, axes);
    if (!curve) return;
    const ranked = peaks(curve.y.values.map((_, point) => spotOf(curve, point, axes)[1]));
    const now = this.place && "mark" in this.place ? this.place.peak?.[0] : undefined;
    const rank = now === undefined ? 0 : Math.min(Math.max(now + by, 0), ranked.length - 1);
    const point = ranked[rank];
    if (point !== undefined) this.place = { mark: { ...mark, point }, peak: [rank, ranked.length] };
  }

  /** Lines that say where it is. */
  describe(figure: Figure, axes: Axes): string[] {
    const marks = this.marks(figure, axes);
    const lines = marks.flatMap(({ curve: position, point }) => {
      const curve = figure.curves[position];
      const row = figure.rows ? [`${figure.rows.heading}: ${figure.rows.names[point] ?? ""}`] : [];
      const values = (["x", "y"] as const).flatMap((side) => {
        if (!curve) return [];
        const { label, unit, values: all } = curve[side];
        return `${label}: ${withUnit(showNumber(all[point] ?? NaN, Math.max(axes[side].digits, 6)), unit)}`;
      });
      return [...row, ...values];
    });
    const peak = marks.length > 0 && this.place && "mark" in this.place ? this.place.peak : undefined;
    return [...(peak ? [`peak ${peak[0] + 1} of ${peak[1]}`] : []), ...new Set(lines)];
  }

  /** Where the keys start from: the middle of the view, if the cursor is nowhere. */
  private lead(figure: Figure, axes: Axes): [Mark, Curve | undefined] {
    if (!this.marks(figure, axes)[0]) this.place = { spot: [0.5, 0.5] };
    const [mark = { curve: -1, point: 0 }] = this.marks(figure, axes);
    return [mark, figure.curves[mark.curve]];
  }
}
