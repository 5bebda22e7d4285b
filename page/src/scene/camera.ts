// From the scene's coordinates, in SI, to pixels and back. A flat scene is seen square on, and a deep one in
// perspective. Up is y.

import { Box3, MathUtils, OrthographicCamera, PerspectiveCamera, Ray, Vector3 } from "three";

import type { Triple } from "../manifest";

export const axes = [0, 1, 2] as const;
export type Axis = (typeof axes)[number];

/** Pixels from the left and from the top. */
export type Pixel = [across: number, down: number];

/** What the reader has done to the view. */
export interface Steering {
  yaw: number;
  pitch: number;
  magnification: number;
  shift: Triple;
}

const home: Steering = { yaw: 0.55, pitch: 0.4, magnification: 1, shift: [0, 0, 0] };
const fieldDegrees = 32;
/** From the eye to the centre of the view, in units. */
export const eyeDistance = 1 / Math.tan(MathUtils.degToRad(fieldDegrees / 2));
const lowestPitch = 0.04;
const radiansPerPixel = 0.008;
// The share of the picture that the box takes. In perspective only its corners reach so far, and they may be `spare`.
const filled = { flat: 0.92, deep: 0.98, spare: 1.2 };
// A flat scene has at least so many pixels above and below its box, where the scale goes.
const marginPixels = 14;

/** Bit k of a corner's number chooses the high end of axis k. */
export function cornersOf({ min, max }: Box3): Vector3[] {
  return Array.from({ length: 8 }, (_, number) =>
    new Vector3().fromArray(axes.map((axis) => ((number >> axis) & 1 ? max : min).getComponent(axis))),
  );
}

/**
 * Shapes are given to WebGL from `centre` and in lengths of `unit`, so that single precision serves atoms and galaxies,
 * at any zoom.
 */
export class Camera {
  deep = false;
  /** Whether the box is only room to move in, so that its corners need not be seen. */
  spare = false;
  /** Nothing, until the reader changes the view. */
  steering: Steering | undefined;
  width = 1;
  height = 1;
  readonly centre = new Vector3();
  /** Half the picture's height at the centre, in metres. */
  unit = 1;
  readonly right = new Vector3(1, 0, 0);
  readonly up = new Vector3(0, 1, 0);
  readonly toward = new Vector3(0, 0, 1);
  private readonly flatLens = new OrthographicCamera();
  private readonly deepLens = new PerspectiveCamera(fieldDegrees);
  private floor: number | undefined;

  get lens(): OrthographicCamera | PerspectiveCamera {
    return this.deep ? this.deepLens : this.flatLens;
  }

  /** Metres to a pixel, at the centre. */
  get pixel(): number {
    return (2 * this.unit) / this.height;
  }

  get eye(): Vector3 {
    return this.centre.clone().addScaledVector(this.toward, eyeDistance * this.unit);
  }

  /** Fits the box to the picture, then applies what the reader has done. In 3D the eye stays above the floor. */
  aim(box: Box3, floor: number | undefined, width: number, height: number): void {
    [this.width, this.height, this.floor] = [width, height, this.deep ? floor : undefined];
    const steering = this.steering ?? home;
    const size = box.getSize(new Vector3());
    this.unit = this.unitToHold(size.lengthSq() > 0 ? size : size.setScalar(1)) / steering.magnification;
    this.turnTo(steering);
    box.getCenter(this.centre).add(new Vector3(...steering.shift));
    const sunk = Math.max((this.floor ?? -Infinity) - this.centre.y, 0);
    this.centre.y += sunk;
    if (this.steering) this.steering.shift[1] += sunk;
    this.focus((size.length() + Math.hypot(...steering.shift)) / this.unit);
  }

  /** Metres to a pixel, at a point. It is negative behind the eye. */
  pixelAt(point: Vector3): number {
    const nearer = this.deep ? point.dot(this.toward) - this.centre.dot(this.toward) : 0;
    return this.pixel * (1 - nearer / (eyeDistance * this.unit));
  }

  /** Nothing, if the point is behind the eye or is not finite. */
  project(point: Vector3): Pixel | undefined {
    const [from, pixel] = [point.clone().sub(this.centre), this.pixelAt(point)];
    const at: Pixel = [this.width / 2 + from.dot(this.right) / pixel, this.height / 2 - from.dot(this.up) / pixel];
    return pixel > 0 && Number.isFinite(at[0] + at[1]) ? at : undefined;
  }

  shows([across, down]: Pixel): boolean {
    return across > 0 && across < this.width && down > 0 && down < this.height;
  }

  /** The line of sight through a pixel. */
  ray([across, down]: Pixel): Ray {
    const { eye } = this;
    const aside = this.displacement(across - this.width / 2, down - this.height / 2);
    if (!this.deep) return new Ray(eye.add(aside), this.toward.clone().negate());
    return new Ray(eye, aside.addScaledVector(this.toward, -eyeDistance * this.unit).normalize());
  }

  /** The point as WebGL is given it. */
  inUnits(point: Vector3): Vector3 {
    return point.clone().sub(this.centre).divideScalar(this.unit);
  }

  pan(across: number, down: number): void {
    const steering = this.steer();
    steering.shift = new Vector3(...steering.shift).sub(this.displacement(across, down)).toArray();
  }

  /** The point under the pixel stays there. */
  zoom(factor: number, across = this.width / 2, down = this.height / 2): void {
    const steering = this.steer();
    const magnification = MathUtils.clamp(steering.magnification * factor, 1e-3, 1e7);
    const slip = steering.magnification / magnification - 1;
    this.pan((across - this.width / 2) * slip, (down - this.height / 2) * slip);
    steering.magnification = magnification;
    // The next gesture may come before the next picture.
    this.unit *= slip + 1;
  }

  orbit(across: number, down: number): void {
    const steering = this.steer();
    steering.yaw -= across * radiansPerPixel;
    steering.pitch = this.allowed(steering.pitch + down * radiansPerPixel);
  }

  goHome(): void {
    this.steering = undefined;
  }

  private steer(): Steering {
    return (this.steering ??= structuredClone(home));
  }

  private allowed(pitch: number): number {
    return MathUtils.clamp(pitch, this.floor === undefined ? -Math.PI / 2 : lowestPitch, Math.PI / 2);
  }

  private displacement(across: number, down: number): Vector3 {
    return new Vector3().addScaledVector(this.right, across * this.pixel).addScaledVector(this.up, -down * this.pixel);
  }

  private unitToHold(size: Vector3): number {
    this.turnTo(home);
    const share = this.deep ? filled[this.spare ? "spare" : "deep"] : filled.flat;
    const upright = this.deep ? share : MathUtils.clamp(1 - (2 * marginPixels) / this.height, 0.5, share);
    const needs = cornersOf(new Box3().setFromCenterAndSize(new Vector3(), size)).map((corner) => {
      const aside = Math.max(
        (Math.abs(corner.dot(this.right)) * this.height) / this.width / share,
        Math.abs(corner.dot(this.up)) / upright,
      );
      return aside + (this.deep ? corner.dot(this.toward) / eyeDistance : 0);
    });
    return Math.max(...needs);
  }

  private turnTo({ yaw, pitch }: Steering): void {
    if (!this.deep) return;
    this.right.set(Math.cos(yaw), 0, -Math.sin(yaw));
    this.toward.setFromSphericalCoords(1, Math.PI / 2 - this.allowed(pitch), yaw);
    this.up.crossVectors(this.toward, this.right);
  }

  /** `reach` is the farthest that anything in the box is from the centre, in units. */
  private focus(reach: number): void {
    const { lens } = this;
    const aspect = this.width / this.height;
    if (this.deep) Object.assign(lens, { aspect, near: eyeDistance / 20, far: 40 * (eyeDistance + reach) });
    else Object.assign(lens, { left: -aspect, right: aspect, near: 0, far: 2 * eyeDistance });
    lens.position.copy(this.toward).multiplyScalar(eyeDistance);
    lens.up.copy(this.up);
    lens.lookAt(0, 0, 0);
    lens.updateProjectionMatrix();
  }
}
