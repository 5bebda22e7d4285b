import { element, setText, setVerdict } from "../dom";
import type { Panel } from "../panel";
import { showValue } from "../show";
import { columnsOf, components, valuesOf, type Widget } from "../values";

export function value(widget: Widget, panel: Panel): void {
  const quantity = widget.required("quantity");
  const flag = quantity.format.kind === "boolean" && components(quantity) === 1;
  const shown = element("data");
  panel.readout(widget.label("quantity"), components(quantity) > 1 ? "wide" : "", shown);
  panel.follow({
    wants: () => columnsOf(quantity),
    update(frame) {
      const values = valuesOf(quantity, frame);
      shown.value = values.join(" ");
      if (flag) setVerdict(shown, Boolean(values[0]), values[0] ? "yes" : "no");
      else setText(shown, showValue(quantity.format, values, widget.program.texts, true));
    },
  });
}
