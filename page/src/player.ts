// Keeps a source in step with the clock, and hands each frame to the views. Only one request is ever in flight.

import { messageOf } from "./dom";
import type { Program, Setting } from "./manifest";
import { type Pointing, Presses } from "./presses";
import { rateOf } from "./sources/pace";
import { type Frame, notStarted, type Source } from "./sources/source";

export interface View {
  /** The columns to read back for the next frame. */
  wants?(): number[];
  /** `fresh` marks the first frame of a run. */
  update(frame: Frame, fresh: boolean): void;
  /** Takes a frame that is not shown, but that a trail goes through. */
  pass?(frame: Frame): void;
}

/** How a restart ended. One that had to be interrupted counts as refused. */
export type Start = Pick<Frame, "state" | "message">;

const surveyMilliseconds = 1000;
// After a longer stall, as in a hidden tab, the run carries on from where it was and does not catch up.
const backlogSeconds = 1;
// Trails join one frame to the next, so a frame that covered more playing time than this would cut their corners.
const smoothSeconds = 0.05;
const overdueMilliseconds = 5000;
// New settings are given so many milliseconds to start, or so many times what the last run took.
const leastPatience = 10_000;
const patientStarts = 20;
// Above normal speed, trails get frames as far apart as a usual display's, for so long before one is shown.
const frameSeconds = 1 / 60;
const passingMilliseconds = 12;
const batchMilliseconds = 40;
const largestBatch = 2 ** 24;

/** Finds how many steps fit in a frame. The time for one step stands for the cost that no smaller batch avoids. */
class Throttle {
  most = 1;
  private overhead = Infinity;

  learn(steps: number, milliseconds: number): void {
    this.overhead = steps <= 2 ? milliseconds / steps : Math.min(this.overhead, milliseconds);
    const room = Math.max(batchMilliseconds, 2.5 * this.overhead) / milliseconds;
    if (room < 1) this.most = Math.max(1, Math.ceil(steps * Math.max(room, 0.25)));
    else if (steps >= this.most) this.most = Math.min(Math.ceil(steps * Math.min(room, 2)), largestBatch);
  }
}

export class Player {
  playing = false;
  frame: Frame | undefined;
  /** What went wrong outside the program, such as the loss of the device. */
  trouble = "";
  /** Steps a second, lately. */
  achieved = 0;
  /** Whether a frame is on its way. */
  busy = false;
  /** It has been so for too long. */
  overdue = false;
  /** Whether this run got through its start. */
  started = false;
  /** Whether the program has seen a press in this run. */
  disturbed = false;
  /** The milliseconds after which a start with new settings is taken for endless. */
  patience = leastPatience;
  readonly views: View[] = [];
  private readonly listeners: (() => void)[] = [];
  private readonly throttle = new Throttle();
  private restarts: ((start: Start | undefined) => void)[] = [];
  private readonly presses = new Presses();
  private speed = 1;
  private owed = 0;
  private stale = false;
  private interrupted = false;
  private clock = 0;
  private surveyed = { time: 0, step: 0 };

  /** With `smooth`, frames are never far apart, at any speed, and a slow one is made up for over several. */
  constructor(
    readonly source: Source,
    private readonly program: Program,
    private readonly smooth: boolean,
  ) {
    void source.trouble?.then((trouble) => {
      this.trouble = trouble;
      this.changed();
    });
  }

  get running(): boolean {
    return this.frame?.state === "running" && !this.trouble;
  }

  /** The listener is called now, after each frame, and whenever playing starts or stops. */
  listen(listener: () => void): void {
    this.listeners.push(listener);
    listener();
  }

  /** Plays from the start if the run is over. */
  play(): void {
    if (!this.running) void this.restart();
    this.playing = true;
    this.clock = performance.now();
    this.surveyed = { time: this.clock, step: this.frame?.step ?? 0 };
    this.changed();
  }

  pause(): void {
    this.playing = false;
    this.owed = 0;
    this.stale = true;
    this.changed();
  }

  stepOnce(): void {
    if (this.playing) this.pause();
    this.owed += this.source.pace?.stride ?? 1;
    this.changed();
  }

  /** Infinity means as fast as the source can go. */
  setSpeed(speed: number): void {
    this.speed = speed;
    this.owed = 0;
  }

  set(setting: Setting, values: number[]): void {
    this.source.set(setting, values);
    this.stale = true;
    this.changed();
  }

  /** The program sees it once it has seen what came before. */
  point(pointing: Pointing): void {
    if (!this.stepping) this.clock = performance.now();
    this.presses.add(pointing);
    if (!this.stepping) this.owed = 0;
    this.changed();
  }

  /** Gives nothing if the source is out of order. A `doubtful` start is interrupted once patience runs out. */
  async restart(doubtful = false): Promise<Start | undefined> {
    const deadline = doubtful ? setTimeout(() => this.interrupt(), this.patience) : undefined;
    const start = await new Promise<Start | undefined>((resolve) => {
      this.restarts.push(resolve);
      this.changed();
    });
    clearTimeout(deadline);
    return start;
  }

  /** A paused program that has no `while_paused` can follow the pointer only by taking steps. */
  private get stepping(): boolean {
    return this.playing || (this.presses.down && !this.program.pointer?.paused);
  }

  /** Whether the pointer is down, or has done something that the program has not seen. */
  private get pointing(): boolean {
    return this.presses.down || this.presses.waiting;
  }

  /** Whether `while_paused` is to be called. */
  private get posing(): boolean {
    return this.pointing && !this.playing && this.program.pointer?.paused !== undefined;
  }

  private interrupt(): void {
    if (!this.source.interrupt) return;
    this.interrupted = true;
    this.source.interrupt();
  }

  private changed(): void {
    const due = this.running && (this.playing || this.pointing || this.stale || this.owed >= 1);
    if (!this.busy && (due || this.restarts.length > 0)) {
      this.busy = true;
      requestAnimationFrame(() => void this.tick());
    }
    if (this.overdue && this.restarts.length > 0) {
      this.overdue = false;
      this.interrupt();
    }
    for (const listener of this.listeners) listener();
  }

  private async tick(): Promise<void> {
    const restarts = this.restarts;
    this.restarts = [];
    const begun = performance.now();
    const alarm = setTimeout(() => {
      this.overdue = true;
      this.changed();
    }, overdueMilliseconds);
    try {
      if (restarts.length > 0) await this.begin();
      else if (this.frame && this.running) await this.advance(this.frame);
    } catch (error) {
      this.trouble ||= messageOf(error);
    }
    let start: Start | undefined = this.trouble ? undefined : this.frame;
    if (this.interrupted && !this.started) start = { state: "refused", message: notStarted(performance.now() - begun) };
    for (const resolve of restarts) resolve(start);
    clearTimeout(alarm);
    this.busy = this.overdue = this.interrupted = false;
    this.changed();
  }

  private async begin(): Promise<void> {
    this.stale = this.started = false;
    this.tellPaused(false);
    this.tellPointer(this.presses.skip());
    this.disturbed = this.presses.down;
    const begun = performance.now();
    const frame = await this.source.restart(this.wanted());
    this.started = frame.state === "running" || frame.state === "stopped";
    if (this.started) this.patience = Math.max(leastPatience, patientStarts * (performance.now() - begun));
    this.trouble = "";
    this.owed = 0;
    this.clock = performance.now();
    this.surveyed = { time: this.clock, step: 0 };
    this.show(frame, true);
  }

  private tellPaused(paused: boolean): void {
    const setting = this.program.pointer?.paused;
    if (setting) this.source.set(setting, [Number(paused)]);
  }

  private tellPointer(pointing: Pointing | undefined): void {
    if (!pointing) return;
    const values = { down: [Number(pointing.down)], row: [pointing.row], position: pointing.position };
    for (const name of ["down", "row", "position"] as const) {
      const setting = this.program.pointer?.[name];
      if (setting) this.source.set(setting, values[name]);
    }
    this.disturbed ||= pointing.down;
  }

  private async advance(last: Frame): Promise<void> {
    const now = performance.now();
    const normal = this.source.pace?.rate ?? rateOf(this.program, last);
    const rate = Math.min(normal * this.speed, Number.MAX_SAFE_INTEGER);
    if (this.stepping) {
      this.owed = Math.min(this.owed + (rate * (now - this.clock)) / 1000, Math.max(rate * backlogSeconds, 1));
    }
    this.clock = now;
    if (!this.playing && !this.posing && this.presses.pressing) this.owed = Math.max(this.owed, 1);
    if (this.owed < 1 && !this.stale && !this.posing) return;
    this.stale = false;
    const fast = this.smooth && this.speed > 1;
    const most = this.smooth ? Math.ceil(fast ? normal * frameSeconds : rate * smoothSeconds) : Infinity;
    let frame = await this.take(most);
    while (fast && this.owed >= 1 && frame.state === "running" && performance.now() - now < passingMilliseconds) {
      for (const view of this.views) view.pass?.(frame);
      frame = await this.take(most);
    }
    if (!this.playing || now - this.surveyed.time >= surveyMilliseconds) {
      this.achieved = this.playing ? (1000 * (frame.step - this.surveyed.step)) / (now - this.surveyed.time || 1) : 0;
      this.surveyed = { time: now, step: frame.step };
    }
    this.show(frame, false);
  }

  /** Of the steps that are owed. */
  private async take(most: number): Promise<Frame> {
    const stride = this.source.pace?.stride ?? 1;
    const steps = Math.min(Math.floor(this.owed), this.throttle.most * stride, Math.max(most, stride));
    this.owed -= steps;
    const { posing } = this;
    this.tellPaused(posing);
    if (steps > 0 || posing) this.tellPointer(this.presses.next());
    const begun = performance.now();
    const frame = await this.source.advance(steps, this.wanted());
    if (steps > 0) this.throttle.learn(steps / stride, performance.now() - begun);
    return frame;
  }

  private wanted(): number[] {
    return this.views.flatMap((view) => view.wants?.() ?? []);
  }

  private show(frame: Frame, fresh: boolean): void {
    this.frame = frame;
    for (const view of this.views) view.update(frame, fresh);
  }
}
