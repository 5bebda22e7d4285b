// A program that runs on this device. Variables, columns and faults are named by their positions in the program, and
// values are held values, not SI.

import type { ColumnStorage, Outcome, RaisedFault } from "../gpu/engine";
import type { Numbers } from "./source";

export type { Numbers, Outcome, RaisedFault };

export interface Rows {
  column: number;
  first: number;
  count: number;
}

export interface Runner {
  /** Gives every variable and column its initial value, and forgets any fault. */
  reset(): Promise<void>;
  start(): Promise<Outcome>;
  step(most: number): Promise<Outcome>;
  measure(): Promise<Outcome>;
  /** Every variable, as the last finished call left it. */
  variables(): Float64Array;
  /** Takes effect before the next call. */
  set(variable: number, value: number): void;
  rows(column: number): number;
  /** All at once, since each wait may cost a frame. */
  read(wanted: Rows[]): Promise<Numbers[]>;
  /** Present if the columns are in the GPU's memory. */
  readonly storage?: (column: number) => ColumnStorage;
}
