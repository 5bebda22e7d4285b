// An axis: its range, its ticks and their labels.

import { nice, range, ticks } from "d3-array";

import { raised, showNumber } from "../show";

// Narrower ranges than this share of their size are rounding, and have no distinct labels.
const narrowest = 1e-13;

export class Axis {
  private low = Infinity;
  private high = -Infinity;
  private from = 0;
  private to = 1;

  constructor(readonly log: boolean) {}

  include(values: Iterable<number>): void {
    for (const value of values) {
      const placed = this.log ? Math.log10(value) : value;
      if (!Number.isFinite(placed)) continue;
      if (placed < this.low) this.low = placed;
      if (placed > this.high) this.high = placed;
    }
  }

  /** Fixes the range once all values are included. With `rounded`, its ends are ticks. */
  settle(rounded: boolean): void {
    if (this.low > this.high) [this.low, this.high] = [0, 1];
    const size = Math.max(Math.abs(this.low), Math.abs(this.high));
    if (this.high - this.low <= narrowest * size) {
      const margin = this.log ? 0.5 : size / 10 || 1;
      [this.low, this.high] = [this.low - margin, this.high + margin];
    }
    // A value that passes a tick by less than a pixel does not call for another.
    const slack = (this.high - this.low) / 1000;
    if (this.log) [this.low, this.high] = [Math.floor(this.low), Math.ceil(this.high)];
    else if (rounded) [this.low, this.high] = nice(this.low + slack, this.high - slack, 5);
  }

  /** Gives the pixels of the range's ends. */
  span(from: number, to: number): void {
    [this.from, this.to] = [from, to];
  }

  pixel(value: number): number {
    const share = ((this.log ? Math.log10(value) : value) - this.low) / (this.high - this.low);
    return this.from + share * (this.to - this.from);
  }

  ticks(count: number): { value: number; label: string }[] {
    if (this.log && this.high - this.low <= 2 && count > 3) {
      const values = range(this.low, this.high).flatMap((power) => [1, 2, 5].map((digit) => digit * 10 ** power));
      return [...values, 10 ** this.high].map((value) => ({ value, label: showNumber(value) }));
    }
    if (this.log) {
      const powers = ticks(this.low, this.high, Math.min(count, this.high - this.low));
      return powers.map((power) => ({ value: 10 ** power, label: power === 0 ? "1" : `10${raised(power)}` }));
    }
    return ticks(this.low, this.high, count).map((value) => ({ value, label: this.label(value) }));
  }

  private label(value: number): string {
    const size = Math.max(Math.abs(this.low), Math.abs(this.high));
    return showNumber(value, Math.min(Math.ceil(Math.log10(size / (this.high - this.low))) + 4, 16));
  }
}
