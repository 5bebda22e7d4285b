// Gives the reader's presses to the program, through `lusine.pointer`.

import { type Box3, Plane, Vector3 } from "three";

import type { Stage } from "../panel";
import type { Frame } from "../sources/source";
import type { Camera, Pixel } from "./camera";
import type { Grip } from "./gestures";
import type { Layer } from "./layer";
import { landing, pick, type Taken } from "./picking";

/** What the pointer needs to know of its scene. */
export interface Surroundings {
  readonly camera: Camera;
  readonly layers: Layer[];
  readonly box: Box3;
  readonly floor: number | undefined;
}

interface Held extends Taken {
  /** Parallel to the screen, through the point that was taken. */
  plane: Plane;
  /** From the pointer to that point, so that a row does not jump when it is taken by its edge. */
  offset: Vector3;
  lowest: number;
  target: Vector3;
}

/**
 * A scene with something to drag gives the program only the presses that hit it. Any other gives it all of them, but in
 * 3D those that miss its box are left to turn the view.
 */
export class Pointer implements Grip {
  held: Held | undefined;
  /** Whether the reader has yet to drag anything here. */
  private untried = true;
  private over: Pixel | undefined;
  /** Where the program was last told that it is. */
  private position: number[] = [];

  constructor(
    private readonly stage: Stage,
    private readonly scene: Surroundings,
  ) {}

  /** Whether the program takes every press. */
  get open(): boolean {
    return this.heard && !this.scene.layers.some((layer) => layer.handle);
  }

  get holding(): boolean {
    return this.held !== undefined;
  }

  /** What a press would take now. */
  hovered(frame: Frame): Taken | undefined {
    const { layers, camera } = this.scene;
    return this.heard && this.over ? pick(layers, camera, frame, this.over) : undefined;
  }

  /** Where to show a reader who has not yet dragged anything that it can be done. */
  invitation(frame: Frame): Pixel | undefined {
    const { layers, camera } = this.scene;
    if (!this.heard || !this.untried) return undefined;
    const places = layers.flatMap((layer) => layer.handle?.(frame) ?? []).map((point) => camera.project(point));
    return places.find((pixel) => pixel && camera.shows(pixel) && pick(layers, camera, frame, pixel));
  }

  hover(pixel?: Pixel): boolean {
    this.over = pixel;
    return this.heard && !this.open;
  }

  press(pixel: Pixel): boolean {
    const { frame } = this.stage.player;
    const { layers, camera, box, floor } = this.scene;
    if (!this.heard || !frame) return false;
    const taken = pick(layers, camera, frame, pixel);
    const point = this.open ? landing(layers, camera, box, pixel) : taken?.anchor.at(frame);
    if (!point) return false;
    if (taken) {
      const plane = new Plane().setFromNormalAndCoplanarPoint(camera.toward, point);
      const offset = point.clone().sub(this.under(pixel, plane) ?? point);
      const lowest = Math.min((floor ?? -Infinity) + (taken.anchor.clearance ?? 0), point.y);
      this.held = { ...taken, plane, offset, lowest, target: point };
      this.untried = false;
    }
    this.point(true, point);
    return true;
  }

  move(pixel: Pixel): void {
    const { held } = this;
    const { layers, camera, box } = this.scene;
    const point = held ? this.under(pixel, held.plane)?.add(held.offset) : landing(layers, camera, box, pixel);
    if (!point) return;
    if (held) held.target = point.setY(Math.max(point.y, held.lowest));
    this.point(true, point);
  }

  release(): void {
    this.held = undefined;
    this.point(false);
  }

  private get heard(): boolean {
    const { program, player } = this.stage;
    return program.pointer !== undefined && player.source.kind !== "recording" && player.running;
  }

  private under(pixel: Pixel, plane: Plane): Vector3 | null {
    const ray = this.scene.camera.ray(pixel);
    return this.scene.camera.deep ? ray.intersectPlane(plane, new Vector3()) : ray.origin.setZ(0);
  }

  private point(down: boolean, at?: Vector3): void {
    if (at) this.position = at.toArray();
    this.stage.player.point({ down, row: this.held?.anchor.row ?? -1, position: this.position });
  }
}
