// What the reader sees at a pixel.

import { greatest, least } from "d3-array";
import { type Box3, type Ray, Vector3 } from "three";

import type { Colour } from "../manifest";
import type { Frame } from "../sources/source";
import type { Camera, Pixel } from "./camera";
import type { Anchor, Layer, Probe } from "./layer";

export interface Taken {
  layer: Layer;
  anchor: Anchor;
}

// Pixels by which a finger may miss. What is no more than this behind something else, such as its own pin, is seen too.
const slack = 14;

/** How far along the ray it meets a ball, or with `slack` passes by it. */
export function distanceToBall({ ray, camera, slack }: Probe, centre: Vector3, radius: number): number | undefined {
  const reach = radius + slack * camera.pixelAt(centre);
  const missed = ray.distanceSqToPoint(centre);
  if (!(missed <= reach * reach)) return undefined;
  const along = centre.dot(ray.direction) - ray.origin.dot(ray.direction);
  return along - Math.sqrt(Math.max(radius * radius - missed, 0));
}

const met = new Vector3();
const passed = new Vector3();

/** The same for a triangle, which the ray may miss by `reach` metres. */
export function distanceToTriangle(ray: Ray, a: Vector3, b: Vector3, c: Vector3, reach: number): number | undefined {
  const passes = (from: Vector3, to: Vector3): boolean => {
    ray.distanceSqToSegment(from, to, met, passed);
    return met.distanceTo(passed) <= reach;
  };
  const meets = ray.intersectTriangle(a, b, c, false, met) !== null;
  return meets || (reach > 0 && (passes(a, b) || passes(b, c) || passes(c, a)))
    ? met.distanceTo(ray.origin)
    : undefined;
}

/** Whether a row of this colour, which cannot be dragged, is in the way of those that can. */
export function hides({ camera, slack }: Probe, colour: Colour): boolean {
  return camera.deep && slack === 0 && colour >>> 24 >= 128;
}

/** How far the ray goes before it meets something that cannot be seen through. */
export function clearDistance(layers: Layer[], camera: Camera, frame: Frame, ray: Ray): number {
  return Math.min(...layers.map((layer) => layer.hit?.({ camera, frame, ray, slack: 0 })?.distance ?? Infinity));
}

/** The row that can be dragged from a pixel: the one that is seen there, or else one that is seen close by. */
export function pick(layers: Layer[], camera: Camera, frame: Frame, pixel: Pixel): Taken | undefined {
  const ray = camera.ray(pixel);
  const offered = layers.filter((layer) => layer.handle);
  const clear = camera.deep && offered.length > 0 ? clearDistance(layers, camera, frame, ray) : Infinity;
  const farthest = clear + slack * camera.pixelAt(ray.at(Number.isFinite(clear) ? clear : 0, new Vector3()));
  for (const missed of [0, slack / 4, slack]) {
    const found = offered.flatMap((layer) => {
      const hit = layer.hit?.({ camera, frame, ray, slack: missed });
      return hit?.anchor && hit.distance <= farthest ? [{ layer, anchor: hit.anchor, distance: hit.distance }] : [];
    });
    const best = camera.deep ? least(found, ({ distance }) => distance) : found.at(-1);
    if (best) return best;
  }
  return undefined;
}

/** Where a press lands in a scene that has nothing to drag: on the nearest slice, or else halfway through the box. */
export function landing(layers: Layer[], camera: Camera, box: Box3, pixel: Pixel): Vector3 | undefined {
  const ray = camera.ray(pixel);
  if (!camera.deep) return ray.origin.setZ(0);
  const slices = layers.flatMap((layer) => (layer.plane && ray.intersectBox(layer.plane(), new Vector3())) ?? []);
  if (slices.length > 0) return greatest(slices, (point) => point.dot(camera.toward));
  const beyond = 2 * (box.distanceToPoint(ray.origin) + box.min.distanceTo(box.max));
  const back = ray.clone().recast(beyond);
  back.direction.negate();
  const near = box.containsPoint(ray.origin) ? ray.origin : ray.intersectBox(box, new Vector3());
  const far = back.intersectBox(box, new Vector3());
  return near && far ? near.lerp(far, 0.5) : undefined;
}
