// Drawing curves on a pair of axes.

import type { Context } from "../canvas";
import type { Unit } from "../manifest";
import { showUnit } from "../show";
import { seriesColour, themeColour } from "../theme";
import { Axis } from "./axis";

export interface Variable {
  label: string;
  unit: Unit;
  values: Float64Array;
}

export interface Curve {
  x: Variable;
  y: Variable;
  style: string;
  log: boolean;
  /** Its first value is one that the program had not yet set: it is not drawn. */
  unsetStart?: boolean;
}

/** A curve's position among those of its chart, and a point's position in it. */
export interface Mark {
  curve: number;
  point: number;
}

// Curves that lie on each other can still be told apart.
const dashes = [[], [7, 6], [2, 5]];

export function dashOf(curves: Curve[], curve: Curve): number[] {
  const lines = curves.filter(({ style }) => style === "line");
  return lines.length > dashes.length ? [] : (dashes[lines.indexOf(curve)] ?? []);
}

export function heading(label: string, unit: Unit): string {
  return unit.name ? `${label} (${showUnit(unit)})`.trim() : label;
}

/** A clock that is set back starts a new stroke. A variable that swings, as in a phase portrait, does not. */
function setBackAt(values: Float64Array): (point: number) => boolean {
  const change = (point: number): number => (values[point] ?? NaN) - (values[point - 1] ?? NaN);
  return (point) => {
    const around = [change(point - 1), change(point + 1)].filter((step) => !Number.isNaN(step));
    return around.every((step) => step > 0 && change(point) < -10 * step);
  };
}

export class Plot {
  private readonly curves: Curve[];
  private readonly x = new Axis(false);
  private readonly y: Axis;
  private left = 0;
  private right = 0;
  private bottom = 0;
  private readonly top = 10;

  /** The curves' values are in their units, not SI. */
  constructor(
    curves: Curve[],
    private readonly title: string,
  ) {
    this.curves = curves.map((curve) =>
      curve.unsetStart ? { ...curve, y: { ...curve.y, values: curve.y.values.with(0, NaN) } } : curve,
    );
    this.y = new Axis(curves.some((curve) => curve.log));
    for (const { x, y, style } of this.curves) {
      this.x.include(x.values);
      this.y.include(y.values);
      if (style === "bars") this.y.include([0]);
      if (style !== "line") this.x.include(this.margins(x.values));
    }
    this.x.settle(false);
    this.y.settle(true);
  }

  draw(context: Context, width: number, height: number): void {
    this.drawAxes(context, width, height);
    this.curves.forEach((curve, position) => {
      context.strokeStyle = context.fillStyle = seriesColour(position);
      if (curve.style === "line") this.drawLine(context, curve, dashOf(this.curves, curve));
      else this.drawMarks(context, curve, position);
    });
  }

  pixel({ curve, point }: Mark): [number, number] {
    const { x, y } = this.curves[curve] ?? {};
    return [this.x.pixel(x?.values[point] ?? NaN), this.y.pixel(y?.values[point] ?? NaN)];
  }

  /** Each curve's point nearest a pixel. Height counts for little, so that it only chooses among branches. */
  nearest(across: number, down: number): Mark[] {
    return this.curves.flatMap(({ x, y }, curve) => {
      let best = { distance: Infinity, point: -1 };
      x.values.forEach((value, point) => {
        const rise = Math.abs(this.y.pixel(y.values[point] ?? NaN) - down);
        const distance = Math.abs(this.x.pixel(value) - across) + rise / 50;
        if (distance < best.distance) best = { distance, point };
      });
      return best.point < 0 ? [] : [{ curve, point: best.point }];
    });
  }

  private margins(values: Float64Array): number[] {
    const low = values.reduce((least, value) => Math.min(least, value), Infinity);
    const high = values.reduce((most, value) => Math.max(most, value), -Infinity);
    const margin = (0.6 * (high - low)) / Math.max(values.length - 1, 1);
    return [low - margin, high + margin];
  }

  private drawAxes(context: Context, width: number, height: number): void {
    const units = [...new Set(this.curves.map(({ y }) => showUnit(y.unit)))].filter(Boolean).join(", ");
    const title = this.title || (this.curves.length === 1 ? this.curves[0]?.y.label : undefined);
    const side = units && title ? `${title} (${units})` : units || (title ?? "");
    const levels = this.y.ticks(Math.max(height / 55, 2));
    this.left = 28 + Math.max(28, ...levels.map(({ label }) => 8 * Math.ceil(context.measureText(label).width / 8)));
    [this.right, this.bottom] = [width - 14, height - 40];
    this.x.span(this.left, this.right);
    this.y.span(this.bottom, this.top);

    const rule = (x: number, y: number, across: number, down: number, colour = "grid"): void => {
      context.fillStyle = themeColour(colour);
      context.fillRect(Math.round(x), Math.round(y), across, down);
      context.fillStyle = themeColour("muted");
    };
    [context.textAlign, context.textBaseline] = ["right", "middle"];
    for (const { value, label } of levels) {
      rule(this.left, this.y.pixel(value), this.right - this.left, 1);
      context.fillText(label, this.left - 6, this.y.pixel(value));
    }
    context.textAlign = "center";
    for (const { value, label } of this.x.ticks(Math.max((this.right - this.left) / 110, 2))) {
      const half = context.measureText(label).width / 2;
      rule(this.x.pixel(value), this.top, 1, this.bottom - this.top);
      context.fillText(label, Math.min(this.x.pixel(value), width - half), this.bottom + 13);
    }
    rule(this.left, this.bottom, this.right - this.left, 1, "muted");

    const along = this.curves[0]?.x;
    if (along) context.fillText(heading(along.label, along.unit), (this.left + this.right) / 2, height - 9);
    context.save();
    context.rotate(-Math.PI / 2);
    context.fillText(side, -(this.top + this.bottom) / 2, 9, this.bottom);
    context.restore();
  }

  private drawLine(context: Context, { x, y }: Curve, dash: number[]): void {
    const setBack = setBackAt(x.values);
    let [lastAcross, lastDown] = [NaN, NaN];
    context.beginPath();
    for (let point = 0; point < x.values.length; point++) {
      const across = this.x.pixel(x.values[point] ?? NaN);
      const down = this.y.pixel(y.values[point] ?? NaN);
      if (Math.abs(across - lastAcross) + Math.abs(down - lastDown) < 0.7) continue;
      if (!Number.isFinite(lastAcross + lastDown) || (across < lastAcross && setBack(point)))
        context.moveTo(across, down);
      else context.lineTo(across, down);
      [lastAcross, lastDown] = [across, down];
    }
    [context.lineWidth, context.lineJoin] = [2, "round"];
    context.setLineDash(dash);
    context.stroke();
    context.setLineDash([]);
  }

  private drawMarks(context: Context, { x, y, style }: Curve, position: number): void {
    const bars = this.curves.filter((curve) => curve.style === "bars").length;
    const before = this.curves.slice(0, position).filter((curve) => curve.style === "bars").length;
    const slot = (0.75 * (this.right - this.left)) / Math.max(x.values.length, 3);
    const base = this.y.log ? this.bottom : this.y.pixel(0);
    const radius = x.values.length > 200 ? 1.5 : 4;
    context.beginPath();
    x.values.forEach((value, point) => {
      const [across, down] = [this.x.pixel(value), this.y.pixel(y.values[point] ?? NaN)];
      if (style === "bars") {
        context.rect(across + slot * (before / bars - 0.5), down, Math.max(slot / bars, 0.5), base - down);
      } else {
        context.moveTo(across + radius, down);
        context.arc(across, down, radius, 0, 2 * Math.PI);
      }
    });
    context.fill();
  }
}
