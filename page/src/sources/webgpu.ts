// Runs the compiler's plan on the reader's GPU.

import { type Engine, GpuEngine, type Plan } from "../gpu/engine";
import { arrayOf } from "../gpu/plan";
import type { Program } from "../manifest";
import { LocalSource } from "./local";
import type { Numbers, Rows, Runner } from "./runner";
import type { Source } from "./source";

function readerOf(device: GPUDevice, engine: Engine): Runner["read"] {
  let staging: GPUBuffer | undefined;
  return async (wanted: Rows[]): Promise<Numbers[]> => {
    const size = 4 * wanted.reduce((total, { count }) => total + count, 0);
    if (!staging || staging.size < size) {
      staging?.destroy();
      staging = device.createBuffer({ size, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
    }
    const encoder = device.createCommandEncoder();
    let offset = 0;
    for (const { column, first, count } of wanted) {
      const { buffer, firstWord } = engine.storage(column);
      encoder.copyBufferToBuffer(buffer, 4 * (firstWord + first), staging, offset, 4 * count);
      offset += 4 * count;
    }
    device.queue.submit([encoder.finish()]);
    await staging.mapAsync(GPUMapMode.READ, 0, size);
    const bytes = staging.getMappedRange(0, size);
    offset = 0;
    const parts = wanted.map(
      ({ column, count }) => new arrayOf[engine.storage(column).type](bytes.slice(offset, (offset += 4 * count))),
    );
    staging.unmap();
    return parts;
  };
}

async function openRunner(device: GPUDevice, plan: Plan): Promise<Runner> {
  const engine = await GpuEngine.create(device, plan);
  return {
    reset: () => engine.reset(),
    start: () => engine.start(),
    step: (most) => engine.step(most),
    measure: () => engine.measure(),
    variables: () => engine.variables(),
    set: (variable, value) => engine.set(variable, value),
    destroy: () => engine.destroy(),
    rows: (column) => engine.storage(column).rows,
    read: readerOf(device, engine),
    storage: (column) => engine.storage(column),
  };
}

export async function openWebGpu(device: GPUDevice, program: Program, plan: Plan): Promise<Source> {
  const open = (): Promise<Runner> => openRunner(device, plan);
  const description = "Computed as you read, on this device's GPU, in single precision.";
  return new LocalSource("webgpu", description, program, await open(), open);
}
