// Which source an export takes, and how a GPU is waited for.

import assert from "node:assert/strict";
import { test } from "node:test";
import type { Page } from "playwright-core";

import { exported, press, untilStep, visit, write } from "./harness";

/** It plays at `rate` steps a second. */
function grid(side: number, rate: number): string {
  const text = `lattice<float, 2> cells(extent = (${side}, ${side}));
    void main() { for (c : cells) c = 0.5 * c + 1; }
    output table<lusine.widget> panels = {
      lusine.playback { { rate = ${rate} } }, lusine.profile { { quantity = cells } } };`;
  return exported(write(`grid_${side}_${rate}.lus`, text), "live");
}

/** The software adapter passes for a card. */
function feignCard(page: Page): Promise<unknown> {
  return page.addInitScript(() => {
    if (!("gpu" in navigator)) return;
    Object.defineProperty(GPUAdapter.prototype, "info", { value: { architecture: "card", description: "" } });
  });
}

async function sourceOf(page: Page): Promise<string> {
  return `${await page.locator("#source").getAttribute("data-kind")}: ${await page.locator(".source").innerText()}`;
}

/** No time passes for the page, so whatever it tries is quick enough. */
function stopClock(page: Page): Promise<unknown> {
  return page.addInitScript(() => {
    performance.now = () => 0;
    Object.assign(window, { setTimeout: () => 0 });
  });
}

test("an export leaves a software adapter alone, unless its address insists", async (t) => {
  assert.match(await sourceOf(await visit(t, grid(64, 1e9), { gpu: true })), /^wasm.*no GPU behind it/);
  assert.match(await sourceOf(await visit(t, `${grid(64, 1e9)}?lusine.webgpu=on`, { gpu: true })), /^webgpu/);
});

test("a card gets only a program that has much to do at once, and that is too heavy for one core", async (t) => {
  const options = { gpu: true, prepare: feignCard };
  assert.match(await sourceOf(await visit(t, grid(8, 1e9), options)), /^wasm.*too little to do/);
  assert.match(await sourceOf(await visit(t, grid(64, 1e9), options)), /^webgpu/);
  const prepare = (page: Page): Promise<unknown> => Promise.all([feignCard(page), stopClock(page)]);
  assert.match(await sourceOf(await visit(t, grid(64, 10), { gpu: true, prepare })), /^wasm.*fast enough/);
});

test("a GPU that reports finished work only when it is given more does not hold the run up", async (t) => {
  const prepare = (page: Page): Promise<unknown> =>
    page.addInitScript(() => {
      if (!("gpu" in navigator)) return;
      /* eslint-disable @typescript-eslint/unbound-method */
      const { mapAsync } = GPUBuffer.prototype;
      const { submit } = GPUQueue.prototype;
      const finished: (() => void)[] = [];
      GPUBuffer.prototype.mapAsync = async function (...given) {
        await mapAsync.apply(this, given);
        return new Promise((report) => finished.push(() => report(undefined)));
      };
      GPUQueue.prototype.submit = function (work) {
        for (const report of finished.splice(0)) report();
        submit.call(this, work);
        return undefined;
      };
    });
  const page = await visit(t, `${grid(64, 10)}?lusine.webgpu=on`, { gpu: true, prepare });
  assert.match(await sourceOf(page), /^webgpu/);
  await press(page, "Step");
  await untilStep(page, 1);
});
