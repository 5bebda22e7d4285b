// Drawing a figure with uPlot. Its scales give up on ranges below 1e-16 or above 1e17, which SI values pass, so both of
// them run from 0 to 1 and an Axis says what share of that a value is.

import uPlot from "uplot";

import { seriesColour, themeColour } from "../theme";
import type { Tick } from "./axis";
import { type Curve, dashOf, type Figure, heading } from "./curve";
import { type Axes, fitAxes, type Zoom } from "./fit";
import { barsPath, linePath, type Placing, pointsPath } from "./paths";

/** Shares of the axes: from the left, and from the bottom. */
export type Spot = [number, number];

interface Dot {
  curve: number;
  spot: Spot;
}

const fewestTicks = 4;
// In the page's pixels.
const fontSize = 12;
const tickGap = { x: 100, y: 50 };
const leastDrag = 6;
const boxDrag = 30;

export class Plot {
  axes: Axes;
  private readonly drawing: uPlot;
  private dots: Dot[] = [];

  /** Later figures must have curves of the same styles. `scale` enlarges everything, for a picture. */
  constructor(
    private figure: Figure,
    parent: HTMLElement,
    private readonly select: (zoom: Zoom) => void,
    private readonly scale = 1,
  ) {
    this.axes = fitAxes(figure, {});
    const whole: uPlot.Scale = { time: false, range: () => [0, 1] };
    const options: uPlot.Options = {
      width: 0,
      height: 0,
      padding: [10 * scale, 22 * scale, 0, 0],
      legend: { show: false },
      scales: { x: whole, y: whole },
      axes: [this.ruler("x"), this.ruler("y")],
      series: [{}, ...figure.curves.map((curve, position) => this.series(curve, position))],
      cursor: {
        x: false,
        y: false,
        points: { show: false },
        drag: { x: true, y: true, uni: boxDrag, dist: leastDrag, setScale: false },
      },
      hooks: { draw: [() => this.drawDots()], setSelect: [() => this.takeSelection()] },
    };
    this.drawing = new uPlot(options, [[0, 1], ...figure.curves.map(() => [0, 1])], parent);
  }

  get canvas(): HTMLCanvasElement {
    return this.drawing.ctx.canvas;
  }

  /** The size of the area within the axes. */
  get area(): DOMRect {
    return this.drawing.over.getBoundingClientRect();
  }

  /** `dots` gives those to draw once the axes are known. */
  draw(figure: Figure, zoom: Zoom, [width, height]: [number, number], dots?: (axes: Axes) => Dot[]): void {
    this.figure = figure;
    this.axes = fitAxes(figure, zoom);
    this.dots = dots?.(this.axes) ?? [];
    const { drawing } = this;
    drawing.batch(() => {
      if (drawing.width !== width || drawing.height !== height) drawing.setSize({ width, height });
      drawing.redraw(true, true);
    });
  }

  destroy(): void {
    this.drawing.destroy();
  }

  private get density(): number {
    return this.scale * uPlot.pxRatio;
  }

  private pixel([across, up]: Spot): [number, number] {
    const { left, top, width, height } = this.drawing.bbox;
    return [left + across * width, top + (1 - up) * height];
  }

  private series(first: Curve, position: number): uPlot.Series {
    const colour = (): string => seriesColour(position);
    const dash = dashOf(this.figure.curves, first).map((length) => length * this.density);
    const paths = (): uPlot.Series.Paths => {
      const { curves } = this.figure;
      const curve = curves[position] ?? first;
      const { left, top, width, height } = this.drawing.bbox;
      const placing: Placing = {
        across: (value) => left + this.axes.x.share(value) * width,
        down: (value) => top + (1 - this.axes.y.share(value)) * height,
        bottom: top + height,
        density: this.density,
      };
      if (curve.style === "line") return { stroke: linePath(curve, placing) };
      const bars = curves.filter(({ style }) => style === "bars");
      const slot = bars.indexOf(curve);
      return { fill: slot < 0 ? pointsPath(curve, placing) : barsPath(curve, placing, slot, bars.length) };
    };
    const look = first.style === "line" ? { stroke: colour, width: 2 * this.scale } : { fill: colour, width: 8 };
    return { ...look, dash, paths, pxAlign: false, points: { show: false } };
  }

  private ruler(side: "x" | "y"): uPlot.Axis {
    const { scale } = this;
    const font = `${Math.round(fontSize * scale)}px system-ui, sans-serif`;
    const length = ({ bbox }: uPlot): number => (side === "x" ? bbox.width : bbox.height) / this.density;
    // It leaves the context as it was, since uPlot remembers the font that it last set.
    const widthOf = ({ ctx }: uPlot, text: string): number => {
      ctx.save();
      ctx.font = `${fontSize}px system-ui, sans-serif`;
      const { width } = ctx.measureText(text);
      ctx.restore();
      return width;
    };
    let ticks: Tick[] = [];
    return {
      font,
      labelFont: font,
      labelSize: 18 * scale,
      gap: 6 * scale,
      stroke: () => themeColour("muted"),
      ticks: { show: false },
      grid: { stroke: () => themeColour("grid"), width: scale },
      // uPlot draws no ticks unless one of its own increments would fit, though they are not used.
      space: 1,
      splits: (drawing) => {
        ticks = this.axes[side].ticks(Math.max(length(drawing) / tickGap[side], fewestTicks));
        const widest = Math.max(0, ...ticks.map(({ label }) => widthOf(drawing, label)));
        const every = side === "x" ? Math.ceil((ticks.length * (widest + 8)) / length(drawing)) : 1;
        if (every > 1) ticks = ticks.filter((_, at) => at % every === 0);
        return ticks.map(({ share }) => share);
      },
      values: () => ticks.map(({ label }) => label),
      size: (drawing) => {
        // In coarse steps, so that the plot does not shake as its labels change.
        const widths = ticks.map(({ label }) => 8 * Math.ceil(widthOf(drawing, label) / 8));
        return scale * (side === "x" ? 24 : 10 + Math.max(28, ...widths));
      },
      label: (drawing) => {
        const { curves, title } = this.figure;
        const labels = [...new Set(curves.map((curve) => curve[side].label))];
        const name = side === "x" ? labels.join(", ") : title || (labels.length === 1 ? labels.join() : "");
        const unit = curves[0]?.[side].unit;
        const whole = (text: string): string => (unit ? heading(text, unit) : text);
        const cut = (end: number): string => whole(end < name.length ? `${name.slice(0, end)}…` : name);
        let end = Math.min(name.length, 200);
        while (end > 1 && widthOf(drawing, cut(end)) > length(drawing) + 2 * fontSize) end--;
        return cut(end);
      },
    };
  }

  private drawDots(): void {
    const { ctx } = this.drawing;
    ctx.save();
    ctx.setLineDash([]);
    [ctx.strokeStyle, ctx.lineWidth] = [themeColour("card"), 1.5 * this.density];
    for (const { curve, spot } of this.dots) {
      if (spot.some((share) => !(Math.abs(share - 0.5) < 0.502))) continue;
      ctx.fillStyle = seriesColour(curve);
      ctx.beginPath();
      ctx.arc(...this.pixel(spot), 5.5 * this.density, 0, 2 * Math.PI);
      ctx.fill();
      ctx.stroke();
    }
    ctx.restore();
  }

  private takeSelection(): void {
    const { left, top, width, height } = this.drawing.select;
    const { area, axes } = this;
    this.drawing.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
    if (width < leastDrag || height < leastDrag) return;
    const x = axes.x.between(left / area.width, (left + width) / area.width);
    const y = axes.y.between(1 - (top + height) / area.height, 1 - top / area.height);
    this.select(height < area.height - 1 ? { x, y } : { x });
  }
}
