// The colour of each row of a widget: one colour, given colours, or numbers on a colour bar.

import { nice } from "d3-array";

import { element, setText } from "../dom";
import type { Colour, Format, Property } from "../manifest";
import { fromSi, pure, sameDimension, showNumber, withUnit } from "../show";
import type { Frame } from "../sources/source";
import { css } from "../theme";
import { components, liveRows, numberOf, reader, type Widget } from "../values";

/** The colours that the rows take in turn where the program gives none. `layer` counts the earlier ones but lines. */
function usualColours({ kind, program: { style } }: Widget, layer: number): Colour[] {
  if (kind === "solids") return style.bodies;
  return [kind === "lines" ? style.line : (style.distinct[layer % style.distinct.length] ?? 0)];
}

/** A `share` of the way to a grey, which is from 0 to 255. The opacity stays. */
export function blend(colour: Colour, grey: number, share: number): Colour {
  const channel = (shift: number): number => (((colour >>> shift) & 255) * (1 - share) + grey * share) << shift;
  return (channel(0) | channel(8) | channel(16) | (colour & (255 << 24))) >>> 0;
}

function holdsChannels({ shape, unit }: Format): boolean {
  return (shape[0] === 3 || shape[0] === 4) && sameDimension(unit, pure);
}

export class Colouring {
  readonly input: Property;
  /** `channels` are red, green, blue and opacity. A position in the palette is a `lookup`'s input, or a `cycle`'s row. */
  readonly mode: "channels" | "cycle" | "lookup" | "scale";
  readonly palette: Uint32Array;
  readonly diverges: boolean;
  readonly legend: HTMLElement | undefined;
  /** The inputs that stand for the palette's first and last colours. */
  low = 0;
  high = 1;
  private readonly ends = [element("span"), element("span")] as const;

  constructor(
    readonly widget: Widget,
    name: string,
    layer = 0,
  ) {
    const { style } = widget.program;
    const given = widget.optional(name);
    const format: Format = { kind: "text", shape: [], unit: pure, scale: 1, choices: [] };
    this.input = given ?? { type: "constant", format, values: [0] };
    const { kind, choices } = this.input.format;
    const map = style.maps[widget.text("colours")];
    this.diverges = map?.diverges ?? false;
    if (!given) {
      this.mode = "cycle";
      this.palette = Uint32Array.from(usualColours(widget, layer));
    } else if (kind === "text" || kind === "enumeration") {
      const cycle = choices.map((_, at) => style.distinct[at % style.distinct.length] ?? 0);
      this.mode = "lookup";
      this.palette = Uint32Array.from(kind === "text" ? style.texts : cycle);
      this.high = this.palette.length - 1;
      this.legend = kind === "enumeration" ? this.key(choices) : undefined;
    } else if (name === "colour" && holdsChannels(this.input.format)) {
      this.mode = "channels";
      this.palette = new Uint32Array(1);
    } else {
      this.mode = "scale";
      this.palette = Uint32Array.from(map?.colours ?? []);
      this.legend = this.bar(widget.label(name));
    }
  }

  /** Sets the bar's ends, which follow the data where the widget does not give them. */
  survey(frame: Frame): void {
    if (this.mode !== "scale") return;
    const given = this.widget.optional("low") && this.widget.optional("high");
    const [low, high] = given ? [this.low, this.high] : this.range(frame);
    this.low = numberOf(this.widget.optional("low"), frame) ?? low;
    this.high = numberOf(this.widget.optional("high"), frame) ?? high;
    const { unit } = this.input.format;
    setText(this.ends[0], showNumber(fromSi(this.low, unit), 4));
    setText(this.ends[1], withUnit(showNumber(fromSi(this.high, unit), 4), unit));
  }

  /** Positions in the palette to a unit of the input. */
  private get gain(): number {
    return this.high === this.low ? 0 : (this.palette.length - 1) / (this.high - this.low);
  }

  reader(frame: Frame): (row: number) => Colour {
    const { palette } = this;
    if (this.mode === "cycle") return (row) => palette[row % palette.length] ?? 0;
    if (this.mode === "channels") {
      const read = reader(this.input, frame);
      const opaque = components(this.input) === 3;
      const byte = (row: number, channel: number): number =>
        Math.round(255 * Math.min(Math.max(read(row, channel), 0), 1)) << (8 * channel);
      return (row) => (byte(row, 0) | byte(row, 1) | byte(row, 2) | (opaque ? 255 << 24 : byte(row, 3))) >>> 0;
    }
    const rank = this.ranks(frame);
    return (row) => palette[rank(row)] ?? 0;
  }

  /** Writes the colours of the first rows, with the row `lit` made lighter. */
  fill(frame: Frame, rows: number, into: Uint32Array, lit?: number): void {
    const colourOf = this.reader(frame);
    if (this.mode !== "cycle" && this.input.type !== "column") into.fill(colourOf(0), 0, rows);
    else for (let row = 0; row < rows; row++) into[row] = colourOf(row);
    if (lit !== undefined && lit < rows) into[lit] = blend(colourOf(lit), 255, 0.3);
  }

  /** Positions in the palette. */
  ranks(frame: Frame): (row: number) => number {
    const { low, gain } = this;
    const [size, last] = [this.sizes(frame), this.palette.length - 1];
    return (row) => Math.min(Math.max(Math.floor((size(row) - low) * gain + 0.5), 0), last);
  }

  /** A vector is shown by its length. */
  private sizes(frame: Frame): (row: number) => number {
    const { input } = this;
    const read = reader(input, frame);
    if (components(input) > 1) return (row) => Math.sqrt(read(row, 0) ** 2 + read(row, 1) ** 2 + read(row, 2) ** 2);
    const values = input.type === "column" ? frame.columns.get(input.columns[0] ?? 0) : undefined;
    const { scale } = input.format;
    return values ? (row) => (values[row] ?? NaN) * scale : read;
  }

  /** Rounded outward in the reader's unit, so that the bar does not flicker. */
  private range(frame: Frame): [number, number] {
    const size = this.sizes(frame);
    let [low, high] = [Infinity, -Infinity];
    for (let row = liveRows(this.input, frame) - 1; row >= 0; row--) {
      const value = size(row);
      if (value < low && value > -Infinity) low = value;
      if (value > high && value < Infinity) high = value;
    }
    if (low >= high) return low === high ? [low, high] : [0, 1];
    if (this.diverges && low < 0 && high > 0) [low, high] = [Math.min(low, -high), Math.max(high, -low)];
    const { unit } = this.input.format;
    const [from, to] = nice(fromSi(low, unit), fromSi(high, unit), 10);
    return [from * unit.factor + unit.offset, to * unit.factor + unit.offset];
  }

  private bar(label: string): HTMLElement {
    const ramp = element("span", { class: "ramp" });
    const stops = [...this.palette].filter((_, at) => at % 15 === 0).map((colour) => css(colour));
    ramp.style.background = `linear-gradient(to right, ${stops.join()})`;
    return element("span", { class: "bar" }, element("b", {}, label), this.ends[0], ramp, this.ends[1]);
  }

  private key(choices: string[]): HTMLElement {
    const entries = choices.map((choice, at) => {
      const swatch = element("span", { class: "key points" });
      swatch.style.color = css(this.palette[at] ?? 0);
      return element("li", {}, swatch, choice);
    });
    return element("ul", { class: "legend" }, ...entries);
  }
}
