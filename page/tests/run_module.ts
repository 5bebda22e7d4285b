// For tests/backends: runs MODULE for STEPS as a page would, and writes to OUT, as doubles, the steps that were taken,
// the fault or -1, its three values, the variables, and every column.

import { readFileSync, writeFileSync } from "node:fs";
import { Machine } from "../src/wasm/machine";

const [module = "", steps = "", out = ""] = process.argv.slice(2);
const machine = new Machine(new WebAssembly.Module(readFileSync(module)));
machine.run("start");
const taken = machine.run("step", Number(steps)).steps;
const { fault } = machine.run("measure");
const parts = [
  [taken, fault?.fault ?? -1, ...(fault?.values ?? [0, 0, 0])],
  machine.variables(),
  ...Array.from(machine.rows, (count, column) => machine.read({ column, first: 0, count })),
];
writeFileSync(out, Buffer.concat(parts.map((part) => Buffer.from(new Float64Array(part).buffer))));
