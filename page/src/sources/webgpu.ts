// Runs the compiler's plan on the reader's GPU.

import { type Engine, GpuEngine, type Plan } from "../gpu/engine";
import { arrayOf } from "../gpu/plan";
import { readBack } from "../gpu/read_back";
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
    const bytes = await readBack(device, staging, size);
    offset = 0;
    return wanted.map(
      ({ column, count }) => new arrayOf[engine.storage(column).type](bytes.slice(offset, (offset += 4 * count))),
    );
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
  };
}

function troubleWith(device: GPUDevice): Promise<string> {
  return new Promise((resolve) => {
    const advice = "Reload the page to start again.";
    void device.lost.then(({ message }) =>
      resolve(`The GPU device was lost, so the run has stopped. ${advice}\n${message}`),
    );
    device.addEventListener("uncapturederror", ({ error }) => resolve(`The GPU reported an error.\n${error.message}`));
  });
}

export async function openWebGpu(adapter: GPUAdapter, program: Program, plan: Plan): Promise<Source> {
  const { maxBufferSize, maxStorageBufferBindingSize } = adapter.limits;
  const device = await adapter.requestDevice({ requiredLimits: { maxBufferSize, maxStorageBufferBindingSize } });
  const open = (): Promise<Runner> => openRunner(device, plan);
  const description = "Computed as you read, on this device's GPU, in single precision.";
  return new LocalSource("webgpu", description, program, await open(), open, troubleWith(device));
}
