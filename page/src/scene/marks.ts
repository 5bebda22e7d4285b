// What is painted over a scene: names, a scale, and the marks of dragging.

import { tickStep } from "d3-array";
import { Ray } from "three";

import type { Context } from "../canvas";
import type { Unit } from "../manifest";
import { showNumber, withUnit } from "../show";
import type { Frame } from "../sources/source";
import { themeColour } from "../theme";
import type { Camera, Pixel } from "./camera";
import type { Layer } from "./layer";
import { clearDistance } from "./picking";

/** It is worked out with the picture that it belongs to, and painted when that is ready. */
export type Mark = (context: Context) => void;

const lineHeight = 13;

/** With a halo, as are all marks, so that it can be seen over anything. */
function label(context: Context, text: string, across: number, down: number): void {
  [context.lineWidth, context.strokeStyle, context.fillStyle] = [3, themeColour("stage"), themeColour("text")];
  context.strokeText(text, across, down);
  context.fillText(text, across, down);
}

function stroke(context: Context, path: Path2D, colour: string, width: number): void {
  context.lineCap = context.lineJoin = "round";
  [context.lineWidth, context.strokeStyle] = [width + 2.5, themeColour("stage")];
  context.stroke(path);
  [context.lineWidth, context.strokeStyle] = [width, themeColour(colour)];
  context.stroke(path);
}

function ring([across, down]: Pixel, radius: number): Path2D {
  const path = new Path2D();
  path.arc(across, down, radius, 0, 2 * Math.PI);
  return path;
}

/** In perspective it is true at the centre of the view. It is one line high, to fit the margin below what is shown. */
export function scaleMark({ pixel, height }: Camera, unit: Unit): Mark {
  const length = tickStep(0, (70 * pixel) / unit.factor, 1);
  const width = (length * unit.factor) / pixel;
  return (context) => {
    stroke(context, new Path2D(`M12 ${height - 7}h${width}`), "text", 1.5);
    label(context, withUnit(showNumber(length), unit), 18 + width, height - 3);
  };
}

/** Earlier rows come first, and a name that would cover another is left out until the reader zooms in. */
export function nameMarks(layers: Layer[], camera: Camera, frame: Frame, widthOf: (text: string) => number): Mark[] {
  const taken: { left: number; right: number; down: number }[] = [];
  const { eye } = camera;
  return layers
    .flatMap((layer) => layer.names?.(camera, frame) ?? [])
    .flatMap(({ text, point, radius }): Mark[] => {
      const [across, down] = camera.project(point) ?? [NaN, NaN];
      const left = across + radius / camera.pixelAt(point) + 4;
      const right = left + widthOf(text);
      if (!text || Number.isNaN(left) || !camera.shows([across, down])) return [];
      if (taken.some((other) => left < other.right && right > other.left && Math.abs(down - other.down) < lineHeight))
        return [];
      // A cube's corner is nearly two radii from its centre.
      const clear = (): number => clearDistance(layers, camera, frame, new Ray(eye).lookAt(point)) + 2 * radius;
      if (camera.deep && clear() < eye.distanceTo(point)) return [];
      taken.push({ left, right, down });
      return [(context) => label(context, text, left, down + 4)];
    });
}

/** Four arrows and a word. */
export function invitationMark([across, down]: Pixel): Mark {
  const arrows = "m-10 0h20m-3-3 3 3-3 3m-14-6-3 3 3 3m7-13v20m-3-3 3 3 3-3m-6-14 3-3 3 3";
  return (context) => {
    stroke(context, new Path2D(`M${across} ${down}${arrows}`), "text", 1.5);
    label(context, "drag", across + 15, down - 8);
  };
}

export function hoverMark(at: Pixel): Mark {
  return (context) => stroke(context, ring(at, 7), "accent", 2);
}

/** A dot on the point that is held, and a line from there to where it is pulled. */
export function heldMark(at: Pixel, target: Pixel): Mark {
  return (context) => {
    const path = ring(target, 7);
    path.addPath(new Path2D(`M${at.join(" ")}L${target.join(" ")}`));
    stroke(context, path, "accent", 2);
    stroke(context, ring(at, 1.5), "accent", 4);
  };
}
