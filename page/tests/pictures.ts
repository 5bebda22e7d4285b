// Looking at scenes, for the tests.

import assert from "node:assert/strict";
import type { Locator, Page } from "playwright-core";

import { pixels } from "./harness";

export const grid = 48;

export function scene(page: Page, panel = "the scene"): Locator {
  return page.getByRole("img", { name: `Picture of ${panel}` });
}

/** The scene's pixels at the points of a grid, once it shows all that has been done to it. */
export async function picture(page: Page, panel = "the scene", side = grid): Promise<number[][]> {
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
  await scene(page, panel).and(page.locator('[data-drawn="true"]')).waitFor();
  return pixels(scene(page, panel), side);
}

function differ(a: number[], b: number[] = [], by: number): boolean {
  return a.some((value, part) => Math.abs(value - (b[part] ?? 0)) > by);
}

/** Of the points at which either picture has more than its pale ground, the share at which they plainly differ. */
export function unlikeness(a: number[][], b: number[][]): number {
  const drawn = a.filter((pixel, at) => differ(pixel, a[0], 50) || differ(b[at] ?? [], a[0], 50)).length;
  assert.ok(drawn > a.length / 50, "the picture is nearly empty");
  return a.filter((pixel, at) => differ(pixel, b[at], 50)).length / drawn;
}
