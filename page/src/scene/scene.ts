// A panel's fields and shapes, in one picture that the reader can move about in.

import { Box3, Scene as World, Vector3 } from "three";

import { button, element } from "../dom";
import { keep } from "../kept";
import type { Panel, Stage } from "../panel";
import type { View } from "../player";
import type { Frame } from "../sources/source";
import { columnsOf, numberOf, type Widget } from "../values";
import { Backdrop } from "./backdrop";
import { Camera } from "./camera";
import { fullScreenButton } from "./fullscreen";
import { followGestures } from "./gestures";
import { include, type Layer, points } from "./layer";
import { Sun } from "./light";
import { heldMark, hoverMark, invitationMark, type Mark, nameMarks, scaleMark } from "./marks";
import type { Taken } from "./picking";
import { Pointer, type Surroundings } from "./pointer";
import { type Picture, Screen } from "./screen";
import type { Sight } from "./shapes/shape";

// A scene as flat as this would be tiny beside another panel, so it gets a row to itself.
const wideAspect = 2;
// Nothing that is more metres across than this stands on a floor.
const largestOnFloor = 1e6;
// A floor that the program does not place lies this share of the box's diagonal below a box that follows the run.
const floorGap = 0.08;

export class Scene implements View, Surroundings {
  readonly element = element("figure", { class: "scene" });
  readonly camera = new Camera();
  readonly layers: Layer[] = [];
  readonly box = new Box3();
  floor: number | undefined;
  private readonly legends = element("figcaption");
  private readonly screen: Screen;
  private readonly pointer: Pointer;
  private readonly world = new World();
  private readonly sun = new Sun();
  private readonly backdrop = new Backdrop();
  private framing: Widget | undefined;
  private frame: Frame | undefined;
  /** Whether the box is still that of an earlier run. */
  private outdated = false;

  constructor(title: string, stage: Stage) {
    const { camera, box } = this;
    const help = "Drag or use the arrow keys to move, + and − to zoom, and Home to see it all.";
    const moving = (): boolean => stage.player.playing && this.frame?.state === "running";
    this.screen = new Screen(`Picture of ${title || "the scene"}. ${help}`, moving, (...size) => this.picture(...size));
    this.pointer = new Pointer(stage, this);
    const act = (text: string, label: string, action: () => void): HTMLElement =>
      button(text, () => this.redraw(action), { "aria-label": label, title: label });
    const tools = element(
      "span",
      { class: "tools" },
      act("+", "Zoom in", () => camera.zoom(1.5)),
      act("−", "Zoom out", () => camera.zoom(1 / 1.5)),
      act("Fit", "See it all", () => camera.goHome()),
      fullScreenButton(this.element),
    );
    this.element.append(this.screen.notice, element("div", { class: "plot" }, this.screen.canvas), this.legends);
    this.legends.append(tools);
    followGestures(this.screen.canvas, camera, this.pointer, () => this.redraw());

    const kept = keep(`scene ${title}`, () =>
      camera.steering && !box.isEmpty() ? { steering: camera.steering, min: box.min, max: box.max } : undefined,
    );
    camera.steering = kept?.steering;
    if (kept) box.set(new Vector3().copy(kept.min), new Vector3().copy(kept.max));
  }

  frameWith(widget: Widget): void {
    this.framing = widget;
    const address = widget.program.pictures[widget.text("background")];
    if (!address) return;
    const picture = (this.backdrop.picture = element("img", { src: address }));
    picture.addEventListener("load", () => this.redraw());
    picture.addEventListener("error", () => this.legends.append("The background picture cannot be read."));
  }

  /** The number of its layers that are not lines. */
  get filledLayers(): number {
    return this.layers.filter(({ colouring }) => colouring.widget.kind !== "lines").length;
  }

  add(layer: Layer): void {
    this.layers.push(layer);
    this.camera.deep ||= layer.dimensions > 2;
    this.legends.append(...[layer.colouring.legend, layer.controls].filter((part) => part !== undefined));
    layer.controls?.addEventListener("input", () => this.redraw());
  }

  wants(): number[] {
    return this.layers.flatMap((layer) => columnsOf(...layer.inputs, layer.colouring.input));
  }

  pass(frame: Frame): void {
    for (const layer of this.layers) layer.follow?.(frame, false);
  }

  update(frame: Frame, fresh: boolean): void {
    this.frame = frame;
    for (const layer of this.layers) layer.follow?.(frame, fresh);
    if (fresh) {
      this.outdated = true;
      this.read(frame);
      this.element.style.setProperty("--aspect", String(this.aspect()));
      this.element.classList.toggle("wide", this.aspect() >= wideAspect);
    }
    this.redraw();
  }

  private get framed(): boolean {
    return Boolean(this.framing?.optional("low") && this.framing.optional("high"));
  }

  private get hasLattice(): boolean {
    return this.layers.some((layer) => layer.corners);
  }

  private read(frame: Frame): void {
    const { box, camera } = this;
    for (const layer of this.layers) layer.colouring.survey(frame);
    const given = numberOf(this.framing?.optional("floor"), frame);
    // The box only grows during a run, and holds still while the reader steers or drags.
    const steered = camera.steering !== undefined || this.pointer.holding || this.screen.canvas.matches(":active");
    if (!steered || box.isEmpty()) this.fitBox(frame, given);
    const diagonal = box.min.distanceTo(box.max);
    const lowest = box.min.y - (this.framed || this.hasLattice ? 0 : floorGap * diagonal);
    this.floor = given ?? (camera.deep && diagonal < largestOnFloor ? lowest : undefined);
  }

  private fitBox(frame: Frame, floor: number | undefined): void {
    const { box } = this;
    if (this.outdated || this.framed) box.makeEmpty();
    this.outdated = false;
    if (this.framing && this.framed) {
      for (const name of ["low", "high"]) include(box, points(this.framing.required(name), frame)(0));
      return;
    }
    for (const { corners, extend } of this.layers) {
      if (corners) box.union(corners);
      extend?.(box, frame);
    }
    if (floor !== undefined) include(box, box.min.clone().setY(floor));
  }

  /** A box that follows the run says little, at the start, about the shape that it will have. */
  private aspect(): number {
    const { x: width, y: height } = this.box.getSize(new Vector3());
    if (this.camera.deep) return 1.2;
    if (height > 0 && (this.framed || this.hasLattice)) return Math.min(width / height, 6);
    return this.layers.every((layer) => layer.dimensions === 1) ? 4 : 1.2;
  }

  private redraw(action?: () => void): void {
    action?.();
    this.screen.redraw();
  }

  private picture(width: number, height: number): Picture | undefined {
    const { frame, camera, box, layers, world, pointer } = this;
    if (!frame) return undefined;
    this.read(frame);
    const placed = this.framing?.optional("floor") !== undefined;
    const boxed = this.hasLattice || (this.framed && !placed && this.holdsOnlyPoints);
    camera.spare = this.framed && !boxed && this.floor !== undefined;
    camera.aim(box, this.floor, width, height);
    world.clear();
    if (camera.deep) {
      this.sun.shineOn(box, camera);
      world.add(this.sun);
    }
    const ground = this.hasLattice ? "field" : this.backdrop.picture ? "picture" : "plain";
    const sight = (number: number): Sight => {
      const level = (share: number): number => (6 * (number + share)) / (layers.length + 1) - 3;
      return { world, camera, frame, ground, level };
    };
    this.backdrop.draw(sight(0), box, this.floor, { boxed, placed });
    const taken = pointer.held ?? pointer.hovered(frame);
    layers.forEach((layer, at) => layer.draw(sight(at + 1), layer === taken?.layer ? taken.anchor.row : undefined));
    this.screen.canvas.style.cursor = pointer.held ? "grabbing" : taken ? "grab" : pointer.open ? "crosshair" : "";
    return { world, camera, marks: this.marks(frame, taken) };
  }

  /** Edges help to judge where particles are, as in a tank or a gas. Bodies have their shapes and shadows. */
  private get holdsOnlyPoints(): boolean {
    return this.floor !== undefined && this.layers.every(({ colouring }) => colouring.widget.kind === "particles");
  }

  private marks(frame: Frame, taken: Taken | undefined): Mark[] {
    const { camera, layers, pointer } = this;
    const marks = nameMarks(layers, camera, frame, (text) => this.screen.widthOf(text));
    const [first] = layers;
    if (first) marks.push(scaleMark(camera, first.corners ? first.ruler.spacingUnit : first.ruler.format.unit));
    const at = taken && camera.project(taken.anchor.at(frame));
    const target = pointer.held && camera.project(pointer.held.target);
    const invited = taken ? undefined : pointer.invitation(frame);
    if (at) marks.push(target ? heldMark(at, target) : hoverMark(at));
    if (invited) marks.push(invitationMark(invited));
    return marks;
  }
}

const scenes = new WeakMap<Panel, Scene>();

/** The scene that a panel's fields and shapes share. */
export function sceneOf(panel: Panel): Scene {
  let scene = scenes.get(panel);
  if (!scene) {
    scene = new Scene(panel.title, panel.stage);
    scenes.set(panel, scene);
    panel.append(scene.element);
    panel.follow(scene);
  }
  return scene;
}
