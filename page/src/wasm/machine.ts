// Runs a module that the compiler made, as docs/wasm.md describes it. Values are held values, not SI.

import type { Numbers, Outcome, Rows } from "../sources/runner";
import { functions } from "./functions";

const faultAt = 0;
const faultValuesAt = 8;
const variablesAt = 64;
const slotBytes = 8;
const arrayOfKind = [Uint32Array, Int32Array, Uint32Array, Float32Array, Float64Array];

interface Exports {
  memory: WebAssembly.Memory;
  reset(): number;
  start(): number;
  step(most: number): number;
  measure(): number;
}

export class Machine {
  private readonly exports: Exports;
  private readonly stop: number;
  /** Each a view of one number. */
  private readonly slots: Numbers[];
  private readonly pointers: Uint32Array;
  private readonly columnKinds: Int32Array;
  /** By column. */
  readonly rows: Int32Array;

  constructor(module: WebAssembly.Module) {
    this.exports = new WebAssembly.Instance(module, { functions }).exports as unknown as Exports;
    const words = new Int32Array(WebAssembly.Module.customSections(module, "lusine")[0] ?? new ArrayBuffer(0));
    const [stop = -1, variables = 0, columns = 0] = words;
    const kinds = words.subarray(3);
    this.stop = stop;
    this.slots = Array.from(kinds.subarray(0, variables), (kind, id) =>
      this.view(kind, variablesAt + slotBytes * id, 1),
    );
    this.columnKinds = kinds.slice(variables, variables + columns);
    this.rows = kinds.slice(variables + columns);
    this.pointers = new Uint32Array(this.exports.memory.buffer, variablesAt + slotBytes * variables, columns);
    this.reset();
  }

  reset(): void {
    this.exports.reset();
  }

  /** `steps` counts only for the stage `step`. After a fault, nothing runs until a reset. */
  run(stage: "start" | "step" | "measure", steps = 0): Outcome {
    const { buffer } = this.exports.memory;
    const raised = new Int32Array(buffer, faultAt, 1);
    const result = raised[0] ? 0 : this.exports[stage](steps);
    return {
      steps: stage === "step" ? result : 0,
      stopped: Boolean(this.slots[this.stop]?.[0]),
      fault: raised[0] ? { fault: raised[0] - 1, values: [...new Float64Array(buffer, faultValuesAt, 3)] } : null,
    };
  }

  variables(): Float64Array {
    return Float64Array.from(this.slots, (slot) => slot[0] ?? NaN);
  }

  set(variable: number, value: number): void {
    this.slots[variable]?.fill(value);
  }

  /** A copy. */
  read({ column, first, count }: Rows): Numbers {
    const whole = this.view(this.columnKinds[column], this.pointers[column], this.rows[column]);
    return whole.slice(first, first + count);
  }

  private view(kind = -1, address = 0, count = 0): Numbers {
    const array = arrayOfKind[kind];
    if (!array) throw new Error("The module does not belong to this page's program.");
    return new array(this.exports.memory.buffer, address, count);
  }
}
