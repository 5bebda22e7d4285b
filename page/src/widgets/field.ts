import { contextOf } from "../canvas";
import { element, setText } from "../dom";
import type { Column, Triple } from "../manifest";
import type { Panel } from "../panel";
import { Box, difference, triple } from "../scene/camera";
import { Colouring } from "../scene/colouring";
import { showQuantity } from "../show";
import { capacity, type Widget } from "../values";

type Axis = 0 | 1 | 2;

// A lattice with one axis is a band of this height for its length.
const bandShare = 1 / 8;

/** The layer of cells at `index` along `axis`. */
class Slice {
  axis: Axis = 2;
  index: number;
  readonly size: Triple;

  constructor(private readonly lattice: Column) {
    const { extent, spacing, rank } = lattice;
    this.index = Math.floor(extent[2] / 2);
    this.size = triple((axis) => (axis < rank ? extent[axis] * spacing[axis] : 0));
    if (rank === 1) this.size[1] = this.size[0] * bandShare;
  }

  /** The two axes that lie in it. */
  get plane(): [Axis, Axis] {
    return [this.axis === 0 ? 1 : 0, this.axis === 2 ? 1 : 2];
  }

  get level(): number {
    return ((this.index + 0.5) * this.size[this.axis]) / this.lattice.extent[this.axis];
  }

  /** The point at these shares of its two sides. */
  point(first: number, second: number): Triple {
    const [u, v] = this.plane;
    return triple((axis) => (axis === u ? first * this.size[u] : axis === v ? second * this.size[v] : this.level));
  }

  controls(): HTMLElement {
    const { extent, spacingUnit } = this.lattice;
    const names = ["x", "y", "z"].map((name) => element("option", {}, name));
    const axis = element("select", { "aria-label": "The axis across the slice" }, ...names);
    const index = element("input", { type: "range", min: "0", "aria-label": "The slice's position" });
    const level = element("span");
    const show = (): void => {
      index.max = String(extent[this.axis] - 1);
      index.value = String(this.index);
      setText(level, showQuantity(this.level, spacingUnit, 3));
    };
    axis.selectedIndex = this.axis;
    axis.addEventListener("input", () => {
      this.axis = axis.selectedIndex as Axis;
      this.index = Math.floor(extent[this.axis] / 2);
      show();
    });
    index.addEventListener("input", () => {
      this.index = index.valueAsNumber;
      show();
    });
    show();
    return element("span", { class: "bar" }, element("b", {}, "slice"), axis, index, level);
  }
}

// `view.own` holds the slice's axis, its level, and its index.
function wgsl({ extent }: Column, size: Triple): string {
  return /* wgsl */ `
    const extent = vec3f(${extent.join()});
    fn shape(item: u32, corner: u32) -> Corner {
      let side = square(corner);
      let axis = u32(view.own.x);
      var share = array(vec3f(0, side), vec3f(side.x, 0, side.y), vec3f(side, 0))[axis];
      var point = share * vec3f(${size.map((side) => side.toExponential()).join()});
      var cell = share * extent;
      point[axis] = view.own.y;
      cell[axis] = view.own.z + 0.5;
      return cornerAt(project(point), vec4f(), cell);
    }
    fn shade(at: Corner) -> Shade {
      let cell = vec3u(clamp(at.own, vec3f(), extent - 0.5));
      return Shade(tint(cell.x + ${extent[0]} * (cell.y + ${extent[1]} * cell.z)), 0);
    }`;
}

/** Shows `quantity` on a colour bar or, for a lattice that the program itself colours, `colour`. */
export function field(widget: Widget, panel: Panel): void {
  const name = widget.optional("colour") ? "colour" : "quantity";
  const lattice = widget.column(name);
  if (lattice.rank === 0) throw new Error(`A field shows a lattice, but ${lattice.name} belongs to a table.`);
  const { extent } = lattice;
  const strides: Triple = [1, extent[0], extent[0] * extent[1]];
  const colouring = new Colouring(widget, name);
  const slice = new Slice(lattice);
  const corners = new Box();
  corners.include([0, 0, 0]);
  corners.include(slice.size);
  const sheet = element("canvas");

  panel.scene().add({
    dimensions: lattice.rank,
    ruler: lattice,
    inputs: {},
    colouring,
    // A cell is one pixel of an image, which costs much less than a shape.
    size: capacity(lattice) / 16,
    corners,
    controls: lattice.rank === 3 ? slice.controls() : undefined,
    shader: {
      code: wgsl(lattice, slice.size),
      corners: 4,
      items: () => 1,
      own: () => [slice.axis, slice.level, slice.index],
    },
    paint(painter, frame) {
      const [u, v] = slice.plane;
      const image = new ImageData(extent[u], extent[v]);
      const [pixels, colourOf] = [new Uint32Array(image.data.buffer), colouring.reader(frame)];
      for (let line = 0, at = 0; line < extent[v]; line++) {
        const first = slice.index * strides[slice.axis] + line * strides[v];
        for (let cell = 0; cell < extent[u]; cell++) pixels[at++] = colourOf(first + cell * strides[u]);
      }
      [sheet.width, sheet.height] = [image.width, image.height];
      contextOf(sheet).putImageData(image, 0, 0);

      const at = (first: number, second: number): Triple => painter.camera.project(slice.point(first, second));
      const [origin, across, up] = [at(0, 0), difference(at(1, 0), at(0, 0)), difference(at(0, 1), at(0, 0))];
      painter.add(at(0.5, 0.5)[2], (context) => {
        context.save();
        context.transform(across[0], across[1], up[0], up[1], origin[0], origin[1]);
        context.imageSmoothingEnabled = false;
        context.drawImage(sheet, 0, 0, 1, 1);
        context.restore();
      });
    },
  });
}
