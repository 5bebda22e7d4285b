// The worker in which a module runs, so that a long step never holds up the page. It answers each request in turn.

import type { Numbers, Outcome, Rows } from "../sources/runner";
import { Machine } from "./machine";

/** Its parts are done in this order. */
export interface Request {
  module?: ArrayBuffer;
  /** Comes with a module that has rigid bodies. */
  rigid?: ArrayBuffer;
  reset?: boolean;
  settings?: [variable: number, value: number][];
  stage?: "start" | "step" | "measure";
  steps?: number;
  read?: Rows[];
}

export interface Answer {
  /** Of every column, if the request had the module. */
  rows?: Int32Array;
  outcome?: Outcome;
  variables?: Float64Array;
  /** One that is as it was last sent, such as a mesh, is left out. */
  columns?: (Numbers | undefined)[];
  error?: string;
}

let machine: Machine | undefined;
const sent = new Map<number, Numbers>();

function ifChanged(column: number, values: Numbers): Numbers | undefined {
  const last = sent.get(column);
  let row = 0;
  while (last && row < values.length && values[row] === last[row]) row++;
  if (row === values.length && row === last?.length) return undefined;
  const copy = values.slice();
  sent.set(column, copy);
  return copy;
}

function answer({ module, rigid, reset, settings = [], stage, steps, read = [] }: Request): Answer {
  if (module) machine = new Machine(new WebAssembly.Module(module), rigid && new WebAssembly.Module(rigid));
  const running = machine;
  if (!running) throw new Error("No program has been loaded.");
  if (reset) running.reset();
  for (const [variable, value] of settings) running.set(variable, value);
  const outcome = stage && running.run(stage, steps);
  const columns = read.map((rows) => ifChanged(rows.column, running.read(rows)));
  return { rows: module && running.rows, outcome, variables: running.variables(), columns };
}

addEventListener("message", ({ data }: MessageEvent<Request>) => {
  try {
    postMessage(answer(data));
  } catch (error) {
    postMessage({ error: error instanceof Error ? error.message : String(error) });
  }
});
