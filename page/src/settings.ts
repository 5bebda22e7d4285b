// The settings of a run. The URL holds those that the reader has changed, so that a link reproduces the run.

import { Control } from "./control";
import { button, type Child, element, messageOf } from "./dom";
import type { Program, Setting } from "./manifest";
import type { Player } from "./player";
import { refusalOf } from "./server";
import type { Widget } from "./values";

// Browsers limit how often a page may rewrite its address.
const addressMilliseconds = 300;

export class Settings {
  private readonly controls: Control[];
  private query = new URLSearchParams(location.search);
  /** The query of the last run that the program agreed to start. */
  private accepted = new URLSearchParams();
  private addressTimer = 0;

  /** `served` says whether `lusine view` is there to compile again. */
  constructor(
    program: Program,
    widgets: Widget[],
    private readonly player: Player,
    private readonly served: boolean,
  ) {
    const sliders = widgets.filter(({ kind }) => kind === "slider");
    this.controls = program.settings.map((setting) => {
      const slider = sliders.find((widget) => widget.setting("setting") === setting);
      const control: Control = new Control(
        setting,
        program,
        slider,
        this.whyFixed(setting),
        (text) => void this.change(control, text),
      );
      return control;
    });
  }

  card(): Child {
    if (this.controls.length === 0) return undefined;
    const recorded = this.player.source.kind === "recording";
    const footer = recorded
      ? element("p", { class: "hint" }, "A recording's settings cannot be changed.")
      : button("Restore defaults", () => void this.restoreDefaults());
    const list = element("div", { class: "controls" }, ...this.controls.map((control) => control.element));
    return element("aside", { class: "card settings" }, element("h2", {}, "Settings"), list, footer);
  }

  /** Starts the first run, with the settings in the URL. */
  async start(): Promise<void> {
    this.apply();
    const given = this.controls.filter(({ setting }) => this.query.has(setting.key) && !setting.structural);
    await this.restart(given);
  }

  private whyFixed({ structural, format }: Setting): string {
    if (this.player.source.kind === "recording") return "A recording's settings cannot be changed.";
    if (format.kind === "text" || (structural && !this.served)) return "This was fixed when the page was made.";
    return "";
  }

  /** Gives the run every setting: as the query has it, or else as the program does. */
  private apply(): void {
    for (const control of this.controls) {
      const { setting } = control;
      const text = this.query.get(setting.key);
      const fixed = this.whyFixed(setting);
      control.complain(fixed && text !== null ? `The link asks for ${text}. ${fixed}` : "");
      if (fixed || setting.structural) continue;
      const values = text === null ? undefined : control.read(text);
      control.show(values ?? setting.values, values && text ? text : undefined);
      this.player.set(setting, values ?? setting.values);
    }
  }

  private async change(control: Control, text: string): Promise<void> {
    const { setting } = control;
    const values = control.read(text);
    if (!values) return;
    control.show(values, text);
    if (setting.structural) return this.rebuild(control, text);
    if (values.every((value, at) => value === setting.values[at])) this.query.delete(setting.key);
    else this.query.set(setting.key, text);
    this.player.set(setting, values);
    if (control.live) this.accept();
    else await this.restart([control]);
  }

  /** If the program refuses to start, goes back to what it last took. */
  private async restart(blamed: Control[]): Promise<void> {
    const frame = await this.player.restart();
    if (frame?.state !== "refused" || blamed.length === 0) {
      this.accept();
      return;
    }
    const sizes = this.controls.filter(({ setting }) => setting.structural).map(({ setting }) => setting.key);
    const kept = [...this.query].filter(([key]) => sizes.includes(key) || key.startsWith("lusine."));
    this.query = new URLSearchParams(Object.fromEntries([...this.accepted, ...kept]));
    this.apply();
    for (const control of blamed) control.complain(/error: (.*)/.exec(frame.message)?.[1] ?? frame.message);
    await this.restart([]);
  }

  private accept(): void {
    this.accepted = new URLSearchParams(this.query);
    this.addressTimer ||= window.setTimeout(() => {
      this.addressTimer = 0;
      if (this.address(this.accepted) !== location.href) history.replaceState(null, "", this.address(this.accepted));
    }, addressMilliseconds);
  }

  private address(query: URLSearchParams): string {
    const address = new URL(location.href);
    address.search = query.toString();
    return address.href;
  }

  private async rebuild(control: Control, text: string): Promise<void> {
    const query = new URLSearchParams(this.query);
    query.set(control.setting.key, text);
    const refusal = await refusalOf(`?${query.toString()}`).catch(messageOf);
    if (refusal) control.complain(refusal);
    else this.load(query);
  }

  private load(query: URLSearchParams): void {
    clearTimeout(this.addressTimer);
    location.replace(this.address(query));
  }

  private async restoreDefaults(): Promise<void> {
    const resized =
      this.served && this.controls.some(({ setting }) => setting.structural && this.query.has(setting.key));
    for (const { setting } of this.controls) this.query.delete(setting.key);
    if (resized) {
      this.load(this.query);
      return;
    }
    this.apply();
    await this.restart([]);
  }
}
