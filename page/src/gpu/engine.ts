// Runs a plan on WebGPU. Variables, columns and faults are named by their positions in the program, and values are held
// values, not SI. Calls may overlap: each waits for those before it. None blocks the page. A call is rejected, with a
// message for the reader, if the device is lost.

import type { Plan, ScalarType } from "./plan";

export type { Plan, ScalarType };

export interface RaisedFault {
  readonly fault: number;
  readonly values: readonly number[];
}

export interface Outcome {
  /** Finished by this call without a fault. */
  readonly steps: number;
  readonly stopped: boolean;
  readonly fault: RaisedFault | null;
}

/** Row `r` is the 32-bit word `firstWord + r` of the buffer, which can be bound whole as storage, or copied from. */
export interface ColumnStorage {
  readonly buffer: GPUBuffer;
  readonly firstWord: number;
  readonly rows: number;
  readonly type: ScalarType;
}

export type ColumnValues = Float32Array | Int32Array | Uint32Array;

export interface Engine {
  /** Gives every variable and column its initial value, as a new engine has, and forgets any fault. */
  reset(): Promise<void>;
  start(): Promise<Outcome>;
  step(most: number): Promise<Outcome>;
  measure(): Promise<Outcome>;
  /** Every variable, as the last finished call left it. */
  variables(): Float64Array;
  /** Takes effect before the next call. */
  set(variable: number, value: number): void;
  readColumn(column: number, first: number, count: number): Promise<ColumnValues>;
  /** Where the last finished call left the column. A step may move it: draw or copy it before starting another. */
  storage(column: number): ColumnStorage;
  destroy(): void;
}

export const GpuEngine = {
  /** Rejects, with a message for the reader, if the plan is too large for the device or the device is unsound. */
  create(device: GPUDevice, plan: Plan): Promise<Engine> {
    return Promise.reject(new Error(`${device.label} cannot run plans of format ${String(plan.format)} yet`));
  },
};
