import { element, setText, setVerdict } from "../dom";
import type { Panel } from "../panel";
import { differenceUnit, showQuantity, showValue } from "../show";
import type { Frame } from "../sources/source";
import { valuesOf, type Widget } from "../values";

/** A stop with a message is a recording's, not the program's. */
function unfinished({ state, message }: Frame): boolean {
  return state === "running" || (state === "stopped" && message !== "");
}

export function check(widget: Widget, panel: Panel): void {
  const measured = widget.required("measured");
  const expected = widget.required("expected");
  const tolerance = widget.required("tolerance");
  const format = { ...measured.format, kind: "real" as const };
  const verdict = element("span");
  const found = element("data");
  const wanted = element("small");
  panel.readout(widget.label("measured"), "wide check", found, " ", verdict, wanted);
  let hasHeld = false;
  panel.follow({
    update(frame, fresh) {
      const [values = [], targets = [], allowed = []] = [measured, expected, tolerance].map((side) =>
        valuesOf(side, frame),
      );
      const holds = values.every((value, at) => {
        const [target = NaN, limit = NaN] = [targets[at] ?? targets[0], allowed[at] ?? allowed[0]];
        return [value, target, limit].every(Number.isFinite) && Math.abs(value - target) <= limit;
      });
      hasHeld = holds || (hasHeld && !fresh);
      // A run that ends by itself may measure only at its end, so a check that has never held is not judged before it.
      if (!hasHeld && widget.program.callsStop && unfinished(frame)) setVerdict(verdict, undefined, "not yet");
      else setVerdict(verdict, holds, holds ? "holds" : "fails");
      found.value = values.join(" ");
      setText(found, showValue(format, values, [], true));
      const margin = showQuantity(allowed[0] ?? NaN, differenceUnit(format.unit), 2);
      setText(wanted, `expected ${showValue(format, targets, [])} ± ${margin}`);
    },
  });
}
