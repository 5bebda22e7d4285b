// Bringing bytes back from the GPU.

const nudgeMilliseconds = 1;

/**
 * A copy of the first bytes of a buffer, once the work that was submitted has filled it. Firefox looks for finished work
 * only every 100 ms, or when it is given more, so it is given empty submissions meanwhile.
 */
export async function readBack(device: GPUDevice, staging: GPUBuffer, size: number): Promise<ArrayBuffer> {
  const nudge = setInterval(() => device.queue.submit([]), nudgeMilliseconds);
  try {
    await staging.mapAsync(GPUMapMode.READ, 0, size);
  } catch (cause) {
    throw new Error("The GPU device was lost. Reload the page to start again.", { cause });
  } finally {
    clearInterval(nudge);
  }
  const bytes = staging.getMappedRange(0, size).slice(0);
  staging.unmap();
  return bytes;
}
