// Many things of one kind, drawn in one call by a shader that makes their corners from tables.

import {
  BufferGeometry,
  CustomBlending,
  DoubleSide,
  type IUniform,
  Mesh,
  NoBlending,
  OneFactor,
  OneMinusSrcAlphaFactor,
  type Scene,
  ShaderMaterial,
  Sphere,
  UniformsLib,
  UniformsUtils,
} from "three";

import type { Frame } from "../../sources/source";
import { type Camera, eyeDistance } from "../camera";
import { lightGlsl } from "../light";
import { tableGlsl } from "./table";

/** One picture in the making. */
export interface Sight {
  world: Scene;
  camera: Camera;
  frame: Frame;
  /** In 2D, later layers go over earlier ones. This gives the z, in units, at a share of the way through the layer. */
  level: (share: number) => number;
  /** What is behind the shapes. */
  ground: "plain" | "picture" | "field";
}

export interface Shader {
  /** Declarations that both stages need. */
  shared?: string;
  /** Defines `void shape(int corner)`, which sets `spot` and `tint`. It hides a thing by leaving `tint` clear. */
  vertex: string;
  /** Defines `vec4 shade()`, and may lower `cover` at an edge. */
  fragment: string;
  /** It can be seen through whatever its `tint`. */
  misty?: boolean;
  /** It is blended with what is drawn before it, and `hides` what is drawn later behind it, or does not. */
  backing?: "hides" | "sheer";
  casts?: boolean;
}

const common = /* glsl */ `
  // Units to a pixel at the centre.
  uniform float pixel;
  varying vec3 spot;
  varying vec4 tint;
  ${tableGlsl}
  vec3 eyeAxis(int axis) { return vec3(viewMatrix[0][axis], viewMatrix[1][axis], viewMatrix[2][axis]); }
  #if defined(DEEP) && !defined(SHADOW)
    vec3 toEye(vec3 point) { return normalize(cameraPosition - point); }
    float pixelAt(vec3 point) { return pixel * max(dot(cameraPosition - point, eyeAxis(2)) / ${eyeDistance}, 0.01); }
  #else
    vec3 toEye(vec3 point) { return eyeAxis(2); }
    float pixelAt(vec3 point) { return pixel; }
  #endif
  vec3 turned(vec4 turn, vec3 point) { return point + 2.0 * cross(turn.xyz, cross(turn.xyz, point) + turn.w * point); }`;

const vertexTools = /* glsl */ `
  // The corners of two triangles, each coordinate -1 or 1.
  vec2 square(int corner) { return vec2((0x32 >> corner % 6) & 1, (0x2c >> corner % 6) & 1) * 2.0 - 1.0; }`;

const vertexMain = /* glsl */ `
  // The opacities that this pass draws.
  uniform vec2 opacities;
  void main() {
    tint = vec4(0);
    shape(gl_VertexID);
    bool shown = tint.a >= opacities.x && tint.a <= opacities.y;
    gl_Position = shown ? projectionMatrix * viewMatrix * vec4(spot, 1) : vec4(2, 2, 2, 1);
  }`;

const fragmentTools = /* glsl */ `
  float cover = 1.0;
  // The share of this pixel in which the distance is negative.
  float inside(float gap) { return clamp(0.5 - gap / max(length(vec2(dFdx(gap), dFdy(gap))), 1e-9), 0.0, 1.0); }
  // Alternate quarters of a round body, which show how it turns. The point is in its own axes, and its radii.
  vec3 quartered(vec3 colour, vec3 point) {
    vec3 sides = 1.0 - 2.0 * vec3(inside(point.x), inside(point.y), inside(point.z + 1e-3));
    vec3 other = dot(colour, vec3(0.3, 0.6, 0.1)) > 0.62 ? 0.72 * colour : mix(colour, vec3(1), 0.45);
    return mix(colour, other, 0.5 - 0.5 * sides.x * sides.y * sides.z);
  }`;

const fragmentMain = /* glsl */ `
  uniform bool blended;
  void main() {
    vec4 colour = shade();
    colour.a *= cover;
    if (colour.a < 0.002) discard;
    gl_FragColor = blended ? vec4(colour.rgb * colour.a, colour.a) : colour;
  }`;

const opacities = { any: [0.002, 1], full: [0.998, 1], partial: [0.002, 0.998], shading: [0.5, 1] };
// What can be seen through is drawn after all that cannot.
const veiledOrder = 1e6;

type Pass = "solid" | "veiled";

export class Shape {
  private readonly geometry = new BufferGeometry();
  private readonly pixel = { value: 1 };
  private readonly meshes: Partial<Record<Pass, Mesh>> = {};

  constructor(
    private readonly shader: Shader,
    private readonly uniforms: Record<string, IUniform>,
  ) {
    this.geometry.boundingSphere = new Sphere();
  }

  /** Adds so many corners to the picture. With `veiled`, some of the things can be seen through. */
  show({ world, camera }: Sight, corners: number, veiled = false): void {
    if (corners === 0) return;
    this.geometry.setDrawRange(0, corners);
    this.pixel.value = camera.pixel / camera.unit;
    const passes: Pass[] = [camera.deep && this.shader.misty ? "veiled" : "solid"];
    if (camera.deep && veiled && !this.shader.misty) passes.push("veiled");
    for (const pass of passes) {
      const mesh = (this.meshes[pass] ??= this.mesh(pass, camera.deep));
      mesh.renderOrder = world.children.length + (pass === "veiled" ? veiledOrder : 0);
      world.add(mesh);
    }
  }

  private mesh(pass: Pass, deep: boolean): Mesh {
    const { misty, backing, casts } = this.shader;
    const whole = !deep || misty === true || backing !== undefined;
    const blended = whole || pass === "veiled";
    const range = whole ? opacities.any : blended ? opacities.partial : opacities.full;
    const material = this.material(deep ? ["DEEP"] : [], range, blended);
    // Depth cannot be blended, so the edge of what is solid covers some of a pixel's samples.
    material.setValues({
      alphaToCoverage: !blended,
      depthWrite: pass === "solid" && backing !== "sheer",
      lights: deep,
    });
    const mesh = new Mesh(this.geometry, material);
    [mesh.frustumCulled, mesh.matrixAutoUpdate] = [false, false];
    mesh.castShadow = deep && casts === true && pass === "solid";
    if (!mesh.castShadow) return mesh;
    mesh.customDepthMaterial = this.material(["DEEP", "SHADOW"], opacities.shading, false);
    mesh.customDepthMaterial.colorWrite = false;
    return mesh;
  }

  private material(defined: string[], range: number[], blended: boolean): ShaderMaterial {
    const { shared = "", vertex, fragment } = this.shader;
    return new ShaderMaterial({
      defines: Object.fromEntries(defined.map((name) => [name, ""])),
      uniforms: {
        ...UniformsUtils.clone(UniformsLib.lights),
        ...this.uniforms,
        pixel: this.pixel,
        opacities: { value: range },
        blended: { value: blended },
      },
      vertexShader: [common, shared, vertexTools, vertex, vertexMain].join("\n"),
      fragmentShader: [common, shared, fragmentTools, lightGlsl, fragment, fragmentMain].join("\n"),
      side: DoubleSide,
      blending: blended ? CustomBlending : NoBlending,
      blendSrc: OneFactor,
      blendDst: OneMinusSrcAlphaFactor,
    });
  }
}
