// `series` and `spectrum`: two views of the samples in a ring.

import { componentLabels, type Trace } from "../chart/live";
import type { Panel } from "../panel";
import { pure } from "../show";
import { samplesTaken } from "../sources/source";
import { reader, shortName, type Widget } from "../values";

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
  return {
    widget,
    columns: [],
    every: ring.every,
    curves(frame) {
      const taken = samplesTaken(ring, frame.step);
      const first = Math.max(0, taken - ring.capacity);
      const collect = (at: (sample: number) => number): Float64Array =>
        new Float64Array(taken - first).map((_, point) => at(first + point));
      const [height, across] = [reader(quantity, frame), along && reader(along, frame)];
      const x = {
        label: against?.type === "quantity" ? shortName(against) : "step",
        unit: along?.format.unit ?? pure,
        values: collect((sample) => (across ? across(sample % ring.capacity) : sample * ring.every)),
      };
      return labels.map((label, component) => {
        const values = collect((sample) => height(sample % ring.capacity, component));
        const y = { label, unit: quantity.format.unit, values };
        return { x, y, style: "line", unsetStart: first === 0 && leapsFromZero(values) };
      });
    },
  };
}

export function series(widget: Widget, panel: Panel): void {
  panel.plot(samples(widget));
}
