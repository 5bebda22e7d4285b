// Balls, discs and squares, each a single square that faces the eye, and cubes.

import type { IUniform } from "three";

import { type Shader, Shape, type Sight } from "./shape";
import { type Colours, Numbers } from "./table";

const sized = /* glsl */ `
  uniform highp sampler2D places, colours;
  uniform float least;
  // Gives the centre and the radius.
  vec4 thing(int row) {
    vec4 place = rowOf(places, row);
    if (place.w >= 0.0) tint = rowOf(colours, row);
    return vec4(place.xyz, max(place.w, least * pixelAt(place.xyz)));
  }`;

// Smaller ones, in pixels, have no outline. They merge into one body, as those of a liquid or a wall should.
const outlinedFrom = { particle: "8.0", body: "2.0" };

function facing(round: boolean, turning: boolean): Shader {
  const shared = /* glsl */ `
    // From the centre, in radii.
    varying vec3 offset;
    flat varying vec4 ball;
    flat varying vec4 turn;`;
  const vertex = /* glsl */ `
    ${sized}
    uniform highp sampler2D turns;
    void shape(int corner) {
      ball = thing(corner / 6);
      turn = ${turning ? "rowOf(turns, corner / 6) * vec4(-1, -1, -1, 1)" : "vec4(0)"};
      float reach = 1.0 + pixelAt(ball.xyz) / ball.w;
      #if defined(DEEP) && !defined(SHADOW)
        float filled = ball.w / distance(cameraPosition, ball.xyz);
        if (filled > 0.99) tint = vec4(0);
        reach *= inversesqrt(1.0 - filled * filled);
      #endif
      vec3 eye = toEye(ball.xyz);
      vec3 across = normalize(cross(eyeAxis(1), eye));
      offset = reach * (square(corner).x * across + square(corner).y * cross(eye, across));
      spot = ball.xyz + ball.w * offset;
    }`;
  const marked = (point: string): string => (turning ? `quartered(tint.rgb, turned(turn, ${point}))` : "tint.rgb");
  const fragment = /* glsl */ `
    #if defined(SHADOW)
      vec4 shade() { return vec4(dot(offset, offset) < 1.0); }
    #elif defined(DEEP)
      uniform mat4 projectionMatrix;
      vec4 shade() {
        vec3 eye = toEye(spot);
        vec3 nearest = offset - dot(offset, eye) * eye;
        cover = inside(length(nearest) - 1.0);
        vec3 normal = normalize(nearest + eye * sqrt(max(1.0 - dot(nearest, nearest), 0.0)));
        vec3 point = ball.xyz + ball.w * normal;
        vec4 clip = projectionMatrix * viewMatrix * vec4(point, 1);
        gl_FragDepth = 0.5 + 0.5 * clip.z / clip.w;
        return vec4(lit(${marked("normal")}, point, normal), tint.a);
      }
    #else
      vec4 shade() {
        float pixels = ball.w / pixel;
        bool outlined = pixels >= ${turning ? outlinedFrom.body : outlinedFrom.particle};
        float rounding = ${round ? "1.0" : "outlined ? 0.125 : 0.0"};
        vec2 past = abs(offset.xy) - 1.0 + rounding;
        float gap = pixels * (length(max(past, 0.0)) + min(max(past.x, past.y), 0.0) - rounding);
        cover = inside(gap);
        float rim = 1.0 - inside(gap + 1.25);
        return vec4(mix(${marked("offset")}, 0.6 * tint.rgb, outlined ? rim : 0.0), tint.a);
      }
    #endif`;
  return { shared, vertex, fragment, casts: true };
}

const cube: Shader = {
  shared: "flat varying vec3 outward;",
  vertex: /* glsl */ `
    ${sized}
    void shape(int corner) {
      vec4 cube = thing(corner / 36);
      int face = corner % 36 / 6;
      outward = vec3(equal(ivec3(face / 2), ivec3(0, 1, 2))) * float(face % 2 * 2 - 1);
      spot = cube.xyz + cube.w * (outward + square(corner).x * outward.yzx + square(corner).y * outward.zxy);
    }`,
  fragment: "vec4 shade() { return vec4(lit(tint.rgb, spot, outward), tint.a); }",
  casts: true,
};

export class Balls {
  /** The centre and the radius, which hides its row if it is negative. */
  readonly places = new Numbers();
  private readonly least = { value: 0 };
  private shape: Shape | undefined;

  /** With `turns`, which are quaternions, they are marked so as to show their spin. */
  constructor(
    private readonly round: boolean,
    private readonly colours: Colours,
    private readonly turns?: Numbers,
  ) {}

  /** None has a radius of fewer pixels than `least`. */
  show(sight: Sight, rows: number, least: number): void {
    const { places, colours, turns } = this;
    const cubes = !this.round && sight.camera.deep;
    const uniforms: Record<string, IUniform> = { places, colours, least: this.least, ...(turns && { turns }) };
    this.shape ??= new Shape(cubes ? cube : facing(this.round, turns !== undefined), uniforms);
    this.least.value = least;
    this.shape.show(sight, rows * (cubes ? 36 : 6), colours.veiled(rows));
  }
}
