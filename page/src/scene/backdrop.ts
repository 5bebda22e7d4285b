// What a scene shows besides its widgets: a picture, a floor, the edges of its box, and a scale.

import { tickStep } from "d3-array";

import type { Unit } from "../manifest";
import { showNumber, withUnit } from "../show";
import { themeColour } from "../theme";
import { axes, type Box } from "./camera";
import type { Painter } from "./painter";

export function paintPicture({ context, camera }: Painter, picture: HTMLImageElement): void {
  if (picture.naturalWidth === 0) return;
  const cover = Math.max(camera.width / picture.naturalWidth, camera.height / picture.naturalHeight);
  const [width, height] = [cover * picture.naturalWidth, cover * picture.naturalHeight];
  context.drawImage(picture, (camera.width - width) / 2, (camera.height - height) / 2, width, height);
}

export function paintFloor(painter: Painter, box: Box, height: number): void {
  const { context, camera } = painter;
  context.fillStyle = themeColour("floor");
  if (!camera.solid) {
    const level = camera.project([0, height, 0])[1];
    context.fillRect(0, level, camera.width, Math.max(camera.height - level, 0));
    context.fillStyle = themeColour("muted");
    context.fillRect(0, level, camera.width, 1.5);
    return;
  }
  const tiles = 8;
  const side = Math.max(box.size[0], box.size[2]);
  const along = (axis: 0 | 2, tile: number): number =>
    (box.low[axis] + box.high[axis]) / 2 + (tile / tiles - 0.5) * Math.max(box.size[axis], side / 2);
  const at = (x: number, z: number) => camera.project([along(0, x), height, along(2, z)]);
  painter.stroke([at(0, 0), at(tiles, 0), at(tiles, tiles), at(0, tiles)], 1, themeColour("floor"));
  context.fill();
  for (let tile = 0; tile <= tiles; tile++) {
    painter.stroke([at(tile, 0), at(tile, tiles)], 1, themeColour("line"));
    painter.stroke([at(0, tile), at(tiles, tile)], 1, themeColour("line"));
  }
}

export function paintEdges(painter: Painter, box: Box): void {
  for (let corner = 0; corner < 8; corner++) {
    for (const other of axes.map((axis) => corner | (1 << axis)).filter((number) => number !== corner)) {
      const ends = [corner, other].map((number) => painter.camera.project(box.corner(number)));
      painter.stroke(ends, 1, themeColour("line"));
    }
  }
}

/** With a halo, so that it can be read over anything. */
export function paintLabel({ context }: Painter, text: string, across: number, down: number): void {
  [context.lineWidth, context.strokeStyle, context.fillStyle] = [3, themeColour("stage"), themeColour("text")];
  context.strokeText(text, across, down);
  context.fillText(text, across, down);
}

export function paintScale(painter: Painter, unit: Unit): void {
  const { camera } = painter;
  const length = tickStep(0, 70 / (camera.scale * unit.factor), 1);
  const [left, right, level] = [12, 12 + length * unit.factor * camera.scale, camera.height - 12];
  const bar = [left, right].map((across): [number, number, number] => [across, level, 0]);
  painter.stroke(bar, 4, themeColour("stage"));
  painter.stroke(bar, 1.5, themeColour("text"));
  paintLabel(painter, withUnit(showNumber(length), unit), left, level - 6);
}
