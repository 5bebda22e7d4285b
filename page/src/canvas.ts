// Painting on a canvas.

export type Context = CanvasRenderingContext2D;

export const font = "12px system-ui, sans-serif";

export function contextOf(canvas: HTMLCanvasElement): Context {
  const context = canvas.getContext("2d");
  if (!context) throw new Error("This browser cannot draw on a canvas.");
  return context;
}
