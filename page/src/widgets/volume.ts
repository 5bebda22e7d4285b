// A lattice as a translucent cloud: its layers of cells across the line of sight, drawn from back to front.

import { greatest } from "d3-array";
import { Data3DTexture, LinearFilter, RedFormat, Vector3 } from "three";

import type { Panel } from "../panel";
import { axes } from "../scene/camera";
import { Colouring } from "../scene/colouring";
import { renderer } from "../scene/renderer";
import { sceneOf } from "../scene/scene";
import { type Shader, Shape } from "../scene/shapes/shape";
import { Colours } from "../scene/shapes/table";
import { cornersOfLattice } from "../scene/slice";
import type { Frame } from "../sources/source";
import { capacity, numberOf, type Widget } from "../values";

// `across` is the axis across the layers, `order` says which way they are counted, and `own` is a share of each side.
const shader: Shader = {
  shared: "uniform vec3 across; varying vec3 own;",
  vertex: /* glsl */ `
    uniform vec3 origin, size;
    uniform float layers, order;
    void shape(int corner) {
      float level = 0.5 + order * ((float(corner / 6) + 0.5) / layers - 0.5);
      vec2 side = 0.5 + 0.5 * square(corner);
      own = level * across + side.x * across.yzx + side.y * across.zxy;
      spot = origin + own * size;
      tint = vec4(1);
    }`,
  // `clear` is the rank that hides nothing, and `depth` the optical depth of the thickest layer, seen square on.
  fragment: /* glsl */ `
    uniform highp sampler3D ranks;
    uniform highp sampler2D palette;
    uniform float clear, depth;
    vec4 shade() {
      float rank = 255.0 * texture(ranks, own).r;
      // A diverging map has no one middle colour, so its two nearest are clear.
      float thickness = max(abs(rank - clear) - fract(clear), 0.0) / (255.0 - clear);
      float slant = max(abs(dot(toEye(spot), across)), 0.1);
      return vec4(rowOf(palette, int(rank + 0.5)).rgb, 1.0 - exp(-depth * thickness / slant));
    }`,
  misty: true,
};

export function volume(widget: Widget, panel: Panel): void {
  const lattice = widget.column("quantity");
  const { extent, spacing } = lattice;
  const longest = renderer().largest(3);
  if (Math.max(...extent) > longest) throw new Error(`This device draws volumes of up to ${longest} cells a side.`);
  const colouring = new Colouring(widget, "quantity");
  const corners = cornersOfLattice(lattice);
  const ranks = new Uint8Array(capacity(lattice));
  const texture = new Data3DTexture(ranks, ...extent);
  texture.setValues({ format: RedFormat, minFilter: LinearFilter, magFilter: LinearFilter });
  const palette = new Colours();
  palette.write(colouring.palette.length).set(colouring.palette);
  const uniforms = {
    ranks: { value: texture },
    palette,
    across: { value: new Vector3() },
    origin: { value: new Vector3() },
    size: { value: new Vector3() },
    layers: { value: 1 },
    order: { value: 1 },
    clear: { value: colouring.diverges ? 255 / 2 : 0 },
    depth: { value: 1 },
  };
  const shape = new Shape(shader, uniforms);
  let loaded: Frame | undefined;

  sceneOf(panel).add({
    dimensions: 3,
    ruler: lattice,
    inputs: [],
    colouring,
    corners,
    draw(sight) {
      const { camera, frame } = sight;
      if (frame !== loaded) {
        const rank = colouring.ranks((loaded = frame));
        for (let row = 0; row < ranks.length; row++) {
          const level = rank(row);
          ranks[row] = Number.isNaN(level) ? uniforms.clear.value : level;
        }
        texture.needsUpdate = true;
      }
      // The axis whose layers the line of sight crosses most often.
      const axis = greatest(axes, (one) => Math.abs(camera.toward.getComponent(one)) / spacing[one]) ?? 2;
      const given = Math.abs(numberOf(widget.optional("visibility"), frame) ?? 0);
      const visibility = given || widget.program.style.visibility * Math.max(...corners.max);
      uniforms.across.value.setScalar(0).setComponent(axis, 1);
      uniforms.origin.value = camera.inUnits(corners.min);
      uniforms.size.value.copy(corners.max).divideScalar(camera.unit);
      uniforms.layers.value = extent[axis];
      uniforms.order.value = Math.sign(camera.toward.getComponent(axis));
      uniforms.depth.value = spacing[axis] / visibility;
      shape.show(sight, 6 * extent[axis]);
    },
  });
}
