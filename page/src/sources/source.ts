// Where a page's numbers come from: WebGPU, WebAssembly, the native process, or a recording.

import type { Ring, Setting } from "../manifest";

export type Numbers = Float64Array | Float32Array | Int32Array | Uint32Array;

/** In the order of their codes in a frame. A run is refused if its fault blames a setting. */
export const states = ["running", "stopped", "failed", "refused"] as const;

/** A program's held values after some step. It is good until the source is next asked for one. */
export interface Frame {
  readonly step: number;
  readonly state: (typeof states)[number];
  readonly message: string;
  readonly variables: Float64Array;
  /** Rings, and the columns last wanted. */
  readonly columns: ReadonlyMap<number, Numbers>;
}

/** Settings, with their SI values. */
export type Values = ReadonlyMap<Setting, number[]>;

export interface Source {
  readonly kind: "webgpu" | "wasm" | "stream" | "recording";
  /** A sentence for the reader. */
  readonly description: string;
  /** A recording's fixed pace: steps from one frame to the next, and steps a second. */
  readonly pace?: { stride: number; rate: number };
  /** Says what has broken it, if anything ever does between requests. */
  readonly trouble?: Promise<string>;
  /** Takes SI values, which hold from the next call on, restarts included. */
  set(setting: Setting, values: number[]): void;
  /** Why the program would refuse to start with these values, or nothing. It is given `patience` milliseconds. The run
   * is left as it is. */
  refusalOf?(values: Values, patience: number): Promise<string>;
  restart(wanted: number[]): Promise<Frame>;
  /** May take fewer steps than asked for. With none, it only measures again. */
  advance(steps: number, wanted: number[]): Promise<Frame>;
  /** Ends a request that is taking too long, if it can. Only a restart may follow. */
  interrupt?(): void;
  /** Gives back what it holds. */
  close?(): void;
}

export function notStarted(milliseconds: number): string {
  return `With this value the program had not started after ${Math.round(milliseconds / 1000)} s.`;
}

/** How many samples a ring has been given after so many steps. */
export function samplesTaken(ring: Ring, step: number): number {
  return Math.floor(step / ring.every) + 1;
}
