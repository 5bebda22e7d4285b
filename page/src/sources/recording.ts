// Plays the run that was recorded when the page was exported.

import type { Program, Recording } from "../manifest";
import { frameFormat, FrameReader } from "./frames";
import { inflate } from "./inflate";
import type { Frame, Source } from "./source";

export async function openRecording(program: Program, recording: Recording, reason: string): Promise<Source> {
  if (recording.format !== frameFormat)
    throw new Error(`This page cannot play recordings of format ${recording.format}.`);
  const buffer = await inflate(recording.data);
  const frames = new FrameReader(program);
  let position = 0;
  let frame: Frame;
  const coarse = recording.coarse ? " Large fields were recorded at a lower resolution." : "";
  return {
    kind: "recording",
    description: `Made in ${program.precision} precision. ${reason}${coarse}`,
    pace: recording,
    set: () => undefined,
    restart() {
      frames.open(buffer);
      position = 0;
      frame = frames.next();
      return Promise.resolve(frame);
    },
    advance(steps) {
      position += steps;
      while (frames.nextStep() <= position) frame = frames.next();
      return Promise.resolve(frame);
    },
  };
}
