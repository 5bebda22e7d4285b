// Runs the program as WebAssembly, in a worker.

import type { Program } from "../manifest";
import type { Answer, Request } from "../wasm/worker";
import { inflate } from "./inflate";
import { LocalSource } from "./local";
import type { Numbers, Outcome, Rows, Runner } from "./runner";
import type { Source } from "./source";

/** build.mjs gives it. */
declare const WORKER_SCRIPT: string;

let workerAddress: string | undefined;

class WorkerRunner implements Runner {
  private worker: Worker | undefined;
  private readonly waiting: ((answer: Answer) => void)[] = [];
  private readonly settings: [number, number][] = [];
  /** What the worker last sent of each column. */
  private readonly sent = new Map<number, Numbers>();
  private latest: Answer = {};
  private lengths: ArrayLike<number> = [];

  constructor(private readonly modules: Pick<Request, "module" | "rigid">) {}

  async load(): Promise<this> {
    this.worker = new Worker(
      (workerAddress ??= URL.createObjectURL(new Blob([WORKER_SCRIPT], { type: "text/javascript" }))),
    );
    this.worker.onmessage = ({ data }: MessageEvent<Answer>) => this.waiting.shift()?.(data);
    this.worker.onerror = () => this.waiting.shift()?.({ error: "The browser would not run a worker." });
    this.lengths = (await this.ask(this.modules)).rows ?? [];
    return this;
  }

  async reset(): Promise<void> {
    this.settings.length = 0;
    if (!this.worker) await this.load();
    await this.ask({ reset: true });
  }

  start(): Promise<Outcome> {
    return this.run({ stage: "start" });
  }

  step(steps: number): Promise<Outcome> {
    return this.run({ stage: "step", steps });
  }

  measure(): Promise<Outcome> {
    return this.run({ stage: "measure" });
  }

  variables(): Float64Array {
    return this.latest.variables ?? new Float64Array();
  }

  set(variable: number, value: number): void {
    this.settings.push([variable, value]);
  }

  destroy(): void {
    this.worker?.terminate();
    this.worker = undefined;
  }

  interrupt(): void {
    this.destroy();
    for (const answer of this.waiting.splice(0)) answer({ error: "it was interrupted." });
  }

  rows(column: number): number {
    return this.lengths[column] ?? 0;
  }

  async read(read: Rows[]): Promise<Numbers[]> {
    const { columns = [] } = await this.ask({ read });
    return read.map(({ column }, at) => {
      const values = columns[at] ?? this.sent.get(column) ?? new Float64Array();
      this.sent.set(column, values);
      return values;
    });
  }

  private async run(request: Request): Promise<Outcome> {
    const { outcome } = await this.ask(request);
    if (!outcome) throw new Error("The worker did not run the program.");
    return outcome;
  }

  private async ask(request: Request): Promise<Answer> {
    if (!this.worker) throw new Error("WebAssembly could not run it: it was interrupted.");
    this.worker.postMessage({ ...request, settings: this.settings.splice(0) });
    const answer = await new Promise<Answer>((resolve) => this.waiting.push(resolve));
    if (answer.error !== undefined) throw new Error(`WebAssembly could not run it: ${answer.error}`);
    return (this.latest = answer);
  }
}

export async function openWasm(
  program: Program,
  packed: string,
  packedRigid: string | undefined,
  reason: string,
): Promise<Source> {
  const module = await inflate(packed);
  const rigid = packedRigid === undefined ? undefined : await inflate(packedRigid);
  const open = (): Promise<Runner> => new WorkerRunner({ module, rigid }).load();
  const description = `Computed as you read, on this device's processor, in ${program.precision} precision. ${reason}`;
  return new LocalSource("wasm", description, program, await open(), open);
}
