// The settings of a run. The URL holds those that the reader has changed, so that a link reproduces the run.

import { Control } from "./control";
import { button, type Child, element, messageOf } from "./dom";
import { loadAgain } from "./kept";
import { LinkNotice } from "./link";
import type { Program, Setting } from "./manifest";
import type { Player } from "./player";
import { endlessStart, refusalOf } from "./server";
import type { Values } from "./sources/source";
import type { Widget } from "./values";

// Browsers limit how often a page may rewrite its address.
const addressMilliseconds = 300;

function causeOf(message: string): string {
  return /error: (.*)/.exec(message)?.[1] ?? message;
}

/** To the digits that a box shows. */
function nearlyEqual(a: number[], b: number[]): boolean {
  return a.every((value, at) => Math.abs(value - (b[at] ?? NaN)) <= 1e-6 * Math.abs(value));
}

export class Settings {
  readonly link: LinkNotice;
  private readonly controls: Control[];
  private query = new URLSearchParams(location.search);
  /** The query of the last run that the program agreed to start. */
  private accepted = new URLSearchParams();
  private addressTimer = 0;
  private restarts = 0;
  /** What the run has been given. */
  private readonly values = new Map<Setting, number[]>();
  /** The newest text of each control that waits its turn, since a slider offers many while one is being tried. */
  private readonly offers = new Map<Control, string>();
  private readonly list = element("div", { class: "controls" });

  /** `served` says whether `lusine view` is there to compile again. `tell` hears whether any setting is changed. */
  constructor(
    program: Program,
    widgets: Widget[],
    private readonly player: Player,
    private readonly served: boolean,
    private readonly tell?: (changed: boolean) => void,
  ) {
    this.link = new LinkNotice(
      this.query,
      program.settings.map(({ key }) => key),
    );
    const sliders = widgets.filter(({ kind }) => kind === "slider");
    this.controls = program.settings.map((setting) => {
      const slider = sliders.find((widget) => widget.setting("setting") === setting);
      const control: Control = new Control(
        setting,
        program,
        slider,
        this.whyFixed(setting),
        setting.values.length >= 3 && widgets.some((widget) => widget.setting("colour") === setting),
        (text) => void this.offer(control, text),
      );
      return control;
    });
  }

  card(): Child {
    if (this.controls.length === 0) return undefined;
    const recorded = this.player.source.kind === "recording";
    const footer = recorded
      ? element("p", { class: "hint" }, "A recording's settings cannot be changed.")
      : this.controls.some(({ setting }) => !this.whyFixed(setting))
        ? button("Restore defaults", () => void this.restoreDefaults())
        : undefined;
    this.list.append(...this.controls.map((control) => control.element));
    return element("aside", { class: "card settings" }, element("h2", {}, "Settings"), this.list, footer);
  }

  /** Starts the first run, with the settings in the URL. */
  async start(): Promise<void> {
    const asked = new URLSearchParams(this.query);
    const given = this.controls.filter(({ setting }) => asked.has(setting.key));
    const noteRefusals = (controls: Control[]): void => {
      for (const { setting, refusal } of controls) {
        if (refusal) this.link.ignore(setting.key, asked.get(setting.key) ?? "", refusal);
      }
    };
    this.apply();
    noteRefusals(given);
    const taken = given.filter(({ setting, refusal }) => !refusal && !setting.structural);
    const endless = taken.length > 0 ? await this.endlessOnGpu(this.values, this.player.patience) : "";
    if (endless) this.goBack(taken, endless);
    if (endless || taken.length === 0) {
      const stuck = await this.endlessOnGpu(this.values);
      if (stuck) throw new Error(`The program's start did not end.\n${stuck}`);
    }
    await this.restart(endless ? [] : taken);
    noteRefusals(taken);
  }

  /** A GPU cannot be called back from a loop, so `view` tries the start on the CPU. */
  private async endlessOnGpu(values: Values, patience?: number): Promise<string> {
    return this.served && this.player.source.kind === "webgpu" ? endlessStart(values, patience) : "";
  }

  private whyFixed({ structural }: Setting): string {
    if (this.player.source.kind === "recording") return "A recording's settings cannot be changed.";
    if (structural && !this.served) return "This was fixed when the page was made.";
    return "";
  }

  /** Gives the run every setting: as the query has it, or else as the program does. */
  private apply(): void {
    for (const control of this.controls) {
      const { setting } = control;
      const text = this.query.get(setting.key);
      const fixed = this.whyFixed(setting);
      control.complain("");
      if (fixed || setting.structural) {
        if (text !== null && !this.isBuiltWith(control, text))
          control.complain(control.refusal || fixed || "The program was not built with that.");
        continue;
      }
      const values = text === null ? undefined : control.read(text);
      control.show(values ?? setting.values);
      this.give(setting, values ?? setting.values);
    }
  }

  private isBuiltWith(control: Control, text: string): boolean {
    const { format, values } = control.setting;
    if (format.kind === "text") return text.trim() === control.write(values);
    const asked = control.read(text);
    if (!asked) return false;
    return format.kind === "real" ? nearlyEqual(asked, values) : asked.join() === values.join();
  }

  /** A run that did not start may need several changes, so none of them is tried first. */
  private get stuck(): boolean {
    const { frame } = this.player;
    return !frame || (frame.step === 0 && frame.state === "failed");
  }

  private give(setting: Setting, values: number[]): void {
    this.values.set(setting, values);
    this.player.set(setting, values);
  }

  private async offer(control: Control, text: string): Promise<void> {
    this.offers.set(control, text);
    if (this.list.ariaBusy === "true") return;
    this.list.ariaBusy = "true";
    for (const [waiting, newest] of this.offers) {
      this.offers.delete(waiting);
      await this.change(waiting, newest).catch((error: unknown) => waiting.complain(messageOf(error)));
    }
    this.list.ariaBusy = "false";
  }

  private async change(control: Control, text: string): Promise<void> {
    const { setting } = control;
    const values = setting.format.kind === "text" ? [] : control.read(text);
    if (!values) return;
    // The server gets a size as the page understood it.
    if (setting.structural) return this.rebuild(control, values.length > 0 ? control.write(values) : text);
    if (!this.offers.has(control)) control.show(values);
    const tried = new Map(this.values).set(setting, values);
    const { source, patience } = this.player;
    const refusal =
      (await this.endlessOnGpu(tried, patience)) || (!this.stuck && (await source.refusalOf?.(tried, patience)));
    if (refusal) {
      this.refuse(control, refusal);
      return;
    }
    if (values.every((value, at) => value === setting.values[at])) this.query.delete(setting.key);
    else this.query.set(setting.key, text);
    this.link.forget([setting.key]);
    this.give(setting, values);
    if (control.live) this.accept();
    else await this.restart([control]);
  }

  private refuse(control: Control, refusal: string): void {
    const { setting } = control;
    control.complain(causeOf(refusal));
    if (!this.offers.has(control)) control.show(this.values.get(setting) ?? setting.values);
  }

  /** If the program refuses to start, or never finishes starting, goes back to what it last took. */
  private async restart(blamed: Control[]): Promise<void> {
    const turn = ++this.restarts;
    const start = await this.player.restart(blamed.length > 0);
    // The reader has chosen again meanwhile.
    if (turn !== this.restarts) return;
    if (start?.state !== "refused" || blamed.length === 0) {
      this.accept();
      return;
    }
    this.goBack(blamed, start.message);
    await this.restart([]);
  }

  private goBack(blamed: Control[], message: string): void {
    const sizes = this.controls.filter(({ setting }) => setting.structural).map(({ setting }) => setting.key);
    const kept = [...this.query].filter(([key]) => sizes.includes(key) || key.startsWith("lusine."));
    this.query = new URLSearchParams(Object.fromEntries([...this.accepted, ...kept]));
    this.apply();
    for (const control of blamed) control.complain(causeOf(message));
  }

  private accept(): void {
    this.accepted = new URLSearchParams(this.query);
    this.tell?.([...this.values].some(([setting, values]) => !nearlyEqual(values, setting.values)));
    // A page in a notebook's frame has no address of its own.
    if (location.protocol === "about:") return;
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
    const refusal = await refusalOf(this.values, undefined, `?${query.toString()}`);
    if (refusal) this.refuse(control, refusal);
    else this.load(query);
  }

  private load(query: URLSearchParams): void {
    clearTimeout(this.addressTimer);
    loadAgain(this.address(query));
  }

  private async restoreDefaults(): Promise<void> {
    const resized =
      this.served && this.controls.some(({ setting }) => setting.structural && this.query.has(setting.key));
    const keys = [...this.controls.map(({ setting }) => setting.key), ...this.link.strays];
    for (const key of keys) this.query.delete(key);
    this.link.forget(keys);
    if (resized) {
      this.load(this.query);
      return;
    }
    this.apply();
    await this.restart([]);
  }
}
