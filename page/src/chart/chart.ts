// A chart on the page: its legend, its cursor and zoom, and its downloads.

import { button, element, setText } from "../dom";
import { keep } from "../kept";
import { fromSi, pure } from "../show";
import { onThemeChange, seriesName } from "../theme";
import { Cursor, spotOf } from "./cursor";
import { type Curve, dashOf, type Figure } from "./curve";
import { downloadCsv, downloadPng } from "./files";
import { type Axes, fitAxes, type Zoom } from "./fit";
import { followGestures } from "./gestures";
import { Plot } from "./plot";

const help =
  "Left and right move by a sample, up and down choose a curve, Page Down goes through the peaks from the highest, " +
  "+ and − zoom, and 0 shows it all.";
const zoomStep = 2;
const longStep = 10;

/** From SI to the units of the first curve. */
function inSharedUnits(curves: Curve[]): Curve[] {
  return curves.map((curve) => {
    const [x = curve.x, y = curve.y] = (["x", "y"] as const).map((side) => {
      const { unit } = (curves[0] ?? curve)[side];
      return { ...curve[side], unit, values: curve[side].values.map((value) => fromSi(value, unit)) };
    });
    return { ...curve, x, y };
  });
}

export class Chart {
  readonly element: HTMLElement;
  private readonly tools = element("span", { class: "tools" });
  private readonly legend = element("ul", { class: "legend" });
  private readonly tip = element("div", { class: "tip", hidden: "", "aria-hidden": "true" });
  /** Only the keys write here, so that a screen reader is not read every frame of a run. */
  private readonly spoken = element("div", { class: "spoken", role: "status" });
  private readonly surface: HTMLElement;
  private readonly fitButton = button("Fit", () => this.zoomTo({}), { title: "See it all (0)" });
  private readonly cursor = new Cursor();
  private plot: Plot | undefined;
  private styles = "";
  private figure: Figure = { curves: [], title: "" };
  private size: [number, number] = [0, 0];
  private zoom: Zoom;

  /** `key` tells it from the page's other charts. */
  constructor(
    private readonly name: string,
    key: string,
  ) {
    this.zoom = keep(`zoom ${key}`, () => this.zoom) ?? {};
    const tool = (text: string, label: string, action: () => void): HTMLElement =>
      button(text, action, { "aria-label": label, title: label });
    this.fitButton.ariaLabel = `See all of ${name}`;
    this.tools.append(
      tool("+", `Magnify ${name}`, () => this.magnify(zoomStep)),
      tool("−", `Shrink ${name}`, () => this.magnify(1 / zoomStep)),
      this.fitButton,
      tool("CSV", `Download ${name} as CSV`, () => downloadCsv(name, this.figure)),
      tool("PNG", `Download ${name} as PNG`, () => downloadPng(name, this.figure, this.zoom)),
    );
    const attributes = { class: "surface", role: "application", tabindex: "0" };
    this.surface = element("div", { ...attributes, "aria-label": `Cursor on ${name}. ${help}` });
    const plot = element("div", { class: "plot" }, this.surface, this.tip, this.spoken);
    this.element = element("figure", { class: "chart" }, element("figcaption", {}, this.legend, this.tools), plot);
    this.listen();
  }

  addTool(tool: HTMLElement): void {
    this.tools.prepend(tool);
  }

  /** Takes SI values. */
  show(figure: Figure): void {
    const { curves, end } = figure;
    const unit = curves[0]?.x.unit ?? pure;
    this.figure = { ...figure, curves: inSharedUnits(curves), end: end === undefined ? end : fromSi(end, unit) };
    this.draw();
  }

  /** For a figure of other quantities, in which the old zoom and cursor mean nothing. */
  forgetView(): void {
    this.zoom = {};
    this.cursor.pointAt(undefined);
  }

  private get axes(): Axes {
    return fitAxes(this.figure, this.zoom);
  }

  private listen(): void {
    new ResizeObserver(() => {
      this.size = [this.surface.clientWidth, this.surface.clientHeight];
      this.draw();
    }).observe(this.surface);
    onThemeChange(() => this.draw());
    followGestures(this.surface, {
      area: () => this.plot?.area,
      point: (spot) => {
        this.cursor.pointAt(spot);
        this.draw();
      },
      zoom: (...change) => this.magnify(...change),
      fit: () => this.zoomTo({}),
    });
    this.surface.addEventListener("keydown", (event) => {
      const action = this.actionOf(event);
      if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      action();
      this.followCursor();
      setText(this.spoken, this.cursor.describe(this.figure, this.axes).join(", "));
    });
  }

  private actionOf({ key, shiftKey }: KeyboardEvent): (() => void) | undefined {
    const move = (how: "step" | "turn" | "rank", by: number) => () => this.cursor[how](by, this.figure, this.axes);
    const samples = shiftKey ? longStep : 1;
    const actions: Partial<Record<string, () => void>> = {
      ArrowLeft: move("step", -samples),
      ArrowRight: move("step", samples),
      Home: move("step", -Infinity),
      End: move("step", Infinity),
      ArrowUp: move("turn", -1),
      ArrowDown: move("turn", 1),
      PageUp: move("rank", -1),
      PageDown: move("rank", 1),
      Escape: () => this.cursor.pointAt(undefined),
      "+": () => this.magnify(zoomStep),
      "=": () => this.magnify(zoomStep),
      "-": () => this.magnify(1 / zoomStep),
      "0": () => this.zoomTo({}),
    };
    return actions[key];
  }

  /** The share of the width at which the cursor is. */
  private cursorShare(axes: Axes): number | undefined {
    const [mark] = this.cursor.marks(this.figure, axes);
    return mark && spotOf(this.figure.curves[mark.curve], mark.point, axes)[0];
  }

  /** Slides a zoomed view so that the cursor stays in it. */
  private followCursor(): void {
    const { axes } = this;
    const share = this.cursorShare(axes) ?? 0.5;
    if (this.zoom.x && (share < 0 || share > 1)) this.zoom = { x: axes.x.between(share - 0.5, share + 0.5) };
    this.draw();
  }

  /** The view never leaves the values, and one that holds them all follows them again. */
  private magnify(factor: number, about = this.cursorShare(this.axes) ?? 0.5, slide = 0): void {
    const [low, high] = this.axes.x.between(about - about / factor + slide, about + (1 - about) / factor + slide);
    const [first, last] = fitAxes({ ...this.figure, end: undefined }, {}).x.between(0, 1);
    const back = Math.max(first - low, 0) - Math.max(high - last, 0);
    if (high - low < 0.999 * (last - first)) this.zoomTo({ x: [low + back, high + back] });
    else this.zoomTo(this.figure.end === undefined ? {} : { x: [first, last] });
  }

  private zoomTo(zoom: Zoom): void {
    this.zoom = zoom;
    this.draw();
  }

  /** uPlot is given its series once. */
  private plotFor(curves: Curve[]): Plot {
    const styles = JSON.stringify([devicePixelRatio, curves.map(({ style, y }) => [style, y.label])]);
    if (this.plot && styles === this.styles) return this.plot;
    this.styles = styles;
    this.plot?.destroy();
    this.plot = new Plot(this.figure, this.surface, (zoom) => this.zoomTo(zoom));
    this.plot.canvas.setAttribute("role", "img");
    this.plot.canvas.ariaLabel = `Chart of ${this.name}`;
    const entries = curves.map((curve, position) => {
      const key = element("span", { class: `key ${dashOf(curves, curve).length > 0 ? "dashed" : curve.style}` });
      key.style.color = `var(--${seriesName(position)})`;
      return element("li", {}, key, curve.y.label);
    });
    this.legend.replaceChildren(...entries);
    return this.plot;
  }

  private draw(): void {
    const { figure, cursor } = this;
    const plot = this.plotFor(figure.curves);
    if (this.size.includes(0)) return;
    plot.draw(figure, this.zoom, this.size, (axes) =>
      cursor
        .marks(figure, axes)
        .map(({ curve, point }) => ({ curve, spot: spotOf(figure.curves[curve], point, axes) })),
    );
    const lines = cursor.describe(figure, plot.axes);
    this.tip.hidden = lines.length === 0;
    this.tip.classList.toggle("left", (this.cursorShare(plot.axes) ?? 0) > 0.5);
    setText(this.tip, lines.join("\n"));
    this.fitButton.classList.toggle("needed", Boolean(this.zoom.x));
  }
}
