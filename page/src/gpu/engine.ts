// Runs a plan on WebGPU. Variables, columns and faults are named by their positions in the program, and values are held
// values, not SI. Calls may overlap: each waits for those before it. None blocks the page. A call is rejected, with a
// message for the reader, if the device is lost.

import { Device, type Prepared } from "./device";
import { Forecast } from "./forecast";
import {
  arrayOf,
  faultShift,
  faultWord,
  firstFaultValueWord,
  firstVariableWord,
  item,
  nodeWord,
  noNode,
  placeBufferMask,
  type Plan,
  planFormat,
  type ScalarType,
  scalarTypes,
  type Stage,
  stateBuffer,
} from "./plan";
import { requireSound } from "./probe";

export type { Plan, ScalarType };

export interface RaisedFault {
  readonly fault: number;
  readonly values: readonly number[];
  /** What native code said, which the compiler could not know. */
  readonly said?: { message: string; refusal: boolean };
}

export interface Outcome {
  /** Finished by this call without a fault. */
  readonly steps: number;
  readonly stopped: boolean;
  readonly fault: RaisedFault | null;
}

/** Row `r` is the 32-bit word `firstWord + r` of the buffer, which can be copied from. */
export interface ColumnStorage {
  readonly buffer: GPUBuffer;
  readonly firstWord: number;
  readonly rows: number;
  readonly type: ScalarType;
}

export type ColumnValues = Float32Array | Int32Array | Uint32Array;

export interface Engine {
  /** Gives every variable and column its initial value, as a new engine has, and forgets any fault. */
  reset(): Promise<void>;
  start(): Promise<Outcome>;
  step(most: number): Promise<Outcome>;
  measure(): Promise<Outcome>;
  /** Every variable, as the last finished call left it. */
  variables(): Float64Array;
  /** Takes effect before the next call. */
  set(variable: number, value: number): void;
  readColumn(column: number, first: number, count: number): Promise<ColumnValues>;
  /** Where the last finished call left the column. A step may move it: copy it before starting another. */
  storage(column: number): ColumnStorage;
  destroy(): void;
}

/** Well under the two seconds after which a desktop resets a busy card, and well over the wait for a slow frame. */
const roundMilliseconds = 250;
const mostRoundGrowth = 16;
const mostRoundSteps = 2 ** 24;

/** A stage whose shaders are compiled. */
interface Runnable {
  readonly forecast: Forecast;
  readonly nodes: readonly (readonly Prepared[])[];
}

async function prepare(device: Device, plan: Plan, stage: Stage): Promise<Runnable> {
  const nodes = stage.nodes.map((node) =>
    Promise.all(node.map((dispatch) => device.prepare(dispatch, item(plan.shaders, dispatch.shader)))),
  );
  return { forecast: new Forecast(stage, plan.remainingWord), nodes: await Promise.all(nodes) };
}

/** The twin of src/gpu/engine.cpp. */
export class GpuEngine implements Engine {
  /** Between batches this is the true copy, and the device's is not. */
  private readonly state: Uint32Array<ArrayBuffer>;
  private readonly views: Record<ScalarType, ColumnValues>;
  private pending: Promise<unknown> = Promise.resolve();
  private roundSteps = 1;

  /** Rejects, with a message for the reader, if the plan is too large for the device or the device is unsound. */
  static async create(gpu: GPUDevice, plan: Plan): Promise<Engine> {
    if (plan.format !== planFormat) throw new Error(`This page cannot run a plan of format ${plan.format}.`);
    await requireSound(gpu, plan.probe);
    const device = new Device(gpu);
    try {
      await device.addBuffers(plan.buffers);
      const [start, step, measure] = await Promise.all([
        prepare(device, plan, plan.start),
        prepare(device, plan, plan.step),
        prepare(device, plan, plan.measure),
      ]);
      return new GpuEngine(device, plan, { start, step, measure });
    } catch (error) {
      device.destroy();
      throw error;
    }
  }

  private constructor(
    private readonly device: Device,
    private readonly plan: Plan,
    private readonly stages: Record<"start" | "step" | "measure", Runnable>,
  ) {
    const words = (this.state = new Uint32Array(plan.state.length));
    const { buffer } = words;
    this.views = {
      boolean: words,
      integer: new Int32Array(buffer),
      unsigned_integer: words,
      real: new Float32Array(buffer),
    };
    this.fill();
  }

  reset(): Promise<void> {
    return this.inTurn(() => {
      this.device.clear();
      this.fill();
    });
  }

  start(): Promise<Outcome> {
    return this.runOnce(this.stages.start);
  }

  step(most: number): Promise<Outcome> {
    return this.inTurn(async () => {
      let steps = 0;
      while (steps + 1 <= most && !this.faulted && !this.stopped) {
        const wanted = Math.floor(Math.min(most - steps, this.roundSteps));
        const began = performance.now();
        this.state[this.plan.remainingWord] = wanted;
        await this.run(this.stages.step);
        steps += wanted - item(this.state, this.plan.remainingWord);
        const growth = Math.min(roundMilliseconds / (performance.now() - began), mostRoundGrowth);
        this.roundSteps = Math.min(Math.max(wanted * growth, 1), mostRoundSteps);
      }
      return this.outcome(steps);
    });
  }

  measure(): Promise<Outcome> {
    return this.runOnce(this.stages.measure);
  }

  variables(): Float64Array {
    return Float64Array.from(this.plan.variables, (type, at) => item(this.views[type], firstVariableWord + at));
  }

  set(variable: number, value: number): void {
    const type = item(this.plan.variables, variable);
    void this.inTurn(() => (this.views[type][firstVariableWord + variable] = value));
  }

  readColumn(column: number, first: number, count: number): Promise<ColumnValues> {
    return this.inTurn(async () => {
      const { type, rows } = item(this.plan.columns, column);
      if (first < 0 || first + count > rows) throw new RangeError(`Column ${column} has only ${rows} rows.`);
      const [buffer, offset] = this.place(column);
      return new arrayOf[type](await this.device.runAndRead([], buffer, offset + first, count));
    });
  }

  storage(column: number): ColumnStorage {
    const [buffer, firstWord] = this.place(column);
    return { ...item(this.plan.columns, column), buffer: item(this.device.buffers, buffer), firstWord };
  }

  destroy(): void {
    this.device.destroy();
  }

  private inTurn<T>(work: () => T | Promise<T>): Promise<T> {
    const result = this.pending.then(work);
    this.pending = result.catch(() => undefined);
    return result;
  }

  private fill(): void {
    this.state.set(this.plan.state);
    this.roundSteps = 1;
    for (const { buffer, offset, words } of this.plan.fills) this.device.write(buffer, offset, new Uint32Array(words));
  }

  private runOnce(stage: Runnable): Promise<Outcome> {
    return this.inTurn(async () => {
      if (!this.faulted) await this.run(stage);
      return this.outcome(0);
    });
  }

  private async run({ forecast, nodes }: Runnable): Promise<void> {
    // Readers of the engine never see the middle of a step.
    let state = this.state.slice();
    state[nodeWord] = 0;
    while (state[nodeWord] !== noNode) {
      const batch = forecast.path(state).flatMap((node) => item(nodes, node));
      this.device.write(stateBuffer, 0, state);
      state = new Uint32Array(await this.device.runAndRead(batch, stateBuffer, 0, state.length));
      forecast.learn(state);
    }
    this.state.set(state);
  }

  private get faulted(): boolean {
    return this.state[faultWord] !== 0;
  }

  private get stopped(): boolean {
    return this.state[this.plan.stopWord] !== 0;
  }

  private outcome(steps: number): Outcome {
    if (!this.faulted) return { steps, stopped: this.stopped, fault: null };
    const code = item(this.state, faultWord);
    const values = [0, 1, 2].map((at) =>
      item(this.views[item(scalarTypes, (code >>> (2 * at)) & 3)], firstFaultValueWord + at),
    );
    return { steps, stopped: this.stopped, fault: { fault: (code >>> faultShift) - 1, values } };
  }

  private place(column: number): [buffer: number, offset: number] {
    const place = item(this.state, this.plan.firstPlaceWord + column);
    return [place & placeBufferMask, place & ~placeBufferMask];
  }
}
