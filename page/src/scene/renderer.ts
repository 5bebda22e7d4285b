// The one WebGL context, which draws all the scenes of a page in turn. Nothing waits for it: while it is busy, a scene's
// requests come to one, and that shows the latest frame.

import { type Camera, LinearSRGBColorSpace, type Scene, WebGLRenderer } from "three";

import { element, messageOf } from "../dom";

/** The size is in the display's pixels. */
export interface Shot {
  world: Scene;
  lens: Camera;
  width: number;
  height: number;
  /** Called when it is drawn, in the bottom left corner of `drawn`. */
  present(drawn: HTMLCanvasElement, milliseconds: number): void;
}

export interface Subject {
  compose(): Shot | undefined;
  fail(message: string): void;
}

const missing =
  "This scene needs WebGL 2, which this browser does not offer. Turn on its hardware acceleration, or try another.";
const lost = "The browser has taken WebGL away from this page. Reload it to see the scene again.";
// After a picture that took longer than this, the processor is left to the run for half of the excess.
const easyMilliseconds = 25;
const longestRest = 100;

function sleep(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

class Renderer {
  private readonly three: WebGLRenderer;
  private readonly known = new Set<Subject>();
  private readonly waiting = new Set<Subject>();
  private working = false;

  constructor(private readonly gl: WebGL2RenderingContext) {
    this.three = new WebGLRenderer({ canvas: gl.canvas, context: gl });
    this.three.outputColorSpace = LinearSRGBColorSpace;
    this.three.shadowMap.enabled = true;
    this.three.setScissorTest(true);
    gl.canvas.addEventListener("webglcontextlost", () => this.known.forEach((subject) => subject.fail(lost)));
    gl.canvas.addEventListener("webglcontextrestored", () => this.known.forEach((subject) => this.request(subject)));
  }

  /** The longest side of a texture, in two dimensions or three. */
  largest(dimensions: 2 | 3): number {
    return this.gl.getParameter(dimensions === 2 ? this.gl.MAX_TEXTURE_SIZE : this.gl.MAX_3D_TEXTURE_SIZE) as number;
  }

  request(subject: Subject): void {
    this.known.add(subject);
    this.waiting.add(subject);
    if (!this.working) void this.work();
  }

  private async work(): Promise<void> {
    this.working = true;
    // The player first sends for its next steps.
    await sleep(0);
    while (this.waiting.size > 0) {
      const begun = performance.now();
      for (const subject of [...this.waiting]) {
        this.waiting.delete(subject);
        await this.draw(subject).catch((error: unknown) => subject.fail(messageOf(error)));
      }
      await sleep(Math.min((performance.now() - begun - easyMilliseconds) / 2, longestRest));
    }
    this.working = false;
  }

  private async draw(subject: Subject): Promise<void> {
    const { three, gl } = this;
    const begun = performance.now();
    const shot = gl.isContextLost() ? undefined : subject.compose();
    if (!shot) return;
    const canvas = three.domElement;
    const [width, height] = [Math.max(canvas.width, shot.width), Math.max(canvas.height, shot.height)];
    const fits = this.known.size > 1 ? { width, height } : shot;
    if (fits.width !== canvas.width || fits.height !== canvas.height) three.setSize(fits.width, fits.height, false);
    three.setViewport(0, 0, shot.width, shot.height);
    three.setScissor(0, 0, shot.width, shot.height);
    three.render(shot.world, shot.lens);
    await this.finished();
    if (!gl.isContextLost()) shot.present(canvas, performance.now() - begun);
  }

  /** To copy a picture before it is finished would stop the page until it was. */
  private async finished(): Promise<void> {
    const { gl } = this;
    const fence = gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
    gl.flush();
    while (fence && gl.getSyncParameter(fence, gl.SYNC_STATUS) === gl.UNSIGNALED) await sleep(1);
    gl.deleteSync(fence);
  }
}

let shared: Renderer | undefined;

/** Throws, with a message for the reader, if the browser has no WebGL 2. */
export function renderer(): Renderer {
  if (shared) return shared;
  const gl = element("canvas").getContext("webgl2", { alpha: false, antialias: true, preserveDrawingBuffer: true });
  if (!gl) throw new Error(missing);
  return (shared = new Renderer(gl));
}
