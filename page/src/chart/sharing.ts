// Which widgets may be drawn on one pair of axes. src/draw/read_charts.cpp decides it likewise for pictures.

import type { Unit } from "../manifest";
import { countAlike, pure, sameDimension } from "../show";
import type { Widget } from "../values";

function alike(a: Unit, b: Unit): boolean {
  return sameDimension(a, b) && countAlike(a, b);
}

function unitOf(widget: Widget, property: string): Unit {
  return widget.optional(property)?.format.unit ?? pure;
}

/** What it counts, if it is drawn against nothing. */
function counted(widget: Widget): string {
  return widget.optional("against") ? "" : widget.kind === "profile" ? "row" : "step";
}

/** Its `x_title`, or else the last word of what it is against, so that `a.time` is like `b.time`. */
function acrossName(widget: Widget): string {
  const against = widget.optional("against");
  const name = against && against.type !== "constant" ? against.name : "";
  return widget.text("x_title") || (/[ (*/+-]/.test(name) ? name : name.slice(name.lastIndexOf(".") + 1));
}

export function shareAxes(a: Widget, b: Widget): boolean {
  // Theory and measurement are seldom in one table, so profiles that name their chart are taken at their word.
  const trusted = a.text("chart") !== "" && (a.kind === "profile" || b.kind === "profile");
  return (
    a.text("chart") === b.text("chart") &&
    (a.kind === "spectrum") === (b.kind === "spectrum") &&
    counted(a) === counted(b) &&
    (trusted || acrossName(a) === acrossName(b)) &&
    alike(unitOf(a, "against"), unitOf(b, "against")) &&
    alike(unitOf(a, "quantity"), unitOf(b, "quantity"))
  );
}
