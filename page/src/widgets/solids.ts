import { Quaternion, Ray, Vector3 } from "three";

import type { Column } from "../manifest";
import type { Panel } from "../panel";
import { Colouring } from "../scene/colouring";
import { type Form, Forms } from "../scene/forms";
import { type Hit, include, type Layer, middleRow, place, points, type Probe } from "../scene/layer";
import { distanceToBall, distanceToTriangle, hides } from "../scene/picking";
import { sceneOf } from "../scene/scene";
import { Bodies } from "../scene/shapes/bodies";
import type { Frame } from "../sources/source";
import { components, liveRows, reader, type Widget } from "../values";

/** Reads angles in 2D, and quaternions in 3D. */
function turns(orientation: Column, frame: Frame): (row: number, into?: Quaternion) => Quaternion {
  const read = reader(orientation, frame);
  if (components(orientation) === 1) {
    return (row, into = new Quaternion()) => into.set(0, 0, Math.sin(read(row) / 2), Math.cos(read(row) / 2));
  }
  return (row, into = new Quaternion()) => into.set(read(row, 0), read(row, 1), read(row, 2), read(row, 3));
}

function distanceToForm(probe: Probe, form: Form, origin: Vector3, turn: () => Quaternion): number | undefined {
  const { corners, radius } = form;
  const toBall = distanceToBall(probe, origin, radius);
  if (toBall === undefined || form.ball) return toBall;
  const back = turn().invert();
  const ray = new Ray().copy(probe.ray);
  ray.origin.sub(origin).applyQuaternion(back).divideScalar(radius);
  ray.direction.applyQuaternion(back);
  const reach = (probe.slack * probe.camera.pixelAt(origin)) / radius;
  const [a, b, c] = [new Vector3(), new Vector3(), new Vector3()];
  let nearest = Infinity;
  for (let at = 0; at < corners.length; at += 12) {
    a.fromArray(corners, at);
    b.fromArray(corners, at + 4);
    c.fromArray(corners, at + 8);
    nearest = Math.min(nearest, distanceToTriangle(ray, a, b, c, reach) ?? Infinity);
  }
  return nearest < Infinity ? nearest * radius : undefined;
}

export function solids(widget: Widget, panel: Panel): void {
  const [position, orientation] = [widget.column("position"), widget.column("orientation")];
  const [vertices, owner] = [widget.column("vertices"), widget.column("owner")];
  const [drags, movable] = [widget.flag("drag"), widget.optional("movable")];
  const colouring = new Colouring(widget, "colour");
  const forms = new Forms(vertices, owner);
  const bodies = new Bodies();

  const offers = (frame: Frame): ((row: number) => boolean) => {
    const read = movable && reader(movable, frame);
    return (row) => drags && read?.(row) !== 0;
  };

  const extend: Layer["extend"] = (box, frame) => {
    forms.read(frame);
    const [originOf, turnOf, rows] = [points(position, frame), turns(orientation, frame), liveRows(position, frame)];
    const [origin, turn, corner] = [new Vector3(), new Quaternion(), new Vector3()];
    for (const [body, { ball, radius, corners }] of forms.bodies) {
      if (body >= rows) continue;
      originOf(body, origin);
      turnOf(body, turn);
      if (ball) include(box, origin, radius);
      const within = (side: number): boolean => box.containsPoint(corner.copy(origin).addScalar(side * radius));
      if (within(-1) && within(1)) continue;
      for (let at = 0; at < corners.length; at += 4) {
        include(box, corner.fromArray(corners, at).applyQuaternion(turn).multiplyScalar(radius).add(origin));
      }
    }
  };

  const hit = (probe: Probe): Hit | undefined => {
    const { frame, camera, ray } = probe;
    const [originOf, turnOf, offered] = [points(position, frame), turns(orientation, frame), offers(frame)];
    const [colourOf, origin, rows] = [colouring.reader(frame), new Vector3(), liveRows(position, frame)];
    let [row, distance] = [-1, Infinity];
    for (const [body, form] of forms.bodies) {
      const found = distanceToForm(probe, form, originOf(body, origin), () => turnOf(body));
      if (found === undefined || body >= rows || !(offered(body) || hides(probe, colourOf(body)))) continue;
      if (camera.deep ? found < distance : body > row) [row, distance] = [body, found];
    }
    if (row < 0) return undefined;
    if (!offered(row)) return { distance };
    const grip = ray.at(distance, new Vector3()).sub(originOf(row));
    if (!camera.deep) grip.z = 0;
    grip.applyQuaternion(turnOf(row).invert());
    const at = (now: Frame): Vector3 =>
      grip.clone().applyQuaternion(turns(orientation, now)(row)).add(points(position, now)(row));
    return { distance, anchor: { row, at } };
  };

  const handle = (frame: Frame): Vector3 | undefined => {
    const offered = offers(frame);
    const row = middleRow(liveRows(position, frame), (body) => forms.bodies.has(body) && offered(body));
    return row === undefined ? undefined : points(position, frame)(row);
  };

  sceneOf(panel).add({
    dimensions: components(position),
    ruler: position,
    inputs: [position, orientation, vertices, owner, movable],
    colouring,
    extend,
    hit,
    handle: drags ? handle : undefined,
    draw(sight, lit) {
      const { frame } = sight;
      const rows = liveRows(position, frame);
      forms.read(frame);
      place(sight, position, rows, bodies.places.write(rows));
      colouring.fill(frame, rows, bodies.colours.write(rows), lit);
      const [turnOf, turn, written] = [turns(orientation, frame), new Quaternion(), bodies.turns.write(rows)];
      for (let row = 0; row < rows; row++) turnOf(row, turn).toArray(written, 4 * row);
      bodies.show(sight, forms.bodies, rows);
    },
  });
}
