// A small lattice that holds nothing but colours, as a strip above the controls. No program names this widget.

import { contextOf } from "../canvas";
import { element } from "../dom";
import type { Panel } from "../panel";
import { Colouring } from "../scene/colouring";
import { columnsOf, type Widget } from "../values";

export function lamps(widget: Widget, panel: Panel): void {
  const colour = widget.column("colour");
  const [width, height] = colour.extent;
  const colouring = new Colouring(widget, "colour");
  const canvas = element("canvas", { role: "img", "aria-label": widget.label("colour") });
  [canvas.width, canvas.height] = [width, height];
  const strip = element("div", { class: "lamps" }, canvas);
  strip.style.setProperty("--count", String(width));
  panel.stage.banner.append(strip);
  const image = new ImageData(width, height);
  const pixels = new Uint32Array(image.data.buffer);
  panel.follow({
    wants: () => columnsOf(colour),
    update(frame) {
      colouring.survey(frame);
      const colourOf = colouring.reader(frame);
      pixels.forEach((_, at) => (pixels[at] = colourOf((at % width) + width * (height - 1 - Math.floor(at / width)))));
      contextOf(canvas).putImageData(image, 0, 0);
    },
  });
}
