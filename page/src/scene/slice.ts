// One layer of a lattice's cells, and where it lies.

import { Box3, Vector3 } from "three";

import type { Column } from "../manifest";
import { axes, type Axis } from "./camera";

// A lattice with one axis is a band of this height for its length.
const bandShare = 1 / 8;

export function cornersOfLattice({ extent, spacing, rank }: Column): Box3 {
  const size = new Vector3().fromArray(axes.map((axis) => (axis < rank ? extent[axis] * spacing[axis] : 0)));
  return new Box3(new Vector3(), rank === 1 ? size.setY(size.x * bandShare) : size);
}

/** The layer of cells at `index` along `axis`. */
export class Slice {
  axis: Axis = 2;
  index: number;

  constructor(readonly lattice: Column) {
    this.index = Math.floor(lattice.extent[this.axis] / 2);
  }

  /** The two axes that lie in it. */
  get plane(): [Axis, Axis] {
    return [this.axis === 0 ? 1 : 0, this.axis === 2 ? 1 : 2];
  }

  get level(): number {
    const { rank, spacing } = this.lattice;
    return this.axis < rank ? (this.index + 0.5) * spacing[this.axis] : 0;
  }

  /** It has no thickness. */
  get corners(): Box3 {
    const box = cornersOfLattice(this.lattice);
    for (const corner of [box.min, box.max]) corner.setComponent(this.axis, this.level);
    return box;
  }
}
