import { componentLabels } from "../chart/live";
import type { Panel } from "../panel";
import { pure } from "../show";
import { columnsOf, liveRows, reader, shortName, type Widget } from "../values";

export function profile(widget: Widget, panel: Panel): void {
  const quantity = widget.column("quantity");
  const against = widget.optional("against") && widget.column("against");
  const labels = componentLabels(widget.label("quantity"), quantity);
  const style = widget.text("style");
  panel.plot({
    widget,
    columns: columnsOf(quantity, against),
    curves(frame) {
      const rows = new Float64Array(liveRows(quantity, frame)).map((_, row) => row);
      const [height, across] = [reader(quantity, frame), against && reader(against, frame)];
      const x = {
        label: against ? shortName(against) : "row",
        unit: against?.format.unit ?? pure,
        values: across ? rows.map((row) => across(row)) : rows,
      };
      return labels.map((label, component) => ({
        x,
        y: { label, unit: quantity.format.unit, values: rows.map((row) => height(row, component)) },
        style,
      }));
    },
  });
}
