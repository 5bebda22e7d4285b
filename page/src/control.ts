// One setting's control: a slider and a text box, a tick box or a list.

import { readColour, writeColour } from "./colour";
import { element, messageOf, setText } from "./dom";
import type { Program, Setting } from "./manifest";
import { fromSi, showQuantity } from "./show";
import { parseSetting } from "./units";
import type { Widget } from "./values";

interface Range {
  low: number;
  high: number;
  log: boolean;
}

// A value of more letters than this gets a line to itself.
const besideLabel = 12;
const sliderSteps = 200;
const singlePrecision = { least: 2 ** -126, most: 2 ** 127 };

/** Where the program gives no range, one around the setting's value. */
function guessRange({ values: [value = 0], format }: Setting): Range {
  const { kind, unit } = format;
  if (kind !== "real") return { low: value > 0 ? 1 : 2 * value, high: Math.max(4 * Math.abs(value), 10), log: false };
  if (unit.offset !== 0) return { low: Math.max(value - 50, 0), high: value + 50, log: false };
  if (value > 0) return { low: value / 10, high: value * 10, log: true };
  const reach = 2 * Math.abs(value) || unit.factor;
  return { low: -reach, high: reach, log: false };
}

export class Control {
  readonly element: HTMLElement;
  readonly live: boolean;
  private readonly box: HTMLInputElement | HTMLSelectElement;
  private readonly slider = element("input", { type: "range", min: "0" });
  private readonly complaint: HTMLElement;
  private readonly limits: Range | undefined;
  private readonly range: Range;
  private readonly notches: number;
  private shown: number[] = [];

  /** `widget` is the setting's `slider`, if it has one. `fixed` says why it cannot be changed, if it cannot. With
   * `colours`, it is the colour of something, and takes names and codes. */
  constructor(
    readonly setting: Setting,
    private readonly program: Program,
    widget: Widget | undefined,
    fixed: string,
    private readonly colours: boolean,
    private readonly offer: (text: string) => void,
  ) {
    const id = `setting-${setting.key}`;
    const label = widget?.text("label") || setting.key.replaceAll("_", " ");
    const [low, high] = [widget?.constant("low"), widget?.constant("high")];
    if (widget && low !== undefined && high !== undefined)
      this.limits = { low, high, log: widget.flag("log") && low > 0 };
    const range = this.limits ?? guessRange(setting);
    const whole = setting.format.kind.endsWith("integer");
    this.range = whole ? { ...range, low: Math.ceil(range.low), high: Math.floor(range.high) } : range;
    this.notches = whole && !range.log ? Math.max(this.range.high - this.range.low, 1) : sliderSteps;
    this.slider.max = String(this.notches);
    if (whole && range.log) this.slider.addEventListener("keydown", (event) => this.stepByOne(event));
    this.live = widget?.flag("live") ?? false;
    this.complaint = element("p", { class: "complaint", role: "alert", id: `${id}-complaint` });
    this.box = this.makeBox({ id, "aria-describedby": this.complaint.id });
    this.box.disabled = this.slider.disabled = Boolean(fixed);
    const { kind, shape } = setting.format;
    const slides = shape.length === 0 && (kind === "real" || whole) && !(fixed && setting.structural);
    const name = element(
      "label",
      { for: id },
      label,
      fixed && setting.structural ? element("small", {}, " fixed") : "",
    );
    this.element = element(
      "div",
      { class: setting.values.length > 1 && !colours ? "setting several" : "setting", title: fixed },
      name,
      this.box,
      slides ? this.slider : "",
      this.complaint,
    );
    this.slider.setAttribute("aria-label", label);
    // A new size means compiling again, which waits until the slider is let go.
    this.slider.addEventListener("input", () => (this.box.value = this.slid()));
    this.slider.addEventListener(setting.structural ? "change" : "input", () => offer(this.slid()));
    this.show(setting.values);
  }

  /** The SI values of a text. If it is refused, says why beside the control and gives nothing. */
  read(text: string): number[] | undefined {
    try {
      const values = this.readColour(text) ?? parseSetting(this.program.units, text, this.setting.format);
      for (const value of values) this.check(value);
      this.complain("");
      return values;
    } catch (error) {
      this.complain(messageOf(error));
      return undefined;
    }
  }

  complain(message: string): void {
    setText(this.complaint, message);
    this.box.setAttribute("aria-invalid", String(Boolean(message)));
  }

  /** Why its last text was refused, or nothing. */
  get refusal(): string {
    return this.complaint.textContent;
  }

  /** The box has them in the program's unit, whatever was typed, so that the reader sees how it was understood. */
  show(values: number[]): void {
    const text = this.colours ? writeColour(values) : this.write(values);
    this.shown = values;
    if (this.box instanceof HTMLInputElement && this.box.type === "checkbox") this.box.checked = Boolean(values[0]);
    else this.box.value = text;
    // It stays so, lest the control jump about.
    if (this.box.type === "text" && text.length > besideLabel) this.element.classList.add("long");
    const { low, high, log } = this.range;
    const [value = 0] = values;
    const share = log ? Math.log(Math.max(value / low, 1)) / Math.log(high / low) : (value - low) / (high - low);
    // A slider that is being moved keeps its place, or it could not get past a value that rounds back.
    if (text !== this.slid()) this.slider.valueAsNumber = Math.round(this.notches * share) || 0;
    this.slider.setAttribute("aria-valuetext", text);
  }

  private readColour(text: string): number[] | undefined {
    if (!this.colours || /^\s*[-+.([\d]/.test(text)) return undefined;
    const shares = readColour(text);
    if (!shares) throw new Error("That is no colour: give a name such as steelblue, or a code such as #3366cc.");
    if (this.setting.values.length < 4 && shares[3] !== 1) throw new Error("This colour cannot be transparent.");
    return shares.slice(0, this.setting.values.length);
  }

  private check(value: number): void {
    const { unit, scale, kind } = this.setting.format;
    const { low = -Infinity, high = Infinity } = this.limits ?? {};
    // Text in another unit may round to just outside an end.
    const slack = 1e-9 * Math.abs(value);
    if (value < low - slack || value > high + slack) {
      throw new Error(`That is out of range: give ${showQuantity(low, unit)} to ${showQuantity(high, unit)}.`);
    }
    const held = Math.abs(value / scale);
    const fits = held === 0 || (held >= singlePrecision.least && held <= singlePrecision.most);
    if (kind === "real" && this.program.precision === "single" && !fits)
      throw new Error("That does not fit single precision.");
  }

  private makeBox(attributes: Record<string, string>): HTMLInputElement | HTMLSelectElement {
    const { kind, shape, choices } = this.setting.format;
    if (kind === "boolean" && shape.length === 0) {
      const tick = element("input", { type: "checkbox", ...attributes });
      tick.addEventListener("change", () => this.offer(String(tick.checked)));
      return tick;
    }
    const box =
      kind === "enumeration"
        ? element("select", attributes, ...choices.map((choice) => element("option", {}, choice)))
        : element("input", {
            type: "text",
            spellcheck: "false",
            autocomplete: "off",
            autocapitalize: "off",
            ...attributes,
          });
    box.addEventListener("change", () => this.offer(box.value));
    return box;
  }

  /** The notches of a logarithmic slider are not whole numbers. */
  private stepByOne(event: KeyboardEvent): void {
    const by = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 }[event.key];
    if (by === undefined) return;
    event.preventDefault();
    this.show([Math.min(Math.max((this.shown[0] ?? 0) + by, this.range.low), this.range.high)]);
    this.offer(this.box.value);
  }

  private slid(): string {
    const { low, high, log } = this.range;
    const share = this.slider.valueAsNumber / this.notches;
    const value = log ? low * (high / low) ** share : low + share * (high - low);
    const { kind, unit } = this.setting.format;
    if (kind !== "real") return this.write([Math.round(value)]);
    const notch = (log ? value * Math.log(high / low) : high - low) / sliderSteps / unit.factor;
    const grain = 10 ** Math.floor(Math.log10(Math.abs(notch)));
    const rounded = Math.round(fromSi(value, unit) / grain) * grain * unit.factor + unit.offset;
    return this.write([Math.min(Math.max(rounded, low), high)]);
  }

  /** In a form that reads back, here and on the command line. */
  write(values: number[]): string {
    const { kind, unit, choices } = this.setting.format;
    const digits = this.program.precision === "single" ? 7 : 12;
    const parts = values.map((value) => {
      if (kind === "boolean") return String(Boolean(value));
      if (kind === "text") return this.program.texts[value] ?? "";
      if (kind !== "real") return choices[value] ?? String(value);
      const number = Number(fromSi(value, unit).toPrecision(digits));
      return `${Math.abs(number) >= 1e7 ? number.toExponential().replace("+", "") : number} ${unit.name}`.trim();
    });
    return parts.join(", ");
  }
}
