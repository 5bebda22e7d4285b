// Plays the run that was recorded when the page was exported.

import type { Program, Recording } from "../manifest";
import { frameFormat, FrameReader } from "./frames";
import type { Frame, Source } from "./source";

async function inflate(base64: string): Promise<ArrayBuffer> {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).arrayBuffer();
}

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
