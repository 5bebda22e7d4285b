// An axis: its range, its ticks and their labels.

import { nice, range, ticks } from "d3-array";

import { raised, showNumber } from "../show";

// Narrower ranges than this share of their size are rounding, and have no distinct labels.
const narrowest = 1e-13;

/** The ends of an axis: values, or on a logarithmic axis their logarithms. */
export type Span = [number, number];

export interface Tick {
  share: number;
  label: string;
}

function isFlat([low, high]: Span): boolean {
  return high - low <= narrowest * Math.max(Math.abs(low), Math.abs(high));
}

export class Axis {
  private low = Infinity;
  private high = -Infinity;

  constructor(readonly log: boolean) {}

  include(value: number): void {
    const placed = this.place(value);
    if (!Number.isFinite(placed)) return;
    if (placed < this.low) this.low = placed;
    if (placed > this.high) this.high = placed;
  }

  /** Adds this share of the range at each end. */
  widen(share: number): void {
    if (this.low < this.high) [this.low, this.high] = this.between(-share, 1 + share);
  }

  /** Fixes the range once all values are included. With `rounded`, its ends are ticks. */
  settle(rounded: boolean): void {
    if (this.low > this.high) [this.low, this.high] = [0, 1];
    if (isFlat([this.low, this.high])) {
      const margin = this.log ? 0.5 : Math.abs(this.high) / 10 || 1;
      [this.low, this.high] = [this.low - margin, this.high + margin];
    }
    if (!rounded) return;
    // A value that passes a tick by less than a pixel does not call for another.
    const slack = (this.high - this.low) / 1000;
    if (this.log) [this.low, this.high] = [Math.floor(this.low), Math.ceil(this.high)];
    else [this.low, this.high] = nice(this.low + slack, this.high - slack, 5);
  }

  /** Shows this in place of the range that fits. */
  zoomTo(span: Span | undefined): void {
    if (span) [this.low, this.high] = span;
  }

  /** 0 at the low end and 1 at the high. Not finite for a value that has no place. */
  share(value: number): number {
    return (this.place(value) - this.low) / (this.high - this.low);
  }

  /** The span between two shares, or the present one if that would be too narrow to label. */
  between(from: number, to: number): Span {
    const span: Span = [this.low + from * (this.high - this.low), this.low + to * (this.high - this.low)];
    return isFlat(span) ? [this.low, this.high] : span;
  }

  /** The significant digits that tell nearby places apart. */
  get digits(): number {
    const relative = this.log ? 1 : Math.max(Math.abs(this.low), Math.abs(this.high));
    return Math.min(Math.max(Math.ceil(Math.log10(relative / (this.high - this.low))), 0) + 4, 16);
  }

  ticks(count: number): Tick[] {
    const decades = this.high - this.low;
    const mark = (value: number, label = showNumber(value, this.digits)): Tick => ({ share: this.share(value), label });
    if (!this.log) return ticks(this.low, this.high, count).map((value) => mark(value));
    if (decades < 1) return ticks(10 ** this.low, 10 ** this.high, count).map((value) => mark(value));
    if (decades <= 2) {
      const digits = count > 3 ? [1, 2, 5] : [1, 3];
      return range(Math.floor(this.low), Math.floor(this.high) + 1)
        .flatMap((power) => digits.map((digit) => mark(digit * 10 ** power)))
        .filter(({ share }) => Math.abs(share - 0.5) < 0.501);
    }
    const powers = ticks(this.low, this.high, Math.min(count, decades));
    return powers.map((power) => mark(10 ** power, power === 0 ? "1" : `10${raised(power)}`));
  }

  private place(value: number): number {
    return this.log ? Math.log10(value) : value;
  }
}
