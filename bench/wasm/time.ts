// Times one job in a process of its own, since JavaScript that has met two kinds of array is slower for both.
// With MODULE STEPS it gives the seconds of a step and the variables. With NAME SIZE PRECISION STEPS it does so for a
// twin, and gives its digest.

import { readFileSync } from "node:fs";
import { Machine } from "../../page/src/wasm/machine";
import { twins } from "./twins";

const rounds = 5;

/** The first rounds warm the compiler up. */
function secondsOf(step: (count: number) => void, steps: number): number {
  const times = Array.from({ length: rounds }, () => {
    const begin = performance.now();
    step(steps / rounds);
    return performance.now() - begin;
  });
  return (Math.min(...times) * rounds) / steps / 1000;
}

const words = process.argv.slice(2);
const steps = Number(words.at(-1));
if (words.length === 2) {
  const machine = new Machine(new WebAssembly.Module(readFileSync(words[0])));
  machine.run("start");
  const seconds = secondsOf((count) => machine.run("step", count), steps);
  if (machine.run("measure").fault) throw new Error("The program failed.");
  console.log(JSON.stringify({ seconds, values: [...machine.variables()] }));
} else {
  const run = twins[words[0] as keyof typeof twins](
    Number(words[1]),
    words[2] === "single" ? Float32Array : Float64Array,
  );
  const seconds = secondsOf((count) => run.step(count), steps);
  console.log(JSON.stringify({ seconds, values: [run.digest()] }));
}
