// The little that the engine asks of WebGPU: numbered buffers of words, and dispatches over them.

import { type Dispatch, item, launchBuffer, wordBytes } from "./plan";
import { readBack } from "./read_back";

export interface Prepared {
  readonly dispatch: Dispatch;
  readonly pipeline: GPUComputePipeline;
  readonly bindings: GPUBindGroup;
}

export class Device {
  readonly buffers: GPUBuffer[] = [];
  private readonly argumentBuffers: GPUBuffer[] = [];
  private readonly layouts = new Map<number, GPUBindGroupLayout>();
  private readonly pipelines = new Map<number, Promise<GPUComputePipeline>>();
  private staging: GPUBuffer | undefined;

  constructor(private readonly device: GPUDevice) {}

  /** They start as zeros. */
  async addBuffers(sizes: readonly number[]): Promise<void> {
    const most = Math.min(this.device.limits.maxStorageBufferBindingSize, this.device.limits.maxBufferSize);
    const tooLarge = "The program's collections are too large for this GPU.";
    if (sizes.some((words) => words * wordBytes > most)) throw new Error(tooLarge);
    this.device.pushErrorScope("out-of-memory");
    for (const words of sizes) {
      const indirect = this.buffers.length === launchBuffer ? GPUBufferUsage.INDIRECT : 0;
      this.buffers.push(this.makeBuffer(words, GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | indirect));
    }
    if (await this.device.popErrorScope()) throw new Error(tooLarge);
  }

  clear(): void {
    const encoder = this.device.createCommandEncoder();
    for (const buffer of this.buffers) encoder.clearBuffer(buffer);
    this.device.queue.submit([encoder.finish()]);
  }

  write(buffer: number, offset: number, words: Uint32Array<ArrayBuffer>): void {
    this.device.queue.writeBuffer(item(this.buffers, buffer), offset * wordBytes, words);
  }

  /** Compiles the shader unless one with its number is compiled, and binds it. */
  async prepare(dispatch: Dispatch, code: string): Promise<Prepared> {
    const layout = this.layoutFor(dispatch.buffers.length);
    const pipeline = this.pipelines.get(dispatch.shader) ?? this.compile(code, layout);
    this.pipelines.set(dispatch.shader, pipeline);
    const uniform = this.makeBuffer(dispatch.arguments.length, GPUBufferUsage.UNIFORM);
    this.argumentBuffers.push(uniform);
    this.device.queue.writeBuffer(uniform, 0, new Uint32Array(dispatch.arguments));
    const bound = [uniform, ...dispatch.buffers.map((buffer) => item(this.buffers, buffer))];
    const entries = bound.map((buffer, binding) => ({ binding, resource: { buffer } }));
    return { dispatch, bindings: this.device.createBindGroup({ layout, entries }), pipeline: await pipeline };
  }

  /** Runs the dispatches and then reads some words, in one submission. Calls must not overlap. */
  async runAndRead(batch: readonly Prepared[], buffer: number, offset: number, count: number): Promise<ArrayBuffer> {
    const size = count * wordBytes;
    if (!this.staging || this.staging.size < size) {
      this.staging?.destroy();
      this.staging = this.makeBuffer(count, GPUBufferUsage.MAP_READ);
    }
    const { staging } = this;
    // A refused submission would leave the last batch's words to be read as if they were new.
    this.device.pushErrorScope("validation");
    const encoder = this.device.createCommandEncoder();
    this.encode(batch, encoder.beginComputePass());
    encoder.copyBufferToBuffer(item(this.buffers, buffer), offset * wordBytes, staging, 0, size);
    this.device.queue.submit([encoder.finish()]);
    const [refusal, bytes] = await Promise.all([this.device.popErrorScope(), readBack(this.device, staging, size)]);
    if (refusal) throw new Error(`The GPU refused a command: ${refusal.message}`);
    return bytes;
  }

  destroy(): void {
    for (const buffer of [...this.buffers, ...this.argumentBuffers]) buffer.destroy();
    this.staging?.destroy();
  }

  private encode(batch: readonly Prepared[], pass: GPUComputePassEncoder): void {
    for (const { dispatch, pipeline, bindings } of batch) {
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, bindings);
      if (dispatch.launch === null) pass.dispatchWorkgroups(dispatch.workgroups);
      else pass.dispatchWorkgroupsIndirect(item(this.buffers, launchBuffer), dispatch.launch * wordBytes);
    }
    pass.end();
  }

  private makeBuffer(words: number, usage: GPUBufferUsageFlags): GPUBuffer {
    return this.device.createBuffer({ size: words * wordBytes, usage: usage | GPUBufferUsage.COPY_DST });
  }

  private layoutFor(storageBuffers: number): GPUBindGroupLayout {
    const entries = Array.from({ length: storageBuffers + 1 }, (_, binding): GPUBindGroupLayoutEntry => {
      return { binding, visibility: GPUShaderStage.COMPUTE, buffer: { type: binding === 0 ? "uniform" : "storage" } };
    });
    const layout = this.layouts.get(storageBuffers) ?? this.device.createBindGroupLayout({ entries });
    this.layouts.set(storageBuffers, layout);
    return layout;
  }

  private compile(code: string, bindings: GPUBindGroupLayout): Promise<GPUComputePipeline> {
    return this.device.createComputePipelineAsync({
      layout: this.device.createPipelineLayout({ bindGroupLayouts: [bindings] }),
      compute: { module: this.device.createShaderModule({ code }), entryPoint: "main" },
    });
  }
}
