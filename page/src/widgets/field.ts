import { Vector2, Vector3 } from "three";

import { element, setText } from "../dom";
import type { Triple } from "../manifest";
import type { Panel } from "../panel";
import type { Axis } from "../scene/camera";
import { Colouring } from "../scene/colouring";
import { toUnits } from "../scene/layer";
import { sceneOf } from "../scene/scene";
import { type Shader, Shape } from "../scene/shapes/shape";
import { Colours } from "../scene/shapes/table";
import { cornersOfLattice, Slice } from "../scene/slice";
import { showQuantity } from "../show";
import type { Frame } from "../sources/source";
import type { Widget } from "../values";

// It is not lit, so that its colours can be read off the bar.
const shader: Shader = {
  shared: "uniform vec2 cells; varying vec2 cell;",
  vertex: /* glsl */ `
    uniform vec3 origin, first, second;
    void shape(int corner) {
      vec2 side = 0.5 + 0.5 * square(corner);
      spot = origin + side.x * first + side.y * second;
      cell = side * cells;
      tint = vec4(1);
    }`,
  fragment: /* glsl */ `
    uniform highp sampler2D colours;
    vec4 shade() {
      ivec2 at = ivec2(clamp(cell, vec2(0), cells - 0.5));
      return rowOf(colours, at.x + int(cells.x) * at.y);
    }`,
  backing: "hides",
};

function controls(slice: Slice): HTMLElement {
  const { extent, spacingUnit } = slice.lattice;
  const names = ["x", "y", "z"].map((name) => element("option", {}, name));
  const axis = element("select", { "aria-label": "The axis across the slice" }, ...names);
  const index = element("input", { type: "range", min: "0", "aria-label": "The slice's position" });
  const level = element("span");
  const show = (): void => {
    index.max = String(extent[slice.axis] - 1);
    index.value = String(slice.index);
    setText(level, showQuantity(slice.level, spacingUnit, 3));
  };
  axis.selectedIndex = slice.axis;
  axis.addEventListener("input", () => {
    slice.axis = axis.selectedIndex as Axis;
    slice.index = Math.floor(extent[slice.axis] / 2);
    show();
  });
  index.addEventListener("input", () => {
    slice.index = index.valueAsNumber;
    show();
  });
  show();
  return element("span", { class: "bar" }, element("b", {}, "slice"), axis, index, level);
}

function fill(slice: Slice, colourOf: (row: number) => number, into: Uint32Array): void {
  const { extent } = slice.lattice;
  const pitches: Triple = [1, extent[0], extent[0] * extent[1]];
  const [u, v] = slice.plane;
  const [cells, pitch] = [extent[u], pitches[u]];
  for (let line = 0, at = 0; line < extent[v]; line++) {
    const first = slice.index * pitches[slice.axis] + line * pitches[v];
    for (let cell = 0; cell < cells; cell++) into[at++] = colourOf(first + cell * pitch);
  }
}

/** Shows `quantity` on a colour bar or, for a lattice that the program itself colours, `colour`. */
export function field(widget: Widget, panel: Panel): void {
  const name = widget.optional("colour") ? "colour" : "quantity";
  const lattice = widget.column(name);
  if (lattice.rank === 0) throw new Error(`A field shows a lattice, but ${lattice.name} belongs to a table.`);
  const colouring = new Colouring(widget, name);
  const slice = new Slice(lattice);
  const uniforms = {
    colours: new Colours(),
    cells: { value: new Vector2() },
    origin: { value: new Vector3() },
    first: { value: new Vector3() },
    second: { value: new Vector3() },
  };
  const shape = new Shape(shader, uniforms);
  let loaded: { frame: Frame; axis: Axis; index: number } | undefined;

  sceneOf(panel).add({
    dimensions: lattice.rank,
    ruler: lattice,
    inputs: [],
    colouring,
    corners: cornersOfLattice(lattice),
    controls: lattice.rank === 3 ? controls(slice) : undefined,
    plane: () => slice.corners,
    draw(sight) {
      const { camera, frame } = sight;
      const { axis, index, corners, plane } = slice;
      const cells = uniforms.cells.value.fromArray(plane.map((one) => lattice.extent[one]));
      if (loaded?.frame !== frame || loaded.axis !== axis || loaded.index !== index) {
        fill(slice, colouring.reader(frame), uniforms.colours.write(cells.x * cells.y));
        loaded = { frame, axis, index };
      }
      const side = (along: Axis): Vector3 =>
        new Vector3().setComponent(along, corners.max.getComponent(along) / camera.unit);
      [uniforms.first.value, uniforms.second.value] = [side(plane[0]), side(plane[1])];
      uniforms.origin.value = toUnits(sight, corners.min);
      shape.show(sight, 6);
    },
  });
}
