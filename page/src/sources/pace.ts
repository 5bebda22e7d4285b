// How fast a program is to play, and whether a source can go that fast.

import type { Program } from "../manifest";
import { numberOf } from "../values";
import type { Frame, Source } from "./source";

// A source is tried on so much playing time, and must have taken it, starting included, by the deadline.
const triedSeconds = 0.1;
const deadlineMilliseconds = 400;
// Of real time. The rest is for drawing, and for a run that grows heavier.
const mostLoad = 0.5;

/** Steps a second, at normal speed. */
export function rateOf({ playback }: Program, frame: Frame): number {
  const rate = numberOf(playback.rate, frame) ?? 1 / Math.abs(numberOf(playback.step, frame) ?? 0);
  return rate > 0 && Number.isFinite(rate) ? rate : playback.otherwise;
}

/** It leaves the source part of the way through a run, and perhaps still busy. */
export function keepsUp(source: Source, program: Program): Promise<boolean> {
  const measure = async (): Promise<boolean> => {
    const rate = rateOf(program, await source.restart([]));
    const steps = Math.ceil(rate * triedSeconds);
    // A browser optimises code only once it has run.
    await source.advance(steps, []);
    const begun = performance.now();
    await source.advance(steps, []);
    return (performance.now() - begun) / 1000 <= (mostLoad * steps) / rate;
  };
  const late = new Promise<boolean>((resolve) => setTimeout(resolve, deadlineMilliseconds, false));
  return Promise.race([measure().catch(() => false), late]);
}
