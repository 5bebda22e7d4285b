// Keeps a source in step with the clock, and hands each frame to the views. Only one request is ever in flight.

import { messageOf } from "./dom";
import type { Program, Setting } from "./manifest";
import { rateOf } from "./sources/pace";
import type { Frame, Source } from "./sources/source";

export interface View {
  /** The columns to read back for the next frame. */
  wants?(): number[];
  /** `fresh` marks the first frame of a run. */
  update(frame: Frame, fresh: boolean): void;
  /** Takes a frame that is not shown, but that a trail goes through. */
  pass?(frame: Frame): void;
}

const surveyMilliseconds = 1000;
// After a longer stall, as in a hidden tab, the run carries on from where it was and does not catch up.
const backlogSeconds = 1;
// Trails join one frame to the next, so a frame that covered more playing time than this would cut their corners.
const smoothSeconds = 0.05;
const overdueMilliseconds = 5000;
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
  readonly views: View[] = [];
  private readonly listeners: (() => void)[] = [];
  private readonly throttle = new Throttle();
  private restarts: ((frame: Frame | undefined) => void)[] = [];
  private speed = 1;
  private owed = 0;
  private stale = false;
  /** The pointer is down. */
  private held = false;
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
    if (setting === this.program.pointer?.down) {
      if (!this.stepping) this.clock = performance.now();
      this.held = values[0] === 1;
      if (!this.stepping) this.owed = 0;
    }
    this.stale = true;
    this.changed();
  }

  /** Gives the new run's first frame, unless the source is out of order. */
  restart(): Promise<Frame | undefined> {
    return new Promise((resolve) => {
      this.restarts.push(resolve);
      this.changed();
    });
  }

  /** A paused program that has no `while_paused` can follow the pointer only by taking steps. */
  private get stepping(): boolean {
    return this.playing || (this.held && !this.program.pointer?.paused);
  }

  private changed(): void {
    const due = this.running && (this.playing || this.held || this.stale || this.owed >= 1);
    if (!this.busy && (due || this.restarts.length > 0)) {
      this.busy = true;
      requestAnimationFrame(() => void this.tick());
    }
    if (this.overdue && this.restarts.length > 0) {
      this.overdue = false;
      this.source.interrupt?.();
    }
    for (const listener of this.listeners) listener();
  }

  private async tick(): Promise<void> {
    const restarts = this.restarts;
    this.restarts = [];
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
    for (const resolve of restarts) resolve(this.trouble ? undefined : this.frame);
    clearTimeout(alarm);
    this.busy = this.overdue = false;
    this.changed();
  }

  private async begin(): Promise<void> {
    this.stale = false;
    this.tellPaused(false);
    const frame = await this.source.restart(this.wanted());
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

  private async advance(last: Frame): Promise<void> {
    const now = performance.now();
    const normal = this.source.pace?.rate ?? rateOf(this.program, last);
    const rate = Math.min(normal * this.speed, Number.MAX_SAFE_INTEGER);
    if (this.stepping) {
      this.owed = Math.min(this.owed + (rate * (now - this.clock)) / 1000, Math.max(rate * backlogSeconds, 1));
    }
    this.clock = now;
    if (this.owed < 1 && !this.stale && (this.stepping || !this.held)) return;
    this.stale = false;
    this.tellPaused(this.held && !this.playing);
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
