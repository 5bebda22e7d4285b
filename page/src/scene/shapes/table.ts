// Rows of numbers in a texture, from which a shader reads any row by its number.

import { DataTexture, FloatType, RGBAFormat, UnsignedByteType } from "three";

import { renderer } from "../renderer";

const widthBits = 12;
const width = 2 ** widthBits;
// Room to spare, so that a table that grows is seldom made anew.
const growth = 1.25;

export const tableGlsl = /* glsl */ `
  vec4 rowOf(highp sampler2D table, int row) {
    return texelFetch(table, ivec2(row & ${width - 1}, row >> ${widthBits}), 0);
  }`;

/** It serves as a uniform. */
export abstract class Table<Rows> {
  value: DataTexture | null = null;
  protected bytes = new ArrayBuffer(0);
  private capacity = -1;

  /** Room for so many rows, which are sent to the GPU before it next draws. */
  write(rows: number): Rows {
    if (rows > this.capacity || rows < this.capacity / 4 - 1) {
      const wanted = Math.max(Math.ceil(rows * (this.value ? growth : 1)), 1);
      const [across, down] = [Math.min(wanted, width), Math.ceil(wanted / width)];
      if (down > renderer().largest(2)) throw new Error("This scene is too large for this device to draw.");
      this.capacity = across * down;
      this.value?.dispose();
      this.value = this.texture(across, down);
    }
    if (this.value) this.value.needsUpdate = true;
    return this.rows;
  }

  abstract get rows(): Rows;

  protected abstract texture(across: number, down: number): DataTexture;
}

/** Four numbers a row. */
export class Numbers extends Table<Float32Array> {
  get rows(): Float32Array {
    return new Float32Array(this.bytes);
  }

  protected texture(across: number, down: number): DataTexture {
    this.bytes = new ArrayBuffer(16 * across * down);
    return new DataTexture(this.rows, across, down, RGBAFormat, FloatType);
  }
}

/** A `Colour` a row. */
export class Colours extends Table<Uint32Array> {
  get rows(): Uint32Array {
    return new Uint32Array(this.bytes);
  }

  /** Whether any of the first rows can be seen through. */
  veiled(count: number): boolean {
    const { rows } = this;
    for (let row = 0; row < count; row++) {
      const opacity = (rows[row] ?? 0) >>> 24;
      if (opacity > 0 && opacity < 255) return true;
    }
    return false;
  }

  protected texture(across: number, down: number): DataTexture {
    this.bytes = new ArrayBuffer(4 * across * down);
    return new DataTexture(new Uint8Array(this.bytes), across, down, RGBAFormat, UnsignedByteType);
  }
}
