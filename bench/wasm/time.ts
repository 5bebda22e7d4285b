// Times one job in a process of its own, since JavaScript that has met two kinds of array is slower for both.
// With MODULE STEPS, or MODULE RIGID STEPS, it gives the seconds of a step and the variables. With NAME SIZE PRECISION STEPS it does so for a
// twin, and gives its digest.

import { readFileSync } from "node:fs";
import { Machine } from "../../page/src/wasm/machine";
import { twins } from "./twins";

const rounds = 5;

/** Of a step: in the best round, since the first warm the compiler up, and in the mean. */
function secondsOf(step: (count: number) => void, steps: number): { best: number; mean: number } {
  const times = Array.from({ length: rounds }, () => {
    const begin = performance.now();
    step(steps / rounds);
    return performance.now() - begin;
  });
  return { best: (Math.min(...times) * rounds) / steps / 1000, mean: times.reduce((a, b) => a + b) / steps / 1000 };
}

const words = process.argv.slice(2);
const steps = Number(words.at(-1));
if (words.length <= 3) {
  const [module, rigid] = words.slice(0, -1).map((path) => new WebAssembly.Module(readFileSync(path)));
  const machine = new Machine(module, rigid);
  machine.run("start");
  const seconds = secondsOf((count) => machine.run("step", count), steps);
  if (machine.run("measure").fault) throw new Error("The program failed.");
  console.log(JSON.stringify({ ...seconds, values: [...machine.variables()] }));
} else {
  const run = twins[words[0] as keyof typeof twins](
    Number(words[1]),
    words[2] === "single" ? Float32Array : Float64Array,
  );
  const seconds = secondsOf((count) => run.step(count), steps);
  console.log(JSON.stringify({ ...seconds, values: [run.digest()] }));
}
