// The paths that particles have taken.

import { Vector3 } from "three";

import type { Colour, Column } from "../manifest";
import type { Frame } from "../sources/source";
import { liveRows, room } from "../values";
import { points, toUnits } from "./layer";
import type { Sight } from "./shapes/shape";
import { Strokes } from "./shapes/strokes";

// Trails are cut short, and then given to the first rows only, so as to hold no more points than this.
const mostPoints = 200_000;
const pixels = 1.75;
const newestOpacity = 210;
// The way from one frame to the next is bent through its neighbours, in pieces of about this many pixels.
const piecePixels = 6;
const mostPieces = 8;

/** On the Catmull–Rom spline through four points, at a share of the way from the second to the third. */
function curve([a, b, c, d]: Four, share: number, into: Vector3): Vector3 {
  const rest = 1 - share;
  const [early, late] = [(share * rest * rest) / 2, (share * share * rest) / 2];
  into.lerpVectors(b, c, share * share * (3 - 2 * share));
  return into.addScaledVector(c, early).addScaledVector(a, -early).addScaledVector(b, late).addScaledVector(d, -late);
}

type Four = [Vector3, Vector3, Vector3, Vector3];

export class Trails {
  private readonly strokes = new Strokes("ink");
  private room = 0;
  private rows = 0;
  private length = 0;
  private history = new Float64Array(0);
  private kept = 0;
  private step = -1;

  constructor(
    private readonly position: Column,
    private readonly frames: number,
  ) {}

  follow(frame: Frame, fresh: boolean): void {
    if (fresh) this.kept = 0;
    if (room(this.position, frame) > this.room) this.makeRoom(room(this.position, frame));
    // A row that is dragged while the run is paused moves the head of its trail.
    if (frame.step !== this.step || this.kept === 0) this.kept++;
    this.step = frame.step;
    const [point, live, at] = [points(this.position, frame), liveRows(this.position, frame), new Vector3()];
    for (let row = 0; row < this.rows; row++) {
      (row < live ? point(row, at) : at.setScalar(NaN)).toArray(this.history, this.offset(row, this.kept - 1));
    }
  }

  draw(sight: Sight, colourOf: (row: number) => Colour): void {
    const steps = Math.max(Math.min(this.kept, this.length) - 1, 0);
    const pieces = Math.min(Math.max(Math.floor(mostPoints / 4 / (this.rows * this.length)), 1), mostPieces);
    this.strokes.draw(sight, this.rows * steps * pieces, () => {
      for (let row = 0; row < this.rows; row++) this.trace(sight, row, steps, pieces, colourOf(row));
    });
  }

  private trace(sight: Sight, row: number, steps: number, most: number, colour: Colour): void {
    const read = (age: number, into: Vector3): Vector3 =>
      toUnits(sight, into.fromArray(this.history, this.offset(row, this.kept - 1 - age)));
    const around: Four = [
      new Vector3(),
      read(0, new Vector3()),
      read(Math.min(1, steps), new Vector3()),
      new Vector3(),
    ];
    const [before, from, to, after] = around;
    const [start, end] = [new Vector3(), new Vector3()];
    const piece = (piecePixels * sight.camera.pixel) / sight.camera.unit;
    before.lerpVectors(from, to, -1);
    for (let age = 0; age < steps; age++) {
      const last = age + 2 > steps || Number.isNaN(read(age + 2, after).x);
      if (last) after.lerpVectors(from, to, 2);
      const opacity = Math.ceil(newestOpacity * (1 - age / this.length) * ((colour >>> 24) / 255));
      const pieces = Math.min(Math.ceil(from.distanceTo(to) / piece), most);
      start.copy(from);
      for (let part = 1; part <= pieces; part++) {
        if (part < pieces) curve(around, part / pieces, end);
        else end.copy(to);
        this.strokes.add(start, end, (colour & 0xffffff) | (opacity << 24), pixels);
        start.copy(end);
      }
      if (last) return;
      before.copy(from);
      from.copy(to);
      to.copy(after);
    }
  }

  private makeRoom(rows: number): void {
    this.room = rows;
    this.length = Math.min(this.frames, Math.max(Math.floor(mostPoints / rows), 8));
    this.rows = Math.min(rows, Math.floor(mostPoints / this.length));
    this.history = new Float64Array(3 * this.rows * this.length);
    this.kept = 0;
  }

  private offset(row: number, sample: number): number {
    return 3 * (row * this.length + (sample % this.length));
  }
}
