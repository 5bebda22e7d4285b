// What a program sees of presses, and what a page says of them.

import assert from "node:assert/strict";
import { test } from "node:test";
import type { Page } from "playwright-core";

import * as harness from "./harness";
import { assertNear, eventually, exported, press, stepOf, untilStep, valueOf, visit, write } from "./harness";
import { picture, scene } from "./pictures";

const frame = "lusine.scene { { low = vector(-2 m, -2 m), high = vector(2 m, 2 m) } }";

/** The function of this name counts presses and releases, and keeps the last position. */
function counter(counts: "main" | "while_paused"): string {
  const text = `table<vector<float<m>, 2>> dot(rows = 1);
    int presses; int releases; bool was; float<m> last;
    void ${counts}() {
      if (lusine.pointer.down && !was) presses += 1;
      if (was && !lusine.pointer.down) releases += 1;
      if (lusine.pointer.down) last = lusine.pointer.position.x;
      was = lusine.pointer.down;
    }
    ${counts === "main" ? "" : "void main() {}"}
    output table<lusine.widget> panels = { ${frame}, lusine.particles { { position = dot, radius = 30 cm } },
      lusine.value { { label = "presses", quantity = presses } }, lusine.value { { label = "last", quantity = last } },
      lusine.value { { label = "releases", quantity = releases } }, lusine.series { { quantity = last } } };`;
  return exported(write(`counts_in_${counts}.lus`, text), "live");
}

async function middleOf(page: Page): Promise<{ x: number; y: number }> {
  await scene(page).scrollIntoViewIfNeeded();
  await harness.drawn(page);
  const { x, y, width, height } = (await scene(page).boundingBox()) ?? assert.fail();
  return { x: x + width / 2, y: y + height / 2 };
}

/** The page gets no frame until the gestures are over. */
async function withinFrame(page: Page, gestures: () => Promise<void>): Promise<void> {
  await page.evaluate(`{
    const [request, held] = [requestAnimationFrame, []];
    requestAnimationFrame = (call) => held.push(call);
    addEventListener("thaw", () => { requestAnimationFrame = request; held.forEach((call) => request(call)); });
  }`);
  await gestures();
  await page.evaluate(() => dispatchEvent(new Event("thaw")));
}

for (const [counts, playing, gpu] of [
  ["main", true, false],
  ["main", false, false],
  ["while_paused", false, false],
  ["while_paused", false, true],
] as const) {
  const when = `${playing ? "playing" : "paused"}${gpu ? " on a GPU" : ""}`;
  test(`${counts} sees each of three drags that are made within one frame, ${when}`, async (t) => {
    const page = await visit(t, counter(counts) + (gpu ? "?lusine.webgpu=on" : ""), { playing, gpu });
    const { x, y } = await middleOf(page);
    await withinFrame(page, async () => {
      for (let drags = 0; drags < 3; drags++) {
        await page.mouse.move(x, y);
        await page.mouse.down();
        await page.mouse.move(x + 100, y, { steps: 3 });
        await page.mouse.up();
      }
    });
    await eventually(async () => assert.equal(await valueOf(page, "releases"), 3));
    assert.equal(await valueOf(page, "presses"), 3);
    assert.ok((await valueOf(page, "last")) > 0.5);
    if (!playing) assert.equal(await stepOf(page), counts === "main" ? 9 : 0);
  });
}

test("on a phone a tap and a resting finger are presses, and a swipe that scrolls is none", async (t) => {
  const page = await visit(t, counter("main"), {
    viewport: { width: 380, height: 560 },
    hasTouch: true,
    isMobile: true,
  });
  const { x, y } = await middleOf(page);
  const session = await page.context().newCDPSession(page);
  const touch = (type: "touchStart" | "touchMove" | "touchEnd", up = 0, timestamp?: number): Promise<unknown> =>
    session.send("Input.dispatchTouchEvent", {
      type,
      touchPoints: type === "touchEnd" ? [] : [{ x, y: y - up }],
      timestamp,
    });
  await page.touchscreen.tap(x, y);
  await eventually(async () => assert.equal(await valueOf(page, "releases"), 1));
  await touch("touchStart");
  await eventually(async () => assert.equal(await valueOf(page, "presses"), 2));
  await touch("touchEnd");
  await eventually(async () => assert.equal(await valueOf(page, "releases"), 2));

  // Timers are stopped and times are given, so that a slow machine does not make a long press of the swipe.
  await page.evaluate("void (setTimeout = () => 0)");
  const [step, scrolled, begun] = [await stepOf(page), await page.evaluate(() => scrollY), Date.now() / 1000];
  for (let part = 0; part <= 4; part++) await touch(part ? "touchMove" : "touchStart", 25 * part, begun + part / 100);
  await touch("touchEnd");
  await eventually(async () => assert.ok((await page.evaluate(() => scrollY)) > scrolled + 20));
  await harness.drawn(page);
  await page.locator('.transport[data-settled="true"]').waitFor();
  assert.equal(await stepOf(page), step);
});

/** Its run is one step long. */
function bead(): string {
  const text = `table<vector<float<m>, 2>> bead(rows = 1);
    void while_paused() { if (lusine.pointer.row >= 0) bead[0].x = lusine.pointer.position.x; }
    void main() { lusine.stop(); }
    output table<lusine.widget> panels = { ${frame}, lusine.particles { { position = bead, radius = 30 cm, drag = true } },
      lusine.check { { label = "x", measured = bead[0].x, expected = 0 m, tolerance = 1 cm } },
      lusine.series { { chart = "place", quantity = bead[0].x } } };`;
  return exported(write("one_step.lus", text), "live");
}

test("a drag before the first step is in the series, and a check that it spoils says so until a reset", async (t) => {
  const page = await visit(t, bead());
  const { x, y } = await middleOf(page);
  await page.mouse.move(x, y);
  await page.mouse.down();
  await page.mouse.move(x + 100, y);
  await page.mouse.up();
  await eventually(async () => assert.ok((await valueOf(page, "x")) > 0.5));
  await press(page, "Step");
  await untilStep(page, 1);
  assert.match(await harness.readout(page, "x").innerText(), /fails[^]*disturbed by hand/);
  assertNear((await harness.chartData(page, "place")).rows[0]?.[1] ?? NaN, await valueOf(page, "x"), 1e-5);
  await press(page, "Reset");
  await untilStep(page, 0, 0);
  assert.doesNotMatch(await harness.readout(page, "x").innerText(), /disturbed/);
  assert.deepEqual((await harness.chartData(page, "place")).rows, [[0, 0]]);
});

test("a finished run offers nothing to drag", async (t) => {
  const page = await visit(t, bead());
  // The scale is in the lowest tenth.
  const marked = async (): Promise<boolean> =>
    (await picture(page, "the scene", 400)).slice(0, 360 * 400).some((pixel) => Math.max(...pixel.slice(0, 3)) < 70);
  assert.ok(await marked());
  await press(page, "Step");
  await untilStep(page, 1);
  const { x, y } = await middleOf(page);
  assert.ok(!(await marked()));
  await page.mouse.move(x, y);
  await picture(page);
  assert.equal(await scene(page).evaluate((canvas) => canvas.style.cursor), "");
});
