// Straight pieces of line, each a strip that faces the eye.

import type { Vector3 } from "three";

import type { Colour } from "../../manifest";
import { type Shader, Shape, type Sight } from "./shape";
import { Colours, Numbers } from "./table";

/** A `wire` has round ends, and in 3D is lit and casts a shadow. `ink` has square ends and is flat. */
type Look = "wire" | "ink";

function shaderOf(look: Look): Shader {
  const wire = look === "wire";
  const shared = /* glsl */ `
    // Along the piece from its start, across it, and its length, in half widths.
    varying vec3 place;
    varying vec3 side;`;
  const vertex = /* glsl */ `
    uniform highp sampler2D ends, colours;
    void shape(int corner) {
      int row = corner / 6;
      vec4 first = rowOf(ends, 2 * row), last = rowOf(ends, 2 * row + 1);
      vec2 at = square(corner);
      vec3 end = at.x < 0.0 ? first.xyz : last.xyz, eye = toEye(end);
      float small = pixelAt(end), radius = 0.5 * max(first.w, last.w * small), margin = 1.0 + small / radius;
      vec3 across = cross(last.xyz - first.xyz, eye);
      float span = length(across);
      side = span > 1e-9 ? across / span : eyeAxis(1);
      float cap = ${wire ? "margin" : "0.0"};
      place = vec3(max(at.x, 0.0) * span / radius + at.x * cap, at.y * margin, span / radius);
      spot = end + radius * (at.y * margin * side + at.x * cap * cross(eye, side));
      #if defined(DEEP) && !defined(SHADOW)
        // Its near side, and a little more, so that a line on a surface shows.
        spot += eye * (radius + small);
      #endif
      tint = rowOf(colours, row);
    }`;
  const fragment = /* glsl */ `
    vec4 shade() {
      float beyond = ${wire ? "place.x - clamp(place.x, 0.0, place.z)" : "0.0"};
      cover = inside(length(vec2(beyond, place.y)) - 1.0);
      float aside = clamp(place.y, -1.0, 1.0);
      vec3 normal = aside * side + sqrt(1.0 - aside * aside) * toEye(spot);
      #ifdef SHADOW
        cover = step(0.5, cover);
      #endif
      return ${wire ? "vec4(lit(tint.rgb, spot, normal), tint.a)" : "tint"};
    }`;
  return { shared, vertex, fragment, casts: wire };
}

export class Strokes {
  private readonly ends = new Numbers();
  private readonly colours = new Colours();
  private readonly shape: Shape;
  private numbers: Float32Array = new Float32Array();
  private tints: Uint32Array = new Uint32Array();
  private count = 0;

  constructor(look: Look) {
    this.shape = new Shape(shaderOf(look), { ends: this.ends, colours: this.colours });
  }

  /** `trace` adds up to `most` pieces. */
  draw(sight: Sight, most: number, trace: () => void): void {
    [this.numbers, this.tints, this.count] = [this.ends.write(2 * most), this.colours.write(most), 0];
    trace();
    const count = Math.min(this.count, most);
    this.shape.show(sight, 6 * count, this.colours.veiled(count));
  }

  /** The ends and the `width` are in the camera's units. It is at least so many `pixels` wide. */
  add(from: Vector3, to: Vector3, colour: Colour, pixels: number, width = 0): void {
    if (!Number.isFinite(from.x + from.y + from.z + to.x + to.y + to.z + width)) return;
    const { numbers } = this;
    const at = 8 * this.count;
    from.toArray(numbers, at);
    numbers[at + 3] = width;
    to.toArray(numbers, at + 4);
    numbers[at + 7] = pixels;
    this.tints[this.count++] = colour;
  }
}
