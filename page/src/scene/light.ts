// The light of a deep scene: a sun that casts soft shadows, a sky, and a lamp at the eye.

import { type Box3, DirectionalLight, Sphere, Vector3 } from "three";

import type { Camera } from "./camera";

const toSun = new Vector3(-0.45, 0.8, 0.5).normalize();
const mapSide = 1024;
// Of a shadow's edge, in the map's texels.
const softness = 4;
// Shadows reach this share of the box's radius, but no more than so many units, to stay sharp when the view is close.
const beyondBox = 1.15;
const widest = 4;

/** Defines `sunshine`, the share of the sun that reaches a point, and `lit`. Colours are squared to add light. */
export const lightGlsl = /* glsl */ `
  #if defined(DEEP) && !defined(SHADOW)
    #include <common>
    #include <shadowmap_pars_fragment>
    uniform mat4 directionalShadowMatrix[1];
    const vec3 toSun = vec3(${toSun.toArray().join()});

    float sunshine(vec3 point, vec3 normal) {
      DirectionalLightShadow sun = directionalLightShadows[0];
      vec4 place = directionalShadowMatrix[0] * vec4(point + normal * sun.shadowNormalBias, 1);
      return getShadow(directionalShadowMap[0], sun.shadowMapSize, 1.0, sun.shadowBias, sun.shadowRadius, place);
    }
    vec3 lit(vec3 colour, vec3 point, vec3 normal) {
      vec3 eye = toEye(point);
      float sun = max(dot(normal, toSun), 0.0);
      if (sun > 0.0) sun *= sunshine(point, normal);
      float light = 0.3 + 0.12 * normal.y + 0.3 * abs(dot(normal, eye)) + 0.72 * sun;
      float gleam = 0.2 * sun * pow(max(dot(normal, normalize(toSun + eye)), 0.0), 48.0);
      return sqrt((colour * colour + 0.004) * light + gleam);
    }
  #else
    vec3 lit(vec3 colour, vec3 point, vec3 normal) { return colour; }
  #endif`;

export class Sun extends DirectionalLight {
  constructor() {
    super();
    this.castShadow = true;
    this.shadow.mapSize.setScalar(mapSide);
    this.shadow.radius = softness;
  }

  shineOn(box: Box3, camera: Camera): void {
    const whole = box.getBoundingSphere(new Sphere());
    const reach = Math.max(beyondBox * whole.radius, camera.pixel) / camera.unit;
    const half = Math.min(reach, widest);
    const middle = camera.inUnits(whole.center);
    const depth = 3 * reach + middle.length();
    this.target.position.copy(middle.clampLength(0, Math.max(middle.length() - (reach - half), 0)));
    this.target.updateMatrixWorld();
    this.position.copy(this.target.position).addScaledVector(toSun, depth);
    Object.assign(this.shadow.camera, { left: -half, right: half, bottom: -half, top: half, near: 0, far: 2 * depth });
    this.shadow.camera.updateProjectionMatrix();
    // A surface must clear all the texels that are sampled round it, or it would shade itself.
    this.shadow.normalBias = ((softness + 1) * 2 * half) / mapSide;
  }
}
