// A program that runs on this device. Variables, columns and faults are named by their positions in the program, and
// values are held values, not SI.

import type { Engine, Outcome, RaisedFault } from "../gpu/engine";
import type { Numbers } from "./source";

export type { Numbers, Outcome, RaisedFault };

export interface Rows {
  column: number;
  first: number;
  count: number;
}

export interface Runner extends Pick<Engine, "reset" | "start" | "step" | "measure" | "variables" | "set" | "destroy"> {
  rows(column: number): number;
  /** Rejects the calls in hand. A reset must follow. */
  interrupt?(): void;
  /** All at once, since each wait may cost a frame. */
  read(wanted: Rows[]): Promise<Numbers[]>;
}
