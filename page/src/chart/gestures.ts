// Pointing at a chart and zooming it, by mouse and touch. Dragging a box with the mouse is uPlot's.

import type { Spot } from "./plot";

export interface Handle {
  /** The area within the axes. */
  area(): DOMRect | undefined;
  point(spot: Spot | undefined): void;
  /** Magnifies about a share of the width, then slides by another. */
  zoom(factor: number, about: number, slide?: number): void;
  fit(): void;
}

export function followGestures(surface: HTMLElement, handle: Handle): void {
  const fingers = new Map<number, number>();
  const spotOf = ({ clientX, clientY }: MouseEvent): Spot => {
    const { left = 0, bottom = 0, width = 1, height = 1 } = handle.area() ?? {};
    return [Math.min(Math.max((clientX - left) / width, 0), 1), (bottom - clientY) / height];
  };
  surface.addEventListener("pointerdown", (event) => {
    if (event.pointerType === "touch") fingers.set(event.pointerId, spotOf(event)[0]);
    handle.point(fingers.size > 1 ? undefined : spotOf(event));
  });
  surface.addEventListener("pointermove", (event) => {
    const [now] = spotOf(event);
    const last = fingers.get(event.pointerId);
    const other = [...fingers].find(([id]) => id !== event.pointerId)?.[1];
    if (last !== undefined) fingers.set(event.pointerId, now);
    if (last === undefined || other === undefined) {
      handle.point(spotOf(event));
      return;
    }
    const spread = (now - other) / (last - other);
    if (spread > 0 && Number.isFinite(spread)) handle.zoom(spread, other);
  });
  // A finger leaves its values showing when it lifts, unless it was scrolling the page.
  surface.addEventListener("pointerup", (event) => fingers.delete(event.pointerId));
  surface.addEventListener("pointercancel", (event) => {
    fingers.delete(event.pointerId);
    handle.point(undefined);
  });
  surface.addEventListener("pointerleave", (event) => event.pointerType !== "touch" && handle.point(undefined));
  surface.addEventListener("blur", () => handle.point(undefined));
  surface.addEventListener("dblclick", () => handle.fit());
  surface.addEventListener("wheel", (event) => {
    // Until the reader turns to the chart, the wheel scrolls the page. A pinch on a trackpad comes with Ctrl.
    if (document.activeElement !== surface && !event.ctrlKey) return;
    event.preventDefault();
    const notch = event.deltaMode === 0 ? 0.002 : 0.06;
    if (event.shiftKey) handle.zoom(1, 0, (event.deltaX || event.deltaY) * notch);
    else handle.zoom(Math.exp(-event.deltaY * notch), spotOf(event)[0], event.deltaX * notch);
  });
}
