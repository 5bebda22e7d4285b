import { maxIndex } from "d3-array";

import { element, setText, setVerdict } from "../dom";
import type { Program } from "../manifest";
import type { Panel } from "../panel";
import { checkDigits, differenceUnit, showQuantity, showValue } from "../show";
import { rateOf } from "../sources/pace";
import type { Frame } from "../sources/source";
import { valuesOf, type Widget } from "../values";

// Of playing at normal speed. After so long, a check no longer waits for its figure to change or to come right.
const patienceSeconds = 10;

/**
 * Follows a run, to tell when a check has something to say. A page cannot see an assignment, so a figure counts as
 * measured once it has changed, or if `start` gave it a value other than 0. A count is always measured, since it may
 * rightly stay 0. A run that ends by itself may measure only at its end, so there the check must also have held,
 * or been given its time.
 */
class Readiness {
  private first: number[] = [];
  private measured = false;
  private held = false;

  constructor(
    private readonly program: Program,
    private readonly counts: boolean,
  ) {}

  /** "early" is for a check that has never held, in a run whose end may yet put it right. */
  judge(frame: Frame, fresh: boolean, values: number[], holds: boolean): "waiting" | "early" | "ready" {
    const { step, state, message } = frame;
    const { callsStop } = this.program;
    if (fresh) [this.first, this.measured, this.held] = [values, false, false];
    const changed = values.some((value, at) => !Object.is(value, this.first[at]));
    const given = values.some((value) => value !== 0 && !Number.isNaN(value));
    const late = step >= patienceSeconds * rateOf(this.program, frame);
    this.measured ||= changed || (callsStop ? (given || this.counts) && late : given || this.counts || late);
    this.held ||= holds && (this.measured || given);
    // A stop with a message is a recording's, not the program's.
    if (state === "stopped" && message === "") return "ready";
    if (step === 0 || !this.measured) return "waiting";
    if (this.held || !callsStop) return "ready";
    return late ? "early" : "waiting";
  }
}

export function check(widget: Widget, panel: Panel): void {
  const measured = widget.required("measured");
  const expected = widget.required("expected");
  const tolerance = widget.required("tolerance");
  const format = { ...measured.format, kind: "real" as const };
  const verdict = element("span");
  const found = element("data");
  const wanted = element("small");
  const excuse = element("small");
  panel.readout(widget.label("measured"), "wide check", found, " ", verdict, wanted, excuse);
  const readiness = new Readiness(widget.program, measured.format.kind !== "real");
  panel.follow({
    update(frame, fresh) {
      const [values = [], targets = [], allowed = []] = [measured, expected, tolerance].map((side) =>
        valuesOf(side, frame),
      );
      const parts = values.map((value, at) => {
        const [target = NaN, limit = NaN] = [targets[at] ?? targets[0], allowed[at] ?? allowed[0]];
        const finite = [value, target, limit].every(Number.isFinite);
        return { value, target, limit, excess: finite ? Math.abs(value - target) - limit : Infinity };
      });
      const { value = NaN, target = NaN, limit = NaN, excess = 0 } = parts[maxIndex(parts, (one) => one.excess)] ?? {};
      const holds = excess <= 0;
      // After a fault nothing is measured, so the figures may be those of an earlier step.
      const lost = frame.state === "failed" || frame.state === "refused";
      const stage = readiness.judge(frame, fresh, values, holds);
      const ready = stage !== "waiting" && !lost;
      if (ready) setVerdict(verdict, holds, holds ? "holds" : stage === "early" ? "fails so far" : "fails");
      else setVerdict(verdict, undefined, lost ? "not judged" : "not yet");
      excuse.hidden = !panel.stage.player.disturbed || (ready && holds);
      setText(excuse, excuse.hidden ? "" : "This run was disturbed by hand. Reset starts it afresh.");

      const digits = checkDigits(value, target, limit, format.unit, 6);
      const change = (size: number): string => showQuantity(size, differenceUnit(format.unit), digits.errors);
      const miss = ready && !holds && Number.isFinite(excess) ? `, off by ${change(Math.abs(value - target))}` : "";
      found.value = values.join(" ");
      setText(found, showValue(format, values, [], true, digits.values));
      setText(wanted, `expected ${showValue(format, targets, [], false, digits.values)} ± ${change(limit)}${miss}`);
    },
  });
}
