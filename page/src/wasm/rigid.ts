// An instance of the rigid bodies that Emscripten compiled. browser/entries.cpp is its other side.

import type { RaisedFault } from "../sources/runner";

const refused = 2;

interface Exports {
  memory: WebAssembly.Memory;
  _initialize(): void;
  prepare(end: number, packedBytes: number): number;
  load(): void;
  call(native: number): number;
  publish(): void;
  message(): number;
}

/** It imports what reads files and checkpoints, and a page asks for neither. */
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
  constructor(module: WebAssembly.Module, packed: ArrayBuffer, end: number) {
    this.exports = new WebAssembly.Instance(module, importsOf(module)).exports as unknown as Exports;
    this.exports._initialize();
    const address = this.exports.prepare(end, packed.byteLength);
    if (address === 0) throw new Error("There is not enough memory for the rigid bodies.");
    new Uint8Array(this.exports.memory.buffer).set(new Uint8Array(packed), address);
    this.exports.load();
    this.imports = { memory: this.exports.memory, call: (native: number) => this.call(native) };
  }

  /** A stage has ended, and its tables are to be read. */
  publish(): void {
    this.exports.publish();
  }

  private call(native: number): number {
    const ending = this.exports.call(native);
    if (ending === 0) return 0;
    const rest = new Uint8Array(this.exports.memory.buffer, this.exports.message());
    this.said = { message: new TextDecoder().decode(rest.subarray(0, rest.indexOf(0))), refusal: ending === refused };
    return ending;
  }
}
