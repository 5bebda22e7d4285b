// Choosing the best source that the browser and the page offer. docs/pages.md gives the rule, and why.

import { messageOf } from "../dom";
import type { Plan } from "../gpu/plan";
import type { Manifest, Program } from "../manifest";
import { keepsUp } from "./pace";
import { openRecording } from "./recording";
import type { Source } from "./source";
import { openStream } from "./stream";
import { openWasm } from "./wasm";
import { openWebGpu } from "./webgpu";

/** In the URL, "off" has the page leave WebGPU alone, and "on" has it use any that there is. */
export const gpuSwitch = "lusine.webgpu";

async function findAdapter(): Promise<GPUAdapter | null> {
  if (!("gpu" in navigator)) return null;
  return navigator.gpu.requestAdapter({ powerPreference: "high-performance" }).catch(() => null);
}

/** Older browsers have no `info`. */
function isSoftware({ info }: Partial<GPUAdapter>): boolean {
  return (
    Boolean(info?.isFallbackAdapter) || /swiftshader|llvmpipe|warp/i.test(`${info?.architecture} ${info?.description}`)
  );
}

function isSerial({ step }: Plan): boolean {
  return step.nodes.flat().every(({ workgroups }) => workgroups <= 1);
}

/** Why WebAssembly is the better choice, or nothing. */
async function whyNotGpu(
  program: Program,
  plan: Plan,
  adapter: GPUAdapter,
  wasm: () => Promise<Source>,
): Promise<string> {
  if (isSoftware(adapter)) return "This browser's WebGPU has no GPU behind it.";
  if (isSerial(plan)) return "It has too little to do at once for a GPU.";
  const tried = await wasm().catch(() => undefined);
  return tried && (await keepsUp(tried, program).finally(() => tried.close?.())) ? "That is fast enough for it." : "";
}

export async function chooseSource(manifest: Manifest, program: Program): Promise<Source> {
  const { plan, wasm, rigid, revision, recording } = manifest;
  const asked = new URLSearchParams(location.search).get(gpuSwitch);
  let reason =
    manifest.native ?? (asked === "off" ? "The address turns WebGPU off." : "This browser offers no WebGPU.");
  const adapter = plan && asked !== "off" ? await findAdapter() : null;
  if (plan && adapter) {
    reason =
      wasm && asked !== "on" ? await whyNotGpu(program, plan, adapter, () => openWasm(program, wasm, rigid, "")) : "";
    try {
      if (!reason) return await openWebGpu(adapter, program, plan);
    } catch (error) {
      reason = `WebGPU could not run it: ${messageOf(error)}`;
    }
  }
  if (revision !== undefined) return openStream(program, revision, reason);
  if (wasm) return openWasm(program, wasm, rigid, reason);
  if (recording) return openRecording(program, recording, reason);
  throw new Error(`${reason} The program shows too much to be recorded; run it with lusine view.`);
}
