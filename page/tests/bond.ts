// The bond's page, from each of the three sources.

import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { test, type TestContext } from "node:test";
import type { Page } from "playwright-core";

import * as harness from "./harness";
import { assertNear, exported, pixels, playTo, press, type, untilStep, valueOf, visit } from "./harness";

const bond = "examples/bond.lus";
const lengthCheck = "worst error in length, over the stretch";

const sources: Record<string, (t: TestContext) => Promise<Page>> = {
  webgpu: (t) => visit(t, exported(bond), { gpu: true }),
  stream: async (t) => visit(t, await harness.served(t, bond)),
  wasm: (t) => visit(t, exported(bond, "live")),
  recording: (t) => visit(t, exported(bond)),
};

async function strip(page: Page): Promise<string> {
  const names = (await pixels(page.locator(".lamps canvas"), 16)).map(([red = 0, green = 0]) =>
    green > 2 * red ? "green" : red > 2 * green ? "red" : "unlit",
  );
  return [...new Set(names)].join();
}

for (const [kind, open] of Object.entries(sources)) {
  test(`from ${kind}, the bond keeps to its closed form and is let go again at ten seconds`, async (t) => {
    const page = await open(t);
    assert.equal(await page.locator("#source").getAttribute("data-kind"), kind);
    await playTo(page, 1010, "4");
    assert.equal(await strip(page), "green");
    assert.match(await harness.readout(page, lengthCheck).innerText(), /holds/);

    const { heading, rows } = await harness.chartData(page, "length");
    assert.equal(heading, "time [s],stepped [m],exact [m]");
    assert.equal(rows.length, 1000);
    for (const [, stepped = NaN, closed = NaN] of rows) assertNear(stepped, closed, 2e-4);
    const release = rows.findIndex(([time = 0], at) => time < (rows[at - 1]?.[0] ?? 0));
    assertNear(rows[release - 1]?.[0] ?? NaN, 10, 0.011);
    assertNear(rows[release]?.[1] ?? NaN, 1.1, 1e-4);

    const steps = String(await harness.stepOf(page));
    const native = kind === "webgpu" ? ["--backend", "gpu"] : ["--precision", "single"];
    const run = harness.lusine("run", bond, "--steps", steps, "--json", ...native);
    const { values } = JSON.parse(run.stdout) as { values: Record<string, number> };
    // Two back ends, or two drivers, may differ in where they fuse a multiplication with an addition.
    const slack = kind === "webgpu" || kind === "wasm" ? 2e-6 : 1e-7;
    assertNear(await valueOf(page, "stepped length"), values["body.r"] ?? NaN, slack);
    assertNear(await valueOf(page, "time"), values["body.time"] ?? NaN, 10 * slack);
    assertNear(await valueOf(page, "force"), -20 * ((values["body.r"] ?? NaN) - 1), 20 * slack);
  });

  if (kind === "recording") continue;

  test(`from ${kind}, a long step turns the strip red for good, and a short one starts afresh`, async (t) => {
    const page = await open(t);
    await type(page, "dt", "50 ms");
    await playTo(page, 210, "10");
    assert.equal(await strip(page), "red");
    assert.match(await harness.readout(page, lengthCheck).innerText(), /fails/);
    await page.waitForURL((url) => url.searchParams.get("dt") === "50 ms");

    await page.reload();
    await press(page, "Step");
    await untilStep(page, 1);
    assertNear(await valueOf(page, "time"), 0.05, 1e-8);

    await type(page, "dt", "0.01");
    await untilStep(page, 0, 0);
    await playTo(page, 100);
    assert.equal(await strip(page), "green");
  });
}

test("the bond's export is under 1.5 MB", () => {
  assert.ok(statSync(new URL(exported(bond))).size < 1_500_000);
});

/** Replaces the page's clock by one that moves on by so much at each frame of the display. */
function displayWithPeriod(milliseconds: number): (page: Page) => Promise<unknown> {
  return (page) =>
    page.addInitScript((period) => {
      let now = 0;
      performance.now = () => now;
      window.requestAnimationFrame = (frame) => window.setTimeout(() => frame((now += period)));
    }, milliseconds);
}

// It has no scene, whose own frames would move that clock on.
const ticker = "host struct { float<s> dt = 10 ms; } settings;\nfloat<s> time;\nvoid main() { time += settings.dt; }";

for (const hertz of [24, 144]) {
  test(`a step of 10 ms is taken a hundred times a second on a display of ${hertz} Hz`, async (t) => {
    const url = exported(harness.write("ticker.lus", ticker));
    const page = await visit(t, url, { gpu: true, prepare: displayWithPeriod(1000 / hertz) });
    const [seconds, steps] = await page.evaluate(async () => {
      const [start, count] = [performance.now(), document.getElementById("step") as Node];
      document.querySelector<HTMLElement>(".primary")?.click();
      await new Promise((done) => {
        new MutationObserver(() => Number(count.textContent) >= 60 && done(0)).observe(count, { childList: true });
      });
      return [(performance.now() - start) / 1000, Number(count.textContent)];
    });
    assertNear(steps, 100 * seconds, 1.01);
  });
}

test("on a slow display, a scene with trails takes short strides, which do not cut corners", async (t) => {
  const page = await visit(t, exported("examples/figure_eight.lus", 100), { prepare: displayWithPeriod(500) });
  const shown = await page.locator("#step").evaluate(
    (count) =>
      new Promise<number[]>((done) => {
        const steps = [0];
        new MutationObserver(() => {
          steps.push(Number(count.textContent));
          if (count.textContent === "100") done(steps);
        }).observe(count, { childList: true });
        document.querySelector<HTMLElement>(".primary")?.click();
      }),
  );
  assert.equal(Math.max(...shown.map((step, at) => step - (shown[at - 1] ?? 0))), 3);
});

test("ten minutes of the bond leave its memory as it was", async (t) => {
  const page = await visit(t, exported(bond), {
    gpu: true,
    viewport: { width: 360, height: 400 },
    prepare: (fresh) =>
      fresh.addInitScript(() => {
        // eslint-disable-next-line @typescript-eslint/unbound-method
        const create = GPUDevice.prototype.createBuffer;
        GPUDevice.prototype.createBuffer = function (descriptor) {
          document.body.dataset.buffers = String(Number(document.body.dataset.buffers ?? 0) + 1);
          return create.call(this, descriptor);
        };
      }),
  });
  const session = await page.context().newCDPSession(page);
  const memory = async (): Promise<number[]> => {
    await session.send("HeapProfiler.collectGarbage");
    const { usedSize, backingStorageSize } = await session.send("Runtime.getHeapUsage");
    const { nodes } = await session.send("Memory.getDOMCounters");
    return [usedSize + backingStorageSize, nodes, Number(await page.locator("body").getAttribute("data-buffers"))];
  };
  await playTo(page, 60_000, "100");
  const [bytes = 0, nodes = 0, buffers = 0] = await memory();
  await playTo(page, 120_000, "100");
  const [bytesLater = NaN, nodesLater = NaN, buffersLater = NaN] = await memory();
  // The browser keeps the code that it has optimised meanwhile, up to 0.4 MB. Keeping every sample would take 1.4 MB.
  assert.ok(bytesLater - bytes < 800_000, `the heap grew from ${bytes} to ${bytesLater} bytes`);
  assertNear(nodesLater, nodes, 10);
  assertNear(buffersLater, buffers, 2);
});

test("the bond's page can be worked by keyboard, and fits 360 pixels", async (t) => {
  const page = await visit(t, exported(bond), { viewport: { width: 360, height: 700 } });
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  assert.ok(await page.getByRole("textbox", { name: "dt" }).isDisabled());
  await page.keyboard.press(".");
  await untilStep(page, 1, 1);
  await page.keyboard.press("r");
  await untilStep(page, 0, 0);
  for (const key of ["Tab", "Tab", "Enter"]) await page.keyboard.press(key);
  await untilStep(page, 5);
  await page.getByRole("application", { name: "Cursor on length" }).press("ArrowLeft");
  assert.match(await page.locator(".tip").first().innerText(), /stepped: 1\.\d+ m|stepped: 0\.9\d+ m/);
});

test("a chart shows the bond's frequency, and downloads as a picture", async (t) => {
  const page = await visit(t, exported(bond));
  await playTo(page, 800, "4");
  await press(page, "Spectrum");
  const { heading, rows } = await harness.chartData(page, "length");
  assert.match(heading, /^frequency \[Hz\],stepped \[m\]/);
  const [frequency = NaN, amplitude = NaN] = rows.reduce((best, row) => ((row[1] ?? 0) > (best[1] ?? 0) ? row : best));
  assertNear(frequency, Math.sqrt(20 / 2) / (2 * Math.PI), 0.025);
  assertNear(amplitude, 0.1, 0.01);
  assert.equal((await harness.downloaded(page, "Download length as PNG")).toString("latin1", 1, 4), "PNG");
});

test("a recording plays by itself, says when it ends, and plays again", async (t) => {
  const page = await visit(t, exported(bond, 20), { playing: true });
  await page.getByText("The recording ends here.").waitFor();
  assert.equal(await harness.stepOf(page), 20);
  const first = await page.locator("#step").evaluate(
    (count) =>
      new Promise((done) => {
        new MutationObserver(() => done(count.textContent)).observe(count, { childList: true });
        document.querySelector<HTMLElement>(".primary")?.click();
      }),
  );
  assert.equal(first, "0");
});
