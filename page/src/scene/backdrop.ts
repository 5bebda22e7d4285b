// What a scene shows behind its widgets: a picture, a floor and the edges of its box.

import { tickStep } from "d3-array";
import { type Box3, CanvasTexture, Color, LinearSRGBColorSpace, Vector2, Vector3 } from "three";

import { contextOf } from "../canvas";
import { element } from "../dom";
import type { Colour } from "../manifest";
import { themeColour } from "../theme";
import { axes, type Camera, cornersOf } from "./camera";
import { type Shader, Shape, type Sight } from "./shapes/shape";
import { Strokes } from "./shapes/strokes";

/** As the style sheet writes it: shaders convert no colours. */
function themed(name: string): Color {
  return new Color().setStyle(themeColour(name), LinearSRGBColorSpace);
}

export function packedTheme(name: string): Colour {
  const { r, g, b } = themed(name).multiplyScalar(255);
  return (Math.round(r) | (Math.round(g) << 8) | (Math.round(b) << 16) | (255 << 24)) >>> 0;
}

const tilesAcrossBox = 8;
// The floor has faded away at so many of the box's radii from its middle, and is drawn for so many units.
const floorRadii = 4;
const widestFloor = 60;

const tiles: Shader = {
  shared: "uniform vec3 middle; uniform float reach;",
  vertex: /* glsl */ `
    void shape(int corner) {
      vec2 at = clamp(middle.xz + reach * square(corner), -${widestFloor}.0, ${widestFloor}.0);
      spot = vec3(at.x, middle.y, at.y);
      tint = vec4(1);
    }`,
  fragment: /* glsl */ `
    uniform vec3 even, odd;
    uniform vec2 phase;
    uniform float tile;
    const vec3 shaded = vec3(0.66, 0.69, 0.75);
    vec4 shade() {
      // The mean of a square wave over the pixel, along each axis.
      vec2 place = spot.xz / tile + phase, blur = fwidth(place) + 1e-4;
      vec2 wave = 2.0 * (abs(fract(0.5 * place - 0.25 * blur) - 0.5) - abs(fract(0.5 * place + 0.25 * blur) - 0.5)) / blur;
      vec3 colour = mix(even, odd, 0.5 - 0.5 * wave.x * wave.y) * mix(shaded, vec3(1), sunshine(spot, vec3(0, 0.1, 0)));
      float far = max(distance(spot, middle) / reach, length(spot.xz) / ${widestFloor}.0);
      return vec4(colour, 1.0 - smoothstep(0.25, 1.0, far));
    }`,
};

export class Backdrop {
  picture: HTMLImageElement | undefined;
  private painted: { key: string; texture: CanvasTexture } | undefined;
  private readonly strokes = new Strokes("ink");
  private readonly floor = {
    middle: { value: new Vector3() },
    reach: { value: 1 },
    tile: { value: 1 },
    phase: { value: new Vector2() },
    even: { value: new Color() },
    odd: { value: new Color() },
  };
  private tiles: Shape | undefined;

  /** A floor that the program has not `placed` hides nothing. */
  draw(
    sight: Sight,
    box: Box3,
    floor: number | undefined,
    { boxed, placed }: Record<"boxed" | "placed", boolean>,
  ): void {
    const { world, camera } = sight;
    this.tiles ??= new Shape({ ...tiles, backing: placed ? "hides" : "sheer" }, this.floor);
    world.background = this.covering(camera) ?? themed("stage");
    if (floor !== undefined && camera.deep) this.drawTiles(sight, box, floor);
    if (floor !== undefined && !camera.deep) this.drawGround(sight, floor);
    if (boxed && camera.deep) this.drawEdges(sight, box);
  }

  private covering({ width, height }: Camera): CanvasTexture | undefined {
    const { picture } = this;
    if (!picture?.naturalWidth) return undefined;
    const key = `${width} ${height} ${themeColour("stage")}`;
    if (this.painted?.key === key) return this.painted.texture;
    const canvas = element("canvas");
    [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    const context = contextOf(canvas);
    context.fillStyle = themeColour("stage");
    context.fillRect(0, 0, canvas.width, canvas.height);
    const cover = Math.max(canvas.width / picture.naturalWidth, canvas.height / picture.naturalHeight);
    const [across, down] = [cover * picture.naturalWidth, cover * picture.naturalHeight];
    context.drawImage(picture, (canvas.width - across) / 2, (canvas.height - down) / 2, across, down);
    this.painted?.texture.dispose();
    this.painted = { key, texture: new CanvasTexture(canvas) };
    return this.painted.texture;
  }

  private drawTiles(sight: Sight, box: Box3, height: number): void {
    const { camera } = sight;
    const { middle, reach, tile, phase, even, odd } = this.floor;
    const size = box.getSize(new Vector3());
    const diagonal = size.length() || camera.unit;
    const side = tickStep(0, Math.max(size.x, size.z, diagonal / 2), tilesAcrossBox);
    middle.value = camera.inUnits(box.getCenter(new Vector3()).setY(height));
    // So that what lies flat on the floor shows.
    middle.value.y -= camera.pixel / camera.unit / 2;
    reach.value = (floorRadii * diagonal) / 2 / camera.unit;
    tile.value = side / camera.unit;
    phase.value.set((camera.centre.x / side) % 2, (camera.centre.z / side) % 2);
    [even.value, odd.value] = [themed("floor"), themed("tile")];
    this.tiles?.show(sight, 6);
  }

  private drawGround(sight: Sight, height: number): void {
    const { camera, level } = sight;
    const top = Math.min((height - camera.centre.y) / camera.unit, 2);
    const half = camera.width / camera.height;
    const band = (depth: number, colour: string): void => {
      const [from, to] = [-half, half].map((x) => new Vector3(x, top - depth / 2, level(0)));
      if (from && to) this.strokes.add(from, to, packedTheme(colour), 0, depth);
    };
    this.strokes.draw(sight, 2, () => {
      band(4, "floor");
      band((1.5 * camera.pixel) / camera.unit, "muted");
    });
  }

  private drawEdges(sight: Sight, box: Box3): void {
    const corners = cornersOf(box).map((corner) => sight.camera.inUnits(corner));
    this.strokes.draw(sight, 12, () => {
      for (const [number, from] of corners.entries()) {
        for (const axis of axes) {
          const to = corners[number | (1 << axis)];
          if (to && to !== from) this.strokes.add(from, to, packedTheme("edge"), 1);
        }
      }
    });
  }
}
