// A chart that follows the run. Widgets add traces to it.

import { button } from "../dom";
import { keep } from "../kept";
import type { Property } from "../manifest";
import type { View } from "../player";
import type { Frame } from "../sources/source";
import { components, type Widget } from "../values";
import { Chart } from "./chart";
import type { Curve } from "./curve";
import { shareAxes } from "./sharing";
import { spectrumOf, visibleEnd } from "./spectrum";

export interface Trace {
  widget: Widget;
  /** Those that it reads, apart from rings. */
  columns: number[];
  /** The steps between samples, if it follows the run and so has a spectrum. */
  every?: number;
  curves(frame: Frame): Curve[];
}

/** A label for each component of what a trace shows. */
export function componentLabels(label: string, property: Property): string[] {
  const count = components(property);
  if (count === 1) return [label];
  return Array.from({ length: count }, (_, at) => `${label} ${count <= 3 ? "xyz".charAt(at) : at}`);
}

export class LiveChart implements View {
  readonly chart: Chart;
  private readonly traces: Trace[] = [];
  private frame: Frame | undefined;
  /** Whether the reader has switched its series to their spectra. */
  private switched = false;

  /** It will take `first`, and the widgets that can share that one's axes. `key` tells it from the page's others. */
  constructor(
    private readonly first: Widget,
    private readonly key: string,
  ) {
    this.chart = new Chart(first.text("chart") || "chart", key);
  }

  takes(widget: Widget): boolean {
    return this.traces.every((trace) => shareAxes(trace.widget, widget));
  }

  add(trace: Trace): void {
    const offered = this.traces.some(({ every }) => every);
    if (trace.widget.kind === "series" && !offered) this.offerSpectrum();
    this.traces.push(trace);
  }

  wants(): number[] {
    return this.traces.flatMap(({ columns }) => columns);
  }

  update(frame: Frame): void {
    this.frame = frame;
    const spectral = this.switched || this.first.kind === "spectrum";
    const widgets = this.traces.map(({ widget }) => widget);
    const titleOf = (side: string): string =>
      this.switched ? "" : (widgets.findLast((widget) => widget.text(side))?.text(side) ?? "");
    const [logX, logY] = ["log_x", "log"].map((flag) => widgets.some((widget) => widget.flag(flag)));
    const curves = this.traces.flatMap((trace) => {
      const { every } = trace;
      if (!spectral) return trace.curves(frame);
      return every ? trace.curves(frame).map((curve) => spectrumOf(curve, every)) : [];
    });
    const { visibleAmplitude } = this.first.program.style;
    this.chart.show({
      curves: curves.map((curve) => ({ ...curve, x: { ...curve.x, label: titleOf("x_title") || curve.x.label } })),
      title: titleOf("y_title") || (spectral ? "amplitude" : this.first.text("chart")),
      logX,
      logY,
      end: spectral && !logX && !logY ? visibleEnd(curves, visibleAmplitude) : undefined,
    });
  }

  private offerSpectrum(): void {
    const flip = (): void => {
      this.switched = !this.switched;
      toggle.ariaPressed = String(this.switched);
      this.chart.forgetView();
      if (this.frame) this.update(this.frame);
    };
    this.switched = keep(`spectrum ${this.key}`, () => this.switched) ?? false;
    const toggle = button("Spectrum", flip, { "aria-pressed": String(this.switched) });
    this.chart.addTool(toggle);
  }
}
