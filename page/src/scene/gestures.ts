// Pan, zoom and orbit by mouse, touch and keyboard.

import type { Camera, Pixel } from "./camera";

/** What the program does with a press, before the camera gets it. */
export interface Grip {
  /** Whether it has hold of a row. */
  readonly holding: boolean;
  /** Whether it takes a press wherever that lands. */
  readonly open: boolean;
  /** Whether the program takes this press. */
  press(pixel: Pixel): boolean;
  move(pixel: Pixel): void;
  release(): void;
  /** Where a mouse rests, if anywhere. Returns whether the picture may change. */
  hover(pixel?: Pixel): boolean;
}

// A finger that has rested this long is not a swipe, and one that has moved so far shows which way it goes.
const restMilliseconds = 300;
const swipePixels = 8;
const keyPixels = 24;
const arrows: Partial<Record<string, [number, number]>> = {
  ArrowLeft: [-keyPixels, 0],
  ArrowRight: [keyPixels, 0],
  ArrowUp: [0, -keyPixels],
  ArrowDown: [0, keyPixels],
};
const zoomKeys: Partial<Record<string, number>> = { "+": 1.25, "=": 1.25, "-": 0.8 };

function slide(camera: Camera, pans: boolean, across: number, down: number): void {
  if (camera.deep && !pans) camera.orbit(across, down);
  else camera.pan(across, down);
}

function followPointers(canvas: HTMLElement, camera: Camera, grip: Grip, redraw: () => void): void {
  const pressed = new Map<number, Pixel>();
  let gripping = false;
  /** A touch that may yet turn out to be a swipe up or down, which scrolls the page. If it `presses`, the program is
   * owed that once it turns out not to be. */
  let undecided: { from: Pixel; time: number; presses: boolean } | undefined;
  let resting = 0;
  const settle = (): void => {
    if (undecided?.presses) gripping = grip.press(undecided.from);
    undecided = undefined;
  };
  const settleUnlessSwiped = (): void => {
    if (undecided?.time !== Infinity) settle();
  };
  const letGo = (): void => {
    if (gripping) grip.release();
    gripping = false;
  };
  const claims = ([x, y]: Pixel, time: number): boolean => {
    if (!undecided) return true;
    const [across, down] = [Math.abs(x - undecided.from[0]), Math.abs(y - undecided.from[1])];
    if (time - undecided.time > restMilliseconds || across > Math.max(down, swipePixels)) settle();
    else if (down > swipePixels) undecided.time = Infinity;
    return !undecided;
  };
  canvas.addEventListener("pointerdown", (event) => {
    const pixel: Pixel = [event.offsetX, event.offsetY];
    canvas.setPointerCapture(event.pointerId);
    pressed.set(event.pointerId, pixel);
    letGo();
    grip.hover();
    const presses = pressed.size === 1 && event.button === 0 && !event.shiftKey;
    const mayScroll =
      event.pointerType === "touch" && pressed.size === 1 && getComputedStyle(canvas).touchAction !== "none";
    const waits = presses && mayScroll && grip.open;
    if (presses && !waits) gripping = grip.press(pixel);
    undecided = mayScroll && !grip.holding ? { from: pixel, time: event.timeStamp, presses: waits } : undefined;
    clearTimeout(resting);
    if (waits) resting = window.setTimeout(settleUnlessSwiped, restMilliseconds);
    redraw();
  });
  canvas.addEventListener("pointermove", (event) => {
    const last = pressed.get(event.pointerId);
    const [x, y] = [event.offsetX, event.offsetY];
    if (!last && grip.hover([x, y])) redraw();
    if (!last || !claims([x, y], event.timeStamp)) return;
    pressed.set(event.pointerId, [x, y]);
    const other = [...pressed].find(([id]) => id !== event.pointerId)?.[1];
    if (gripping) {
      grip.move([x, y]);
    } else if (other) {
      const spread = Math.hypot(x - other[0], y - other[1]) / Math.hypot(last[0] - other[0], last[1] - other[1]);
      camera.pan((x - last[0]) / 2, (y - last[1]) / 2);
      if (spread > 0 && Number.isFinite(spread)) camera.zoom(spread, (x + other[0]) / 2, (y + other[1]) / 2);
    } else {
      slide(camera, event.shiftKey || event.buttons !== 1, x - last[0], y - last[1]);
    }
    redraw();
  });
  canvas.addEventListener("touchmove", (event) => !undecided && event.cancelable && event.preventDefault(), {
    passive: false,
  });
  canvas.addEventListener("pointerleave", () => grip.hover() && redraw());
  canvas.addEventListener("pointerup", settleUnlessSwiped);
  canvas.addEventListener("lostpointercapture", (event) => {
    clearTimeout(resting);
    pressed.delete(event.pointerId);
    letGo();
    redraw();
  });
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
}

export function followGestures(canvas: HTMLElement, camera: Camera, grip: Grip, redraw: () => void): void {
  followPointers(canvas, camera, grip, redraw);
  canvas.addEventListener("wheel", (event) => {
    // Until the reader turns to the scene, the wheel scrolls the page. A pinch on a trackpad comes with Ctrl.
    if (document.activeElement !== canvas && !event.ctrlKey) return;
    event.preventDefault();
    camera.zoom(Math.exp(-event.deltaY * (event.deltaMode === 0 ? 0.002 : 0.06)), event.offsetX, event.offsetY);
    redraw();
  });
  canvas.addEventListener("keydown", (event) => {
    const [arrow, zoom] = [arrows[event.key], zoomKeys[event.key]];
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (arrow) slide(camera, event.shiftKey, ...arrow);
    else if (zoom) camera.zoom(zoom);
    else if (event.key === "Home" || event.key === "0") camera.goHome();
    else return;
    event.preventDefault();
    redraw();
  });
}
