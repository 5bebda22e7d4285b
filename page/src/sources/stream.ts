// Has the native process take the steps. Each open page has a run of its own there.

import type { Program } from "../manifest";
import { interrupt, post, refusalOf } from "../server";
import { FrameReader } from "./frames";
import type { Frame, Source } from "./source";

export function openStream(program: Program, revision: string, reason: string): Source {
  const run = crypto.randomUUID();
  const settings: Record<string, number[]> = {};
  const frames = new FrameReader(program);

  async function request(restart: boolean, steps: number): Promise<Frame> {
    const response = await post("/advance", { run, revision, restart, steps, settings });
    frames.open(await response.arrayBuffer());
    return frames.next();
  }

  return {
    kind: "stream",
    description: `Streamed from lusine view, which runs it on the CPU in ${program.precision} precision. ${reason}`,
    set(setting, values) {
      settings[setting.name] = values;
    },
    refusalOf,
    interrupt,
    restart: () => request(true, 0),
    advance: (steps) => request(false, steps),
  };
}
