// A canvas that keeps to its size on the page and the display's density, and is drawn in CSS pixels.

import { element } from "./dom";
import { onThemeChange } from "./theme";

export type Context = CanvasRenderingContext2D;

export const font = "12px system-ui, sans-serif";

export function contextOf(canvas: HTMLCanvasElement): Context {
  const context = canvas.getContext("2d");
  if (!context) throw new Error("This browser cannot draw on a canvas.");
  return context;
}

export class Canvas {
  readonly element: HTMLCanvasElement;
  private width = 0;
  private height = 0;

  constructor(
    label: string,
    private readonly paint: (context: Context, width: number, height: number) => void,
  ) {
    this.element = element("canvas", { role: "img", tabindex: "0", "aria-label": label });
    new ResizeObserver(() => {
      this.width = this.element.clientWidth;
      this.height = this.element.clientHeight;
      this.draw();
    }).observe(this.element);
    onThemeChange(() => this.draw());
  }

  draw(): void {
    if (this.width === 0 || this.height === 0) return;
    const width = Math.round(this.width * devicePixelRatio);
    const height = Math.round(this.height * devicePixelRatio);
    if (this.element.width !== width) this.element.width = width;
    if (this.element.height !== height) this.element.height = height;
    const context = contextOf(this.element);
    context.setTransform(width / this.width, 0, 0, height / this.height, 0, 0);
    context.clearRect(0, 0, this.width, this.height);
    context.save();
    context.font = font;
    this.paint(context, this.width, this.height);
    context.restore();
  }
}
