// An instance of the rigid bodies that Emscripten compiled. browser/entries.cpp is its other side.

import type { RaisedFault } from "../sources/runner";

const refused = 2;

interface Exports {
  memory: WebAssembly.Memory;
  _initialize(): void;
  prepare(end: number): number;
  room(bytes: number): number;
  add_mesh(): void;
  load(): void;
  call(native: number): number;
  publish(): void;
  message(): number;
}

/** It imports what reads checkpoints, which a page never asks for. */
function importsOf(module: WebAssembly.Module): WebAssembly.Imports {
  const imports: Record<string, WebAssembly.ModuleImports> = {};
  for (const { module: from, name } of WebAssembly.Module.imports(module)) {
    (imports[from] ??= {})[name] = (): void => {
      if (name !== "emscripten_notify_memory_growth") throw new Error(`A page cannot call ${name}.`);
    };
  }
  return imports;
}

export class Rigid {
  /** Of the call that ended badly, if one has. */
  said: RaisedFault["said"];
  /** For the program's module. */
  readonly imports: WebAssembly.ModuleImports;
  private readonly exports: Exports;

  /** `end` is that of the program's state. */
  constructor(module: WebAssembly.Module, program: WebAssembly.Module, end: number) {
    this.exports = new WebAssembly.Instance(module, importsOf(module)).exports as unknown as Exports;
    this.exports._initialize();
    if (!this.exports.prepare(end)) throw new Error("There is not enough memory for the rigid bodies.");
    this.hand(program, "mesh", "add_mesh");
    this.hand(program, "program", "load");
    this.imports = { memory: this.exports.memory, call: (native: number) => this.call(native) };
  }

  /** A stage has ended, and its tables are to be read. */
  publish(): void {
    this.exports.publish();
  }

  private hand(program: WebAssembly.Module, section: string, taker: "add_mesh" | "load"): void {
    for (const bytes of WebAssembly.Module.customSections(program, section)) {
      const address = this.exports.room(bytes.byteLength);
      new Uint8Array(this.exports.memory.buffer).set(new Uint8Array(bytes), address);
      this.exports[taker]();
    }
  }

  private call(native: number): number {
    const ending = this.exports.call(native);
    if (ending === 0) return 0;
    const rest = new Uint8Array(this.exports.memory.buffer, this.exports.message());
    this.said = { message: new TextDecoder().decode(rest.subarray(0, rest.indexOf(0))), refusal: ending === refused };
    return ending;
  }
}
