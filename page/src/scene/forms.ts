// The shapes of rigid bodies, studied from their triangles. Bodies that are alike share one study.

import { Triangle, Vector3 } from "three";

import type { Column } from "../manifest";
import type { Frame, Numbers } from "../sources/source";
import { components, liveRows } from "../values";
import { axes } from "./camera";
import { points } from "./layer";
import { Smoothing } from "./smoothing";

export interface Form {
  /** From the body's origin to its farthest vertex, in metres. Its other lengths are in these. */
  radius: number;
  /** It is drawn as a true ball or disc, and has no triangles. */
  ball: boolean;
  /** It looks the same as it turns about some axis. */
  round: boolean;
  /** Four numbers a corner, and three corners a triangle. */
  corners: Float32Array;
  normals: Float32Array;
  /** In 2D, the pairs of corners that make its outline. */
  outline: number[];
}

// Vertices are the same if they agree to this share of the radius.
const weld = 2 ** -16;
// A ball's vertices are within this share of its radius, and its faces no nearer to its centre than the next: a ball
// of 48 triangles passes, and a dodecahedron does not. A disc has the last share of its area, as 16 sides do.
const [outermost, nearestFace, leastArea] = [0.99, 0.84, 0.97];
// A round body's outermost vertices lie in this many directions from its axis, or more.
const leastSides = 12;

function triangles(vertices: Vector3[]): Triangle[] {
  return Array.from({ length: vertices.length / 3 }, (_, at) => new Triangle(...vertices.slice(3 * at, 3 * at + 3)));
}

function isBall(vertices: Vector3[], flat: boolean): boolean {
  const onRim = (vertex: Vector3): boolean => vertex.length() > outermost;
  if (!vertices.every((vertex) => onRim(vertex) || (flat && vertex.length() < weld))) return false;
  const faces = triangles(vertices);
  const area = faces.reduce((total, face) => total + face.getArea(), 0);
  if (flat) return area > leastArea * Math.PI && area < Math.PI;
  const normal = new Vector3();
  return (
    area > nearestFace * 4 * Math.PI &&
    faces.every((face) => Math.abs(face.getNormal(normal).dot(face.a)) > nearestFace)
  );
}

function isRound(vertices: Vector3[]): boolean {
  return axes.some((axis) => {
    const across = vertices.map((vertex) => [1, 2].map((next) => vertex.getComponent((axis + next) % 3)));
    const rim = outermost * across.reduce((most, offset) => Math.max(most, Math.hypot(...offset)), 0);
    const sector = ([u = 0, v = 0]: number[]): number => Math.round((leastSides * Math.atan2(v, u)) / Math.PI);
    const sectors = across.filter((offset) => Math.hypot(...offset) > rim).map(sector);
    return new Set(sectors.map((number) => (number + 2 * leastSides) % (2 * leastSides))).size >= leastSides;
  });
}

/** For each corner, the first that is at the same place. */
function welded(vertices: Vector3[]): Int32Array {
  const firsts = new Map<string, number>();
  return Int32Array.from(vertices, ({ x, y, z }, corner) => {
    const key = `${Math.round(x / weld)} ${Math.round(y / weld)} ${Math.round(z / weld)}`;
    if (!firsts.has(key)) firsts.set(key, corner);
    return firsts.get(key) ?? corner;
  });
}

/** The edges that only one triangle has. */
function outlineOf(rows: Int32Array): number[] {
  const edges = new Map<number, [number, number]>();
  rows.forEach((from, corner) => {
    const to = rows[corner % 3 === 2 ? corner - 2 : corner + 1] ?? 0;
    const key = Math.min(from, to) * rows.length + Math.max(from, to);
    if (!edges.delete(key)) edges.set(key, [from, to]);
  });
  return [...edges.values()].flat();
}

/** The vertices are in radii. */
function study(vertices: Vector3[], flat: boolean): Omit<Form, "radius"> {
  const ball = isBall(vertices, flat);
  const corners = new Float32Array(ball ? 0 : 4 * vertices.length);
  const normals = new Float32Array(corners.length);
  if (ball) return { ball, round: true, corners, normals, outline: [] };
  vertices.forEach((vertex, corner) => vertex.toArray(corners, 4 * corner));
  const rows = welded(vertices);
  if (!flat) {
    const smoothing = new Smoothing(corners, rows);
    const shared = new Float32Array(4 * smoothing.count);
    smoothing.normals(corners, shared);
    smoothing.groups.forEach((group, corner) => normals.set(shared.subarray(4 * group, 4 * group + 3), 4 * corner));
  }
  return { ball, round: isRound(vertices), corners, normals, outline: flat ? outlineOf(rows) : [] };
}

function equal(a: Numbers, b: Numbers, count: number): boolean {
  for (let at = 0; at < count; at++) if (a[at] !== b[at]) return false;
  return true;
}

export class Forms {
  /** For each body that has any triangles. */
  bodies = new Map<number, Form>();
  private studies = new Map<number, Omit<Form, "radius">>();
  private last: Numbers[] = [];
  private rows = -1;

  constructor(
    private readonly vertices: Column,
    private readonly owner: Column,
  ) {}

  /** Makes `bodies` anew if the triangles have changed. */
  read(frame: Frame): void {
    const columns = [...this.owner.columns, ...this.vertices.columns].map((id) => frame.columns.get(id));
    const rows = Math.min(liveRows(this.vertices, frame), ...columns.map((values) => values?.length ?? 0));
    const same = (values: Numbers | undefined, at: number): boolean => {
      const last = this.last[at];
      return !values || values === last || (last !== undefined && equal(values, last, rows));
    };
    const unchanged = rows === this.rows && columns.every(same);
    // Only a column that is partly live is ever written in place.
    this.last = columns.flatMap((values) =>
      values && values.length > rows ? [values.slice()] : values ? [values] : [],
    );
    this.rows = rows;
    if (!unchanged) this.gather(frame, rows);
  }

  private gather(frame: Frame, rows: number): void {
    const owners = frame.columns.get(this.owner.columns[0] ?? 0) ?? [];
    const firsts = new Map<number, number[]>();
    for (let row = 0; row + 2 < rows; row += 3) {
      const body = owners[row] ?? -1;
      if (body >= 0) (firsts.get(body) ?? firsts.set(body, []).get(body))?.push(row);
    }
    const [point, at, flat] = [points(this.vertices, frame), new Vector3(), components(this.vertices) < 3];
    const known = this.studies;
    [this.bodies, this.studies] = [new Map<number, Form>(), new Map<number, Omit<Form, "radius">>()];
    for (const [body, starts] of firsts) {
      const rowOf = (corner: number): number => (starts[Math.floor(corner / 3)] ?? 0) + (corner % 3);
      const count = 3 * starts.length;
      let radius = 0;
      for (let corner = 0; corner < count; corner++) radius = Math.max(radius, point(rowOf(corner), at).length());
      if (!(radius > 0 && radius < Infinity)) continue;
      // Two hashes of the vertices, in 52 bits.
      let [high, low] = [count, 0];
      for (let corner = 0; corner < count; corner++) {
        point(rowOf(corner), at)
          .divideScalar(radius * weld)
          .round();
        high = Math.imul(high ^ (high >>> 15), 0x2c1b3c6d) + at.x + 40_503 * at.y + 9_176_471 * at.z;
        low = Math.imul(low ^ (low >>> 13), 0x297a2d39) + at.y + 65_599 * at.z + 7_368_787 * at.x;
      }
      const key = (high >>> 0) * 2 ** 20 + (low >>> 12);
      const vertices = (): Vector3[] =>
        Array.from({ length: count }, (_, one) => point(rowOf(one)).divideScalar(radius));
      const found = this.studies.get(key) ?? known.get(key) ?? study(vertices(), flat);
      this.studies.set(key, found);
      this.bodies.set(body, { ...found, radius });
    }
  }
}
