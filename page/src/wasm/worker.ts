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
  columns?: Numbers[];
  error?: string;
}

let machine: Machine | undefined;

function answer({ module, rigid, reset, settings = [], stage, steps, read = [] }: Request): Answer {
  if (module) machine = new Machine(new WebAssembly.Module(module), rigid && new WebAssembly.Module(rigid));
  const running = machine;
  if (!running) throw new Error("No program has been loaded.");
  if (reset) running.reset();
  for (const [variable, value] of settings) running.set(variable, value);
  const outcome = stage && running.run(stage, steps);
  const columns = read.map((rows) => running.read(rows));
  return { rows: module && running.rows, outcome, variables: running.variables(), columns };
}

addEventListener("message", ({ data }: MessageEvent<Request>) => {
  try {
    const reply = answer(data);
    postMessage(reply, { transfer: reply.columns?.map(({ buffer }) => buffer) });
  } catch (error) {
    postMessage({ error: error instanceof Error ? error.message : String(error) });
  }
});
