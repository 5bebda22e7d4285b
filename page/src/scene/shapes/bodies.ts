// Rigid bodies. Their triangles go to the GPU when they change, and their places in every picture.

import { sum } from "d3-array";
import { Quaternion, Vector3 } from "three";

import { blend } from "../colouring";
import type { Form } from "../forms";
import { smoothGlsl } from "../smoothing";
import { Balls } from "./balls";
import { type Shader, Shape, type Sight } from "./shape";
import { Strokes } from "./strokes";
import { Colours, Numbers } from "./table";

// Half of an outline is hidden behind its body.
const outlinePixels = 2.5;

const shader: Shader = {
  shared: "varying vec3 outward; varying vec3 own; flat varying float rounded;",
  vertex: /* glsl */ `
    uniform highp sampler2D corners, normals, places, turns, colours;
    uniform int bodies;
    void shape(int corner) {
      vec4 vertex = rowOf(corners, corner), normal = rowOf(normals, corner);
      int body = int(vertex.w);
      vec4 place = rowOf(places, body), turn = rowOf(turns, body);
      spot = place.xyz + place.w * turned(turn, vertex.xyz);
      outward = turned(turn, normal.xyz) / max(length(normal.xyz), 1e-30);
      own = vertex.xyz;
      rounded = normal.w;
      if (body < bodies) tint = rowOf(colours, body);
    }`,
  fragment: /* glsl */ `
    ${smoothGlsl}
    vec4 shade() { return vec4(smoothly(mix(tint.rgb, quartered(tint.rgb, own), rounded), outward), tint.a); }`,
  casts: true,
};

export class Bodies {
  /** A row for each body: its origin, its quaternion and its colour. */
  readonly places = new Numbers();
  readonly turns = new Numbers();
  readonly colours = new Colours();
  private readonly corners = new Numbers();
  private readonly normals = new Numbers();
  private readonly count = { value: 0 };
  private readonly shape: Shape;
  private readonly balls = new Balls(true, this.colours, this.turns);
  private readonly outlines = new Strokes("wire");
  private forms = new Map<number, Form>();
  private totals = { corners: 0, edges: 0, balls: 0 };

  constructor() {
    const { corners, normals, places, turns, colours } = this;
    this.shape = new Shape(shader, { corners, normals, places, turns, colours, bodies: this.count });
  }

  show(sight: Sight, forms: Map<number, Form>, rows: number): void {
    if (forms !== this.forms) this.load(forms);
    const { camera, level } = sight;
    const places = this.places.rows;
    for (let body = 0; body < rows; body++) {
      if (!camera.deep) places[4 * body + 2] = level((body + 0.5) / rows);
      places[4 * body + 3] = (forms.get(body)?.radius ?? -camera.unit) / camera.unit;
    }
    this.count.value = rows;
    this.shape.show(sight, this.totals.corners, this.colours.veiled(rows));
    if (!camera.deep) this.outlines.draw(sight, this.totals.edges, () => this.traceOutlines(sight, rows));
    if (this.totals.balls === 0) return;
    const balls = this.balls.places.write(rows);
    balls.set(places.subarray(0, 4 * rows));
    for (let body = 0; body < rows; body++) if (!forms.get(body)?.ball) balls[4 * body + 3] = -1;
    this.balls.show(sight, rows, 0.5);
  }

  private load(forms: Map<number, Form>): void {
    this.forms = forms;
    this.totals = {
      corners: sum(forms.values(), (form) => form.corners.length / 4),
      edges: sum(forms.values(), (form) => form.outline.length / 2),
      balls: sum(forms.values(), (form) => Number(form.ball)),
    };
    const [corners, normals] = [this.corners.write(this.totals.corners), this.normals.write(this.totals.corners)];
    let at = 0;
    for (const [body, form] of forms) {
      corners.set(form.corners, at);
      normals.set(form.normals, at);
      for (const end = at + form.corners.length; at < end; at += 4) {
        corners[at + 3] = body;
        normals[at + 3] = Number(form.round);
      }
    }
  }

  private traceOutlines({ level }: Sight, rows: number): void {
    const [places, turns, colours] = [this.places.rows, this.turns.rows, this.colours.rows];
    const [origin, turn, from, to] = [new Vector3(), new Quaternion(), new Vector3(), new Vector3()];
    for (const [body, { corners, outline }] of this.forms) {
      if (body >= rows || outline.length === 0) continue;
      origin.fromArray(places, 4 * body).setZ(level(body / rows));
      turn.fromArray(turns, 4 * body);
      const [radius, colour] = [places[4 * body + 3] ?? 0, blend(colours[body] ?? 0, 0, 0.42)];
      const end = (at: number, into: Vector3): Vector3 =>
        into
          .fromArray(corners, 4 * (outline[at] ?? 0))
          .applyQuaternion(turn)
          .multiplyScalar(radius)
          .add(origin);
      for (let at = 0; at < outline.length; at += 2)
        this.outlines.add(end(at, from), end(at + 1, to), colour, outlinePixels);
    }
  }
}
