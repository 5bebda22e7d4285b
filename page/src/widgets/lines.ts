import { Vector3 } from "three";

import type { Colour } from "../manifest";
import type { Panel } from "../panel";
import { packedTheme } from "../scene/backdrop";
import { blend, Colouring } from "../scene/colouring";
import { placedAt, points, toUnits } from "../scene/layer";
import { sceneOf } from "../scene/scene";
import type { Sight } from "../scene/shapes/shape";
import { Strokes } from "../scene/shapes/strokes";
import { liveRows, reader, type Widget } from "../values";

const plainPixels = 2;
const pointsInTurn = 16;
// The share of a coil's length, at each end, that is straight wire.
const lead = 0.15;
// So many coils are too small to look like coils.
const mostCoils = 500;
// A casing is this many pixels wider than its line. A thin line needs one if its brightness is so near to the stage's.
const casingPixels = 2;
const widestCased = 8;
const leastContrast = 0.2;

function brightness(colour: Colour): number {
  return (0.3 * (colour & 255) + 0.6 * ((colour >>> 8) & 255) + 0.1 * ((colour >>> 16) & 255)) / 255;
}

/** Calls `piece` along a helix, which in 2D is seen nearly from the side. */
function wind(from: Vector3, to: Vector3, radius: number, turns: number, deep: boolean, piece: Piece): void {
  const along = to.clone().sub(from);
  const upright = Math.abs(along.z) > 0.9 * along.length();
  const across = new Vector3(Number(upright), 0, Number(!upright)).cross(along).setLength(radius);
  const slant = (0.3 * (1 - 2 * lead)) / turns;
  const out = deep ? across.clone().cross(along).setLength(radius) : along.clone().multiplyScalar(-slant);
  const [last, next, count] = [from.clone(), new Vector3(), turns * pointsInTurn];
  for (let at = 0; at <= count; at++) {
    const angle = (2 * Math.PI * at) / pointsInTurn;
    // In 3D the wire leaves the axis during its first quarter turn, and comes back during its last.
    const spread = deep ? Math.min((4 * Math.min(at, count - at)) / pointsInTurn, 1) : 1;
    next.lerpVectors(from, to, lead + ((1 - 2 * lead) * at) / count).addScaledVector(across, spread * Math.sin(angle));
    piece(last, next.addScaledVector(out, deep ? spread * Math.cos(angle) : Math.cos(angle) - 1));
    last.copy(next);
  }
  piece(last, to);
}

type Piece = (from: Vector3, to: Vector3) => void;

export function lines(widget: Widget, panel: Panel): void {
  const position = widget.column("position");
  const ends = widget.optional("ends") && widget.column("ends");
  const width = widget.optional("width");
  const colouring = new Colouring(widget, "colour");
  const { coilTurns } = widget.program.style;
  const strokes = new Strokes("wire");

  /** With `cased`, it traces what goes behind a line that might not show against its ground. */
  const trace = (sight: Sight, count: number, coils: boolean, cased: boolean): void => {
    const { camera, frame } = sight;
    const [point, colourOf] = [points(position, frame), colouring.reader(frame)];
    const [end, widthOf] = [ends && reader(ends, frame), width && reader(width, frame)];
    const [from, to, pixel] = [new Vector3(), new Vector3(), camera.pixel / camera.unit];
    const stage = brightness(packedTheme("stage"));
    for (let line = 0; line < count; line++) {
      let colour = colourOf(line);
      const shows = sight.ground === "plain" && Math.abs(brightness(colour) - stage) > leastContrast;
      if (cased && shows) continue;
      if (cased) colour = blend(colour, brightness(colour) < 0.55 ? 255 : 0, 0.75);
      toUnits(sight, point(end?.(line, 0) ?? line, from));
      toUnits(sight, point(end?.(line, 1) ?? line + 1, to));
      const given = widthOf && widthOf(line) / camera.unit;
      const radius = given === undefined ? pixel * Math.min((0.07 * camera.width) / count, 12) : given / 2;
      const coiled = coils && radius > pixel;
      const thickness = coiled ? Math.min(pixel + radius / 8, 3.5 * pixel) : (given ?? 0);
      if (cased && thickness > widestCased * pixel) continue;
      const [pixels, extra] = [given === undefined && !coiled ? plainPixels : 1, cased ? casingPixels : 0];
      const piece: Piece = (start, finish) =>
        strokes.add(start, finish, colour, pixels + extra, thickness + extra * pixel);
      if (coiled) wind(from, to, radius, coilTurns, camera.deep, piece);
      else if (!from.equals(to)) piece(from, to);
    }
  };

  sceneOf(panel).add({
    ...placedAt(widget),
    inputs: [position, ends, width],
    colouring,
    draw(sight) {
      const { camera, frame } = sight;
      const count = ends ? liveRows(ends, frame) : Math.max(liveRows(position, frame) - 1, 0);
      const coils = widget.text("style") === "coil" && count <= mostCoils;
      // Lines over a field, and those on a colour bar, have the colours that were chosen for them there.
      const cases = !camera.deep && sight.ground !== "field" && colouring.mode !== "scale";
      strokes.draw(sight, count * (coils ? coilTurns * pointsInTurn + 2 : 1) * (cases ? 2 : 1), () => {
        if (cases) trace(sight, count, coils, true);
        trace(sight, count, coils, false);
      });
    },
  });
}
