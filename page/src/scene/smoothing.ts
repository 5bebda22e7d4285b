// Which corners of a mesh share a normal, so that curves are smooth and creases stay sharp. Triangles may wind either way.

import { Vector3 } from "three";

// Neighbours that lean by less than 40° are parts of one curved face.
const leastCosine = Math.cos((40 * Math.PI) / 180);

/** Twice the area of each triangle, along its normal. `places` has four numbers a point, and `rows` three a triangle. */
function faceNormals(places: Float32Array, rows: Int32Array, into: Float32Array): Float32Array {
  const [a, b, c] = [new Vector3(), new Vector3(), new Vector3()];
  for (let corner = 0; corner < rows.length; corner += 3) {
    a.fromArray(places, 4 * (rows[corner] ?? 0));
    b.fromArray(places, 4 * (rows[corner + 1] ?? 0)).sub(a);
    c.fromArray(places, 4 * (rows[corner + 2] ?? 0)).sub(a);
    b.cross(c).toArray(into, corner);
  }
  return into;
}

/** The creases are found once, so a cloth that starts flat stays smooth as it folds. */
export class Smoothing {
  /** For each corner, the number of its normal. */
  readonly groups: Int32Array;
  count = 0;
  /** For each corner, whether its triangle winds as the first of its group does: 1 or -1. */
  readonly signs: Int8Array;
  private readonly faces: Float32Array;

  constructor(
    places: Float32Array,
    readonly rows: Int32Array,
  ) {
    this.groups = new Int32Array(rows.length);
    this.signs = new Int8Array(rows.length);
    this.faces = faceNormals(places, rows, new Float32Array(rows.length));
    const fans: number[][] = [];
    rows.forEach((row, corner) => (fans[row] ??= []).push(corner));
    fans.forEach((fan) => this.divide(fan));
  }

  /** Writes four numbers for each group. The normals are not of length 1. */
  normals(places: Float32Array, into: Float32Array): void {
    const { groups, signs } = this;
    const faces = faceNormals(places, this.rows, this.faces);
    into.fill(0, 0, 4 * this.count);
    for (let corner = 0; corner < groups.length; corner++) {
      const [to, from, sign] = [4 * (groups[corner] ?? 0), corner - (corner % 3), signs[corner] ?? 0];
      for (let axis = 0; axis < 3; axis++) into[to + axis] = (into[to + axis] ?? 0) + sign * (faces[from + axis] ?? 0);
    }
  }

  /** `fan` holds the corners at one point. */
  private divide(fan: number[]): void {
    let left = fan.map((corner) => {
      return { corner, normal: new Vector3().fromArray(this.faces, corner - (corner % 3)).normalize() };
    });
    for (let first = left.pop(); first; first = left.pop()) {
      const group = [first];
      this.signs[first.corner] = 1;
      for (const { corner, normal } of group) {
        this.groups[corner] = this.count;
        left = left.filter((other) => {
          const cosine = other.normal.dot(normal);
          if (!(Math.abs(cosine) >= leastCosine)) return true;
          this.signs[other.corner] = Math.sign(cosine) * (this.signs[corner] ?? 1);
          group.push(other);
          return false;
        });
      }
      this.count++;
    }
  }
}

/** Defines `smoothly`, which lights a point of a triangle from the side on which the eye is. */
export const smoothGlsl = /* glsl */ `
  vec3 smoothly(vec3 colour, vec3 normal) {
    vec3 face = cross(dFdx(spot), dFdy(spot));
    return lit(colour, spot, normalize(dot(normal, normal) > 1e-6 ? faceforward(normal, -face, normal) : face));
  }`;
