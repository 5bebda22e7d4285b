// The canvas on which a scene is shown. It keeps to its size on the page, and asks to be drawn only when it can be seen.

import type { Scene } from "three";

import { contextOf, font } from "../canvas";
import { element, setText } from "../dom";
import { onThemeChange } from "../theme";
import type { Camera } from "./camera";
import type { Mark } from "./marks";
import { renderer, type Shot, type Subject } from "./renderer";

export interface Picture {
  world: Scene;
  camera: Camera;
  marks: Mark[];
}

// More of the display's pixels to one of the page's would not be seen in a moving picture.
const finestDensity = 2;
// While a run plays, pictures that keep taking longer than this are drawn at the page's pixels and not the display's.
const slowMilliseconds = 50;
const slowPictures = 5;

export class Screen implements Subject {
  readonly canvas: HTMLCanvasElement;
  readonly notice = element("p", { class: "notice bad", role: "alert", hidden: "" });
  private readonly renderer = renderer();
  private size = { width: 0, height: 0 };
  private visible = true;
  private wanted = false;
  private slow = 0;

  constructor(
    label: string,
    private readonly moving: () => boolean,
    private readonly picture: (width: number, height: number) => Picture | undefined,
  ) {
    this.canvas = element("canvas", { role: "img", tabindex: "0", "aria-label": label });
    new ResizeObserver(() => {
      this.size = { width: this.canvas.clientWidth, height: this.canvas.clientHeight };
      this.redraw();
    }).observe(this.canvas);
    new IntersectionObserver((entries) => {
      this.visible = entries.at(-1)?.isIntersecting ?? true;
      if (this.wanted) this.redraw();
    }).observe(this.canvas);
    onThemeChange(() => this.redraw());
  }

  redraw(): void {
    this.wanted = true;
    if (this.canvas.dataset.drawn !== "false") this.canvas.dataset.drawn = "false";
    if (this.visible || !this.moving()) this.renderer.request(this);
  }

  widthOf(text: string): number {
    const context = contextOf(this.canvas);
    context.font = font;
    return context.measureText(text).width;
  }

  compose(): Shot | undefined {
    const { size } = this;
    const picture = size.width > 0 && size.height > 0 ? this.picture(size.width, size.height) : undefined;
    if (!picture) return undefined;
    this.wanted = false;
    const fine = Math.min(devicePixelRatio, finestDensity);
    const density = this.slow >= slowPictures && this.moving() ? Math.min(fine, 1) : fine;
    const [width, height] = [Math.round(size.width * density), Math.round(size.height * density)];
    const present: Shot["present"] = (drawn, milliseconds) => {
      if (density === fine) this.slow = milliseconds > slowMilliseconds ? this.slow + 1 : 0;
      const { canvas } = this;
      const [across, down] = [Math.round(size.width * fine), Math.round(size.height * fine)];
      if (canvas.width !== across || canvas.height !== down) [canvas.width, canvas.height] = [across, down];
      const context = contextOf(canvas);
      context.setTransform(across / size.width, 0, 0, down / size.height, 0, 0);
      context.drawImage(drawn, 0, drawn.height - height, width, height, 0, 0, size.width, size.height);
      context.font = font;
      for (const mark of picture.marks) mark(context);
      this.notice.hidden = true;
      if (!this.wanted) canvas.dataset.drawn = "true";
    };
    return { world: picture.world, lens: picture.camera.lens, width, height, present };
  }

  fail(message: string): void {
    setText(this.notice, message);
    this.notice.hidden = false;
  }
}
