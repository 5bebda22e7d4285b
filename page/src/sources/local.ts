// Runs the program on the reader's own device, and reads back only what the widgets ask for.

import type { Program, Ring, Setting } from "../manifest";
import { showValue } from "../show";
import { columnsOf } from "../values";
import type { Outcome, RaisedFault, Rows, Runner } from "./runner";
import { type Frame, notStarted, type Numbers, samplesTaken, type Source, type Values } from "./source";

/** The rows of a ring that hold samples [from, to). */
function ringRows(ring: Ring, from: number, to: number): Rows[] {
  const wraps = (from % ring.capacity) + to - from > ring.capacity;
  const rows = wraps ? { first: 0, count: ring.capacity } : { first: from % ring.capacity, count: to - from };
  return columnsOf(...Object.values(ring.fields)).map((column) => ({ column, ...rows }));
}

function write(runner: Runner, values: Values): void {
  for (const [{ variables, format }, numbers] of values) {
    variables.forEach((id, at) => runner.set(id, (numbers[at] ?? 0) / format.scale));
  }
}

export class LocalSource implements Source {
  private readonly settings = new Map<Setting, number[]>();
  private readonly columns = new Map<number, Numbers>();
  /** The variable that counts the rows of each column that grows. */
  private readonly growing = new Map<number, number>();
  private readonly delivered = new Map<Ring, number>();
  /** A second runner, in which settings are tried. It gives nothing if the device has no room for it. */
  private trial: Promise<Runner | undefined> | undefined;
  /** They share that runner, so each waits for the last. */
  private trials = Promise.resolve("");
  private step = 0;
  readonly interrupt: (() => void) | undefined;

  constructor(
    readonly kind: Source["kind"],
    readonly description: string,
    private readonly program: Program,
    private readonly runner: Runner,
    private readonly another: () => Promise<Runner>,
    readonly trouble?: Promise<string>,
  ) {
    this.interrupt = runner.interrupt?.bind(runner);
    for (const property of program.widgets.flatMap(({ properties }) => Object.values(properties))) {
      if (property?.type !== "column" || !property.grows) continue;
      for (const column of property.columns) this.growing.set(column, property.count);
    }
  }

  set(setting: Setting, values: number[]): void {
    this.settings.set(setting, values);
  }

  refusalOf(values: Values, patience: number): Promise<string> {
    if (!this.program.faults.some(({ refusal }) => refusal)) return Promise.resolve("");
    const refusal = this.trials.then(() => this.tryOut(values, patience));
    this.trials = refusal.catch(() => "");
    return refusal;
  }

  async restart(wanted: number[]): Promise<Frame> {
    await this.runner.reset();
    this.step = 0;
    this.delivered.clear();
    write(this.runner, this.settings);
    return this.look(await this.runner.start(), wanted);
  }

  async advance(steps: number, wanted: number[]): Promise<Frame> {
    write(this.runner, this.settings);
    const outcome = await this.runner.step(steps);
    this.step += outcome.steps;
    return this.look(outcome, wanted);
  }

  close(): void {
    this.runner.destroy();
  }

  private async tryOut(values: Values, patience: number): Promise<string> {
    const trial = await (this.trial ??= this.another().catch(() => undefined));
    if (!trial) return "";
    const start = async (): Promise<string> => {
      await trial.reset();
      write(trial, values);
      const fault = (await trial.start()).fault ?? (await trial.measure()).fault;
      return fault ? this.explain(fault).message : "";
    };
    const late = new Promise<undefined>((resolve) => setTimeout(resolve, patience));
    const refusal = await Promise.race([start(), late]);
    if (refusal !== undefined) return refusal;
    trial.destroy();
    this.trial = undefined;
    return notStarted(patience);
  }

  private async look(outcome: Outcome, wanted: number[]): Promise<Frame> {
    const fault = outcome.fault ?? (await this.runner.measure()).fault;
    const rows = [...new Set(wanted)].map((column) => ({ column, first: 0, count: this.rowsOf(column) }));
    await this.readBack([...rows, ...this.newSamples()].filter(({ count }) => count > 0));
    return {
      step: this.step,
      state: outcome.stopped || !this.program.takesSteps ? "stopped" : "running",
      message: "",
      ...(fault && this.explain(fault)),
      variables: this.runner.variables(),
      columns: this.columns,
    };
  }

  /** A table that grows has room for far more rows than it uses, so only those are kept. */
  private rowsOf(column: number): number {
    const count = this.growing.get(column);
    return count === undefined ? this.runner.rows(column) : (this.runner.variables()[count] ?? 0);
  }

  private newSamples(): Rows[] {
    return this.program.widgets.flatMap(({ ring }) => {
      if (!ring) return [];
      const from = this.delivered.get(ring) ?? 0;
      const to = samplesTaken(ring, this.step);
      this.delivered.set(ring, to);
      return ringRows(ring, from, to);
    });
  }

  private async readBack(wanted: Rows[]): Promise<void> {
    const parts = wanted.length > 0 ? await this.runner.read(wanted) : [];
    wanted.forEach(({ column, first, count }, at) => {
      const part = parts[at] ?? new Float64Array(count);
      const rows = this.rowsOf(column);
      const whole = count === rows ? part : (this.columns.get(column) ?? new Float64Array(rows));
      if (whole !== part) whole.set(part, first);
      this.columns.set(column, whole);
    });
  }

  private explain(raised: RaisedFault): Pick<Frame, "state" | "message"> {
    const fault = this.program.faults[raised.fault];
    if (!fault) throw new Error("The code does not belong to this page's program.");
    const values = fault.values.map((format, at) =>
      showValue(format, [(raised.values[at] ?? NaN) * format.scale], this.program.texts),
    );
    const { message, refusal } = raised.said ?? {
      message: fault.message.replaceAll("{}", () => values.shift() ?? ""),
      refusal: fault.refusal,
    };
    return { state: refusal ? "refused" : "failed", message: `${fault.place}error: ${message}` };
  }
}
