// What a widget gives to a scene.

import { type Box3, type Ray, Vector3 } from "three";

import type { Column, Property } from "../manifest";
import type { Frame } from "../sources/source";
import { components, liveRows, reader, type Widget } from "../values";
import { axes, type Camera } from "./camera";
import type { Colouring } from "./colouring";
import type { Sight } from "./shapes/shape";

/** A place on a row, which moves with it. */
export interface Anchor {
  row: number;
  at(frame: Frame): Vector3;
  /** How far the row reaches below that place. */
  clearance?: number;
}

export interface Hit {
  /** Along the line of sight. */
  distance: number;
  /** Absent if the row cannot be dragged. */
  anchor?: Anchor;
}

/** A line of sight, which may miss what it finds by `slack` pixels. */
export interface Probe {
  camera: Camera;
  frame: Frame;
  ray: Ray;
  slack: number;
}

export interface Name {
  text: string;
  point: Vector3;
  /** Of what it names, in metres. */
  radius: number;
}

export interface Layer {
  dimensions: number;
  /** Gives the scene its unit of length. */
  ruler: Column;
  inputs: (Property | undefined)[];
  colouring: Colouring;
  /** Its corners, if they never change. Otherwise it must `extend`. */
  corners?: Box3;
  extend?: (box: Box3, frame: Frame) => void;
  /** Called for every frame, though not every frame is drawn. */
  follow?: (frame: Frame, fresh: boolean) => void;
  /** `lit` is the row that the reader points at or holds. */
  draw: (sight: Sight, lit?: number) => void;
  /** The nearest row that is seen along a line. */
  hit?: (probe: Probe) => Hit | undefined;
  /** Present if it can be dragged. A place where the reader is shown that. */
  handle?: (frame: Frame) => Vector3 | undefined;
  names?: (camera: Camera, frame: Frame) => Name[];
  /** Where a press lands on it, if it is a plane. */
  plane?: () => Box3;
  controls?: HTMLElement;
}

/** Reads a row into `into`, or else into a new vector. */
export function points(position: Property, frame: Frame): (row: number, into?: Vector3) => Vector3 {
  const { scale } = position.format;
  if (position.type !== "column") {
    const read = reader(position, frame);
    return (_, into = new Vector3()) => into.set(read(0, 0), read(0, 1), read(0, 2));
  }
  const [x, y, z] = position.columns.map((id) => frame.columns.get(id) ?? []);
  return (row, into = new Vector3()) =>
    into.set((x?.[row] ?? NaN) * scale, y ? (y[row] ?? NaN) * scale : 0, z ? (z[row] ?? NaN) * scale : 0);
}

/** Leaves out what is not finite. */
export function include({ min, max }: Box3, { x, y, z }: Vector3, margin = 0): void {
  if (!Number.isFinite(x + y + z + margin)) return;
  min.set(Math.min(min.x, x - margin), Math.min(min.y, y - margin), Math.min(min.z, z - margin));
  max.set(Math.max(max.x, x + margin), Math.max(max.y, y + margin), Math.max(max.z, z + margin));
}

/** Changes a point from SI to the camera's units. In 2D it lies at a `share` of the way through its layer. */
export function toUnits({ camera, level }: Sight, point: Vector3, share = 0): Vector3 {
  point.sub(camera.centre).divideScalar(camera.unit);
  return camera.deep ? point : point.setZ(level(share));
}

/** Writes the first three of every four numbers: the rows of `position`, in the camera's units. */
export function place({ camera, frame, level }: Sight, position: Column, rows: number, into: Float32Array): void {
  for (const axis of axes) {
    const id = position.columns[axis];
    const values = id === undefined ? undefined : frame.columns.get(id);
    const gain = position.format.scale / camera.unit;
    const start = axis === 2 && !camera.deep ? level(0) : -camera.centre.getComponent(axis) / camera.unit;
    if (values) for (let row = 0; row < rows; row++) into[4 * row + axis] = start + gain * (values[row] ?? NaN);
    else for (let row = 0; row < rows; row++) into[4 * row + axis] = start;
  }
}

/** The first of so many rows that passes, going on from the middle one. */
export function middleRow(rows: number, passes: (row: number) => boolean): number | undefined {
  for (let tried = 0; tried < rows; tried++) {
    const row = (Math.floor(rows / 2) + tried) % rows;
    if (passes(row)) return row;
  }
  return undefined;
}

/** The parts that are alike in all layers whose shapes lie at the rows of `position`. */
export function placedAt(widget: Widget, radius?: Property): Pick<Layer, "dimensions" | "ruler" | "extend"> {
  const position = widget.column("position");
  const extend: Layer["extend"] = (box, frame) => {
    const [point, size, at] = [points(position, frame), radius && reader(radius, frame), new Vector3()];
    for (let row = liveRows(position, frame) - 1; row >= 0; row--) {
      include(box, point(row, at), Math.max(size?.(row) ?? 0, 0));
    }
  };
  return { dimensions: components(position), ruler: position, extend };
}
