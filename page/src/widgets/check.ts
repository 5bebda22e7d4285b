import { element, setText, setVerdict } from "../dom";
import type { Panel } from "../panel";
import { differenceUnit, showQuantity, showValue } from "../show";
import { valuesOf, type Widget } from "../values";

export function check(widget: Widget, panel: Panel): void {
  const measured = widget.required("measured");
  const expected = widget.required("expected");
  const tolerance = widget.required("tolerance");
  const format = { ...measured.format, kind: "real" as const };
  const verdict = element("span");
  const found = element("data");
  const wanted = element("small");
  panel.readout(widget.label("measured"), "wide check", found, " ", verdict, wanted);
  panel.follow({
    update(frame) {
      const [values = [], targets = [], allowed = []] = [measured, expected, tolerance].map((side) =>
        valuesOf(side, frame),
      );
      const holds = values.every((value, at) => {
        const [target = NaN, limit = NaN] = [targets[at] ?? targets[0], allowed[at] ?? allowed[0]];
        return [value, target, limit].every(Number.isFinite) && Math.abs(value - target) <= limit;
      });
      setVerdict(verdict, holds, holds ? "holds" : "fails");
      found.value = values.join(" ");
      setText(found, showValue(format, values, [], true));
      const margin = showQuantity(allowed[0] ?? NaN, differenceUnit(format.unit), 2);
      setText(wanted, `expected ${showValue(format, targets, [])} ± ${margin}`);
    },
  });
}
