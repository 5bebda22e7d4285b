// Runs a module that the compiler made, as docs/wasm.md describes it. Values are held values, not SI.

import type { Numbers, Outcome, Rows } from "../sources/runner";
import { functions } from "./functions";
import { Rigid } from "./rigid";

const faultValuesAt = 8;
const variablesAt = 64;
const slotBytes = 8;
const kinds = { integer: 1, unsigned: 2, double: 4 };
const arrayOfKind = [Uint32Array, Int32Array, Uint32Array, Float32Array, Float64Array];

interface Exports {
  memory: WebAssembly.Memory;
  reset(): number;
  start(): number;
  step(most: number): number;
  measure(): number;
}

function section(module: WebAssembly.Module, name: string): ArrayBuffer {
  return WebAssembly.Module.customSections(module, name)[0] ?? new ArrayBuffer(0);
}

export class Machine {
  /** By column. */
  readonly rows: Int32Array;
  private readonly variableKinds: Int32Array;
  private readonly columnKinds: Int32Array;
  private readonly base: number;
  private readonly end: number;
  private readonly stop: number;
  private exports: Exports;
  private rigid: Rigid | undefined;
  private used = false;

  constructor(
    private readonly module: WebAssembly.Module,
    private readonly rigidModule?: WebAssembly.Module,
  ) {
    const words = new Int32Array(section(module, "lusine"));
    const [base = 0, end = 0, stop = -1, variables = 0, columns = 0] = words;
    const lists = words.subarray(5);
    [this.base, this.end, this.stop] = [base, end, stop];
    this.variableKinds = lists.slice(0, variables);
    this.columnKinds = lists.slice(variables, variables + columns);
    this.rows = lists.slice(variables + columns);
    this.exports = this.instantiate();
    this.exports.reset();
  }

  reset(): void {
    if (this.rigid && this.used) this.exports = this.instantiate();
    this.used = false;
    this.exports.reset();
  }

  /** `steps` counts only for the stage `step`. After a fault, nothing runs until a reset. */
  run(stage: "start" | "step" | "measure", steps = 0): Outcome {
    const raised = (): number => this.view(kinds.integer, this.base, 1)[0] ?? 0;
    const result = raised() ? 0 : this.exports[stage](steps);
    this.used = true;
    this.rigid?.publish();
    const values = [...this.view(kinds.double, this.base + faultValuesAt, 3)];
    return {
      steps: stage === "step" ? result : 0,
      stopped: this.stop >= 0 && this.slot(this.stop)[0] !== 0,
      fault: raised() ? { fault: raised() - 1, values, said: this.rigid?.said } : null,
    };
  }

  variables(): Float64Array {
    return Float64Array.from(this.variableKinds, (_, variable) => this.slot(variable)[0] ?? NaN);
  }

  set(variable: number, value: number): void {
    this.slot(variable).fill(value);
  }

  /** It is good until the machine next runs. */
  read({ column, first, count }: Rows): Numbers {
    const pointers = this.base + variablesAt + slotBytes * this.variableKinds.length;
    const address = this.view(kinds.unsigned, pointers, this.rows.length)[column];
    return this.view(this.columnKinds[column], address, first + count).subarray(first);
  }

  private instantiate(): Exports {
    this.rigid = this.rigidModule && new Rigid(this.rigidModule, this.module, this.end);
    const instance = new WebAssembly.Instance(this.module, { functions, native: this.rigid?.imports ?? {} });
    return instance.exports as unknown as Exports;
  }

  private slot(variable: number): Numbers {
    return this.view(this.variableKinds[variable], this.base + variablesAt + slotBytes * variable, 1);
  }

  /** It is good only until the memory next grows. */
  private view(kind = -1, address = 0, count = 0): Numbers {
    const array = arrayOfKind[kind];
    if (!array) throw new Error("The module does not belong to this page's program.");
    return new array(this.exports.memory.buffer, address, count);
  }
}
