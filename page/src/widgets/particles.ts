import { Box3, Vector3 } from "three";

import type { Panel } from "../panel";
import type { Camera } from "../scene/camera";
import { Colouring } from "../scene/colouring";
import { type Hit, middleRow, type Name, place, placedAt, points, type Probe } from "../scene/layer";
import { distanceToBall, hides } from "../scene/picking";
import { sceneOf } from "../scene/scene";
import { Balls } from "../scene/shapes/balls";
import { Colours } from "../scene/shapes/table";
import { Trails } from "../scene/trails";
import type { Frame } from "../sources/source";
import { liveRows, reader, room, type Widget } from "../values";

const mostNames = 500;

function distanceToCube(probe: Probe, centre: Vector3, half: number): number | undefined {
  const { ray, camera, slack } = probe;
  if (distanceToBall(probe, centre, Math.sqrt(3) * half) === undefined) return undefined;
  const cube = new Box3(centre.clone(), centre.clone()).expandByScalar(half + slack * camera.pixelAt(centre));
  return ray.intersectBox(cube, new Vector3())?.distanceTo(ray.origin);
}

export function particles(widget: Widget, panel: Panel): void {
  const position = widget.column("position");
  const [radius, name] = [widget.optional("radius"), widget.optional("name")];
  const [round, drags] = [widget.text("shape") !== "box", widget.flag("drag")];
  const scene = sceneOf(panel);
  const colouring = new Colouring(widget, "colour", scene.filledLayers);
  const colours = new Colours();
  const balls = new Balls(round, colours);
  const frames = widget.constant("trail") ?? 0;
  const trails = frames > 0 ? new Trails(position, frames) : undefined;

  /** In pixels. Without a radius, particles are as large as their number allows; with one, none is too small to see. */
  const least = (camera: Camera, frame: Frame): number => {
    const space = (0.2 * Math.min(camera.width, camera.height)) / Math.sqrt(room(position, frame));
    return Math.min(Math.max(space, 1), radius ? 2.5 : 8);
  };
  const given = (frame: Frame): ((row: number) => number) => (radius ? reader(radius, frame) : () => 0);
  /** As they are drawn, in metres. Those that are hidden have none. */
  const radii = (camera: Camera, frame: Frame): ((row: number, centre: Vector3) => number) => {
    const [size, pixels] = [given(frame), least(camera, frame)];
    return (row, centre) => (size(row) < 0 ? NaN : Math.max(size(row), pixels * camera.pixelAt(centre)));
  };

  const hit = (probe: Probe): Hit | undefined => {
    const { camera, frame, ray, slack } = probe;
    const [point, radiusOf, colourOf] = [points(position, frame), radii(camera, frame), colouring.reader(frame)];
    const [centre, distanceTo] = [new Vector3(), round ? distanceToBall : distanceToCube];
    let best: { row: number; distance: number; rank: number } | undefined;
    for (let row = liveRows(position, frame) - 1; row >= 0; row--) {
      const distance = distanceTo(probe, point(row, centre), radiusOf(row, centre));
      if (distance === undefined || !(drags || hides(probe, colourOf(row)))) continue;
      const rank = slack > 0 ? ray.distanceToPoint(centre) - radiusOf(row, centre) : camera.deep ? distance : -row;
      if (!best || rank < best.rank) best = { row, distance, rank };
    }
    if (!best || !drags) return best;
    const { row, distance } = best;
    return { distance, anchor: { row, at: (now) => points(position, now)(row), clearance: given(frame)(row) } };
  };

  const handle = (frame: Frame): Vector3 | undefined => {
    const size = given(frame);
    const row = middleRow(liveRows(position, frame), (one) => size(one) >= 0);
    return row === undefined ? undefined : points(position, frame)(row);
  };

  const names = (camera: Camera, frame: Frame): Name[] => {
    const [pointOf, radiusOf, nameOf] = [points(position, frame), radii(camera, frame), name && reader(name, frame)];
    return Array.from({ length: Math.min(liveRows(position, frame), mostNames) }, (_, row) => {
      const point = pointOf(row);
      return { text: widget.program.texts[nameOf?.(row) ?? 0] ?? "", point, radius: radiusOf(row, point) };
    });
  };

  scene.add({
    ...placedAt(widget, radius),
    inputs: [position, radius, name],
    colouring,
    hit,
    handle: drags ? handle : undefined,
    names: name && names,
    follow: (frame, fresh) => trails?.follow(frame, fresh),
    draw(sight, lit) {
      const { camera, frame } = sight;
      const rows = liveRows(position, frame);
      trails?.draw(sight, colouring.reader(frame));
      const [places, tints, size] = [balls.places.write(rows), colours.write(rows), given(frame)];
      place(sight, position, rows, places);
      colouring.fill(frame, rows, tints, lit);
      // Most rows may be hidden, as when they mark the solid cells of a lattice.
      let shown = 0;
      for (let row = 0; row < rows; row++) {
        if (!(size(row) >= 0)) continue;
        if (shown < row) places.copyWithin(4 * shown, 4 * row, 4 * row + 3);
        places[4 * shown + 3] = size(row) / camera.unit;
        tints[shown++] = tints[row] ?? 0;
      }
      balls.show(sight, shown, least(camera, frame));
    },
  });
}
