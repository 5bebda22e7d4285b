import { least } from "d3-array";
import { Vector3 } from "three";

import type { Panel } from "../panel";
import { Colouring } from "../scene/colouring";
import { type Hit, place, placedAt, points, type Probe } from "../scene/layer";
import { distanceToTriangle, hides } from "../scene/picking";
import { sceneOf } from "../scene/scene";
import { type Shader, Shape } from "../scene/shapes/shape";
import { Colours, Numbers } from "../scene/shapes/table";
import { smoothGlsl, Smoothing } from "../scene/smoothing";
import type { Frame } from "../sources/source";
import { capacity, liveRows, type Widget } from "../values";

// A row of `corners` holds the rows of a corner's place, normal and colour.
const shader: Shader = {
  shared: "varying vec3 outward;",
  vertex: /* glsl */ `
    uniform highp sampler2D corners, places, normals, colours;
    void shape(int corner) {
      ivec4 rows = ivec4(rowOf(corners, corner));
      spot = rowOf(places, rows.x).xyz;
      outward = rowOf(normals, rows.y).xyz * float(rows.w);
      outward /= max(length(outward), 1e-30);
      tint = rowOf(colours, rows.z);
    }`,
  fragment: /* glsl */ `
    ${smoothGlsl}
    vec4 shade() { return vec4(smoothly(tint.rgb, outward), tint.a); }`,
  casts: true,
};

export function surface(widget: Widget, panel: Panel): void {
  const [position, corners, drags] = [widget.column("position"), widget.column("corners"), widget.flag("drag")];
  const scene = sceneOf(panel);
  const colouring = new Colouring(widget, "colour", scene.filledLayers);
  // A column of colours has a row for each point, or else for each triangle.
  const byPoint = capacity(colouring.input) === capacity(position);
  const tables = { corners: new Numbers(), places: new Numbers(), normals: new Numbers(), colours: new Colours() };
  const shape = new Shape(shader, tables);
  let smoothing: Smoothing | undefined;

  /** The row of `position` at each corner. A triangle that names one which is not live shrinks to a point. */
  const rowsAt = (frame: Frame): Int32Array => {
    const [count, live] = [liveRows(corners, frame), liveRows(position, frame)];
    const [a = [], b = [], c = []] = corners.columns.map((id) => frame.columns.get(id));
    const rows = new Int32Array(3 * count);
    for (let item = 0; item < count; item++) {
      const [first, second, third] = [a[item] ?? -1, b[item] ?? -1, c[item] ?? -1];
      if (Math.min(first, second, third) < 0 || Math.max(first, second, third) >= live) continue;
      rows[3 * item] = first;
      rows[3 * item + 1] = second;
      rows[3 * item + 2] = third;
    }
    return rows;
  };

  const smooth = (places: Float32Array, rows: Int32Array): Smoothing => {
    const last = smoothing?.rows;
    if (smoothing && last?.length === rows.length && rows.every((row, corner) => row === last[corner]))
      return smoothing;
    const { groups, signs } = (smoothing = new Smoothing(places, rows));
    const written = tables.corners.write(rows.length);
    rows.forEach((row, corner) => {
      written.set([row, groups[corner] ?? 0, byPoint ? row : Math.floor(corner / 3), signs[corner] ?? 1], 4 * corner);
    });
    return smoothing;
  };

  const hit = (probe: Probe): Hit | undefined => {
    const { frame, ray, camera, slack } = probe;
    const [point, rows] = [points(position, frame), smoothing?.rows ?? []];
    const [a, b, c] = [new Vector3(), new Vector3(), new Vector3()];
    let [first, distance] = [-1, Infinity];
    for (let corner = 0; corner < rows.length; corner += 3) {
      point(rows[corner] ?? 0, a);
      point(rows[corner + 1] ?? 0, b);
      point(rows[corner + 2] ?? 0, c);
      const found = distanceToTriangle(ray, a, b, c, slack * camera.pixelAt(a)) ?? Infinity;
      if (found < distance) [first, distance] = [corner, found];
    }
    if (first < 0) return undefined;
    const met = ray.at(distance, new Vector3());
    const row = least(rows.slice(first, first + 3), (one) => point(one).distanceToSquared(met)) ?? 0;
    if (drags) return { distance, anchor: { row, at: (now) => points(position, now)(row) } };
    return hides(probe, colouring.reader(frame)(byPoint ? row : first / 3)) ? { distance } : undefined;
  };

  /** The point that is nearest to the middle of them all, in the first frame. */
  let middle: number | undefined;
  const handle = (frame: Frame): Vector3 | undefined => {
    const point = points(position, frame);
    if (middle === undefined) {
      const rows = [...new Set(smoothing?.rows)];
      const centre = rows.reduce((total, row) => total.addScaledVector(point(row), 1 / rows.length), new Vector3());
      middle = least(rows, (row) => point(row).distanceToSquared(centre));
    }
    return middle === undefined ? undefined : point(middle);
  };

  scene.add({
    ...placedAt(widget),
    inputs: [position, corners],
    colouring,
    hit,
    handle: drags ? handle : undefined,
    follow(_, fresh) {
      if (fresh) smoothing = undefined;
    },
    draw(sight) {
      const { frame } = sight;
      const [rows, count] = [rowsAt(frame), liveRows(position, frame)];
      const places = tables.places.write(count);
      place(sight, position, count, places);
      const smoothed = smooth(places, rows);
      smoothed.normals(places, tables.normals.write(smoothed.count));
      const coloured = byPoint ? count : rows.length / 3;
      colouring.fill(frame, coloured, tables.colours.write(coloured));
      shape.show(sight, rows.length, tables.colours.veiled(coloured));
    },
  });
}
