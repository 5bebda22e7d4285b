// `series` and `spectrum`: two views of the samples in a ring.

import { componentLabels, type Trace } from "../chart/live";
import type { Panel } from "../panel";
import { pure } from "../show";
import { samplesTaken } from "../sources/source";
import { reader, shortName, valuesOf, type Widget } from "../values";

/** As a figure does that `main` computes and `start` leaves alone. */
function leapsFromZero([first, second = NaN, third = NaN]: Float64Array): boolean {
  return first === 0 && Math.abs(second) > 10 * Math.abs(third - second);
}

function samples(widget: Widget): Trace {
  const { ring } = widget;
  if (!ring) throw new Error(`This lusine.${widget.kind} keeps no samples.`);
  const quantity = ring.fields.quantity ?? widget.required("quantity");
  const against = widget.optional("against");
  const along = ring.fields.against ?? against;
  const labels = componentLabels(widget.label("quantity"), quantity);
  /** `start` takes the first sample, and a drag in a pause may change the state before the first step. */
  let opening: Record<"height" | "across", number[]> | undefined;
  return {
    widget,
    columns: [],
    every: ring.every,
    curves(frame) {
      if (frame.step === 0 && frame.state === "running") {
        opening = {
          height: valuesOf(widget.required("quantity"), frame),
          across: against ? valuesOf(against, frame) : [],
        };
      } else if (frame.step === 0) {
        opening = undefined;
      }
      const taken = samplesTaken(ring, frame.step);
      const first = Math.max(0, taken - ring.capacity);
      const collect = (start: number | undefined, at: (sample: number) => number): Float64Array =>
        new Float64Array(taken - first).map((_, point) => (first + point === 0 ? (start ?? at(0)) : at(first + point)));
      const [height, across] = [reader(quantity, frame), along && reader(along, frame)];
      const x = {
        label: against?.type === "quantity" ? shortName(against) : "step",
        unit: along?.format.unit ?? pure,
        values: collect(opening?.across[0], (sample) =>
          across ? across(sample % ring.capacity) : sample * ring.every,
        ),
      };
      return labels.map((label, component) => {
        const values = collect(opening?.height[component], (sample) => height(sample % ring.capacity, component));
        const y = { label, unit: quantity.format.unit, values };
        return { x, y, style: "line", unsetStart: first === 0 && leapsFromZero(values) };
      });
    },
  };
}

export function series(widget: Widget, panel: Panel): void {
  panel.plot(samples(widget));
}
