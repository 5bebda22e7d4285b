// Choosing the best source that the browser and the page offer.

import { messageOf } from "../dom";
import type { Manifest, Program } from "../manifest";
import { openRecording } from "./recording";
import type { Source } from "./source";
import { openStream } from "./stream";
import { openWasm } from "./wasm";
import { openWebGpu } from "./webgpu";

/** With this in the URL, the page leaves WebGPU alone. */
export const withoutGpu = { key: "lusine.webgpu", value: "off" };

function gpuDeclined(): boolean {
  return new URLSearchParams(location.search).get(withoutGpu.key) === withoutGpu.value;
}

export async function openDevice(): Promise<GPUDevice | undefined> {
  if (gpuDeclined() || !("gpu" in navigator)) return undefined;
  try {
    const adapter = await navigator.gpu.requestAdapter({ powerPreference: "high-performance" });
    if (!adapter) return undefined;
    const { maxBufferSize, maxStorageBufferBindingSize } = adapter.limits;
    return await adapter.requestDevice({ requiredLimits: { maxBufferSize, maxStorageBufferBindingSize } });
  } catch {
    return undefined;
  }
}

export async function chooseSource(manifest: Manifest, program: Program, device?: GPUDevice): Promise<Source> {
  let reason = manifest.native ?? (gpuDeclined() ? "The address turns WebGPU off." : "This browser offers no WebGPU.");
  if (device && manifest.plan) {
    try {
      return await openWebGpu(device, program, manifest.plan);
    } catch (error) {
      reason = `WebGPU could not run it: ${messageOf(error)}`;
    }
  }
  if (manifest.revision !== undefined) return openStream(program, manifest.revision, reason);
  if (manifest.wasm) return openWasm(program, manifest.wasm, manifest.rigid, reason);
  if (manifest.recording) return openRecording(program, manifest.recording, reason);
  throw new Error(`${reason} The program shows too much to be recorded; run it with lusine view.`);
}
