// Charts: their axes, cursor, zoom and downloads.

import assert from "node:assert/strict";
import { test } from "node:test";
import type { Locator, Page } from "playwright-core";

import { Axis } from "../src/chart/axis";
import { peaks } from "../src/chart/cursor";
import * as harness from "./harness";
import { assertNear, exported, press, visit, write } from "./harness";

// Three spikes, each one sample of 5000 wide, and a curve in attojoules.
const spikes = write(
  "spikes.lus",
  `struct sample { float<s> time; float<J> height; float<J> ramp; };
   table<sample> samples(rows = 5000);
   void start() {
     for (s : samples) {
       let row = index(s);
       s.time = row * 1 s;
       s.height = (row == 1001 ? 2 : row == 2503 ? 3 : row == 4007 ? 1 : 0) * 1e-18 J;
       s.ramp = row * 1e-22 J;
     }
   }
   output table<lusine.widget> panels = {
     lusine.profile { { chart = "c", label = "spikes", quantity = samples.height, against = samples.time } },
     lusine.profile { { chart = "c", label = "ramp", quantity = samples.ramp, against = samples.time } },
   };`,
);

function surface(page: Page): Locator {
  return page.getByRole("application", { name: "Cursor on c." });
}

async function said(page: Page, ...keys: string[]): Promise<string> {
  for (const key of keys) await surface(page).press(key);
  return (await page.locator(".chart").getByRole("status").textContent()) ?? "";
}

/** The pixel at these shares of the area within the axes. */
async function pixelAt(page: Page, across: number, down = 0.5): Promise<[number, number]> {
  const { x = NaN, y = NaN, width = NaN, height = NaN } = (await page.locator(".u-over").boundingBox()) ?? {};
  return [x + across * width, y + down * height];
}

async function shownAcross(page: Page): Promise<number> {
  return Number(/: ([\d.]+) (s|Hz)/.exec(await page.locator(".tip").innerText())?.[1]);
}

async function valueAt(page: Page, across: number): Promise<number> {
  await page.mouse.move(...(await pixelAt(page, across)));
  return shownAcross(page);
}

test("the keys move by samples, rank narrow peaks by their heights, and say where they are", async (t) => {
  const page = await visit(t, exported(spikes));
  assert.match(await said(page, "PageDown"), /^peak 1 of 3, time: 2503 s, spikes: 3×10⁻¹⁸ J, ramp/);
  assert.match(await said(page, "PageDown"), /^peak 2 of 3, time: 1001 s, spikes: 2×10⁻¹⁸ J/);
  assert.match(await said(page, "ArrowRight"), /^time: 1002 s, spikes: 0 J/);
  assert.match(await said(page, "Shift+ArrowLeft", "ArrowDown"), /^time: 992 s, ramp: 9.92×10⁻²⁰ J/);
  assert.match(await said(page, "End", "ArrowRight"), /^time: 4999 s/);
  assert.match(await said(page, "+", "+", "Home"), /^time: 0 s/);
  assert.ok((await valueAt(page, 0.99)) < 1300, "the zoomed view did not follow the cursor");
});

test("a flat top is one peak, and a gap is none", () => {
  assert.deepEqual(peaks([0, 2, 2, 0, NaN, 1, 1, 3, 1]), [7, 1]);
});

test("a chart zooms by a drag, the wheel and its buttons, and fits again", async (t) => {
  const page = await visit(t, exported(spikes));
  assertNear(await valueAt(page, 0.1), 500, 15);
  await page.mouse.move(...(await pixelAt(page, 0.4)));
  await page.mouse.down();
  await page.mouse.move(...(await pixelAt(page, 0.6)), { steps: 3 });
  await page.mouse.up();
  assertNear(await valueAt(page, 0.1), 2100, 15);
  await page.mouse.wheel(0, -Math.log(2) / 0.002);
  await harness.eventually(async () => assert.match(await said(page, "ArrowLeft"), /time/));
  assertNear(await valueAt(page, 0.9), 2500, 15);
  await press(page, "See all of c");
  await press(page, "Magnify c");
  assertNear(await valueAt(page, 0.1), 1500, 15);
  await page.mouse.dblclick(...(await pixelAt(page, 0.5)));
  assertNear(await valueAt(page, 0.1), 500, 15);
});

test("on a phone a tap leaves the values showing, and a pinch zooms", async (t) => {
  const page = await visit(t, exported(spikes), { hasTouch: true, viewport: { width: 360, height: 700 } });
  await page.touchscreen.tap(...(await pixelAt(page, 0.2)));
  assert.ok(await page.locator(".tip").isVisible());
  assertNear(await shownAcross(page), 1000, 40);

  const session = await page.context().newCDPSession(page);
  for (const [type, reach] of [
    ["touchStart", 0.2],
    ["touchMove", 0.4],
  ] as const) {
    const places = [await pixelAt(page, 0.5 - reach), await pixelAt(page, 0.5 + reach)];
    await session.send("Input.dispatchTouchEvent", { type, touchPoints: places.map(([x, y], id) => ({ x, y, id })) });
  }
  await session.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  await page.touchscreen.tap(...(await pixelAt(page, 0.1)));
  assertNear(await shownAcross(page), 1500, 60);
});

test("a logarithmic x axis spaces decades evenly, under the title that it is given", async (t) => {
  const program = write(
    "decades.lus",
    `struct sample { float<s> time; float size; };
     table<sample> samples(rows = 5);
     void start() { for (s : samples) s.time = pow(10.0, index(s)) * 1 s; }
     output table<lusine.widget> panels = { lusine.profile {
       { chart = "c", quantity = samples.size, against = samples.time, log_x = true, x_title = "delay" } } };`,
  );
  const page = await visit(t, exported(program));
  assert.deepEqual([await valueAt(page, 0.25), await valueAt(page, 0.5), await valueAt(page, 0.75)], [10, 100, 1000]);
  assert.match((await harness.chartData(page, "c")).heading, /^delay \[s\],/);
});

test("an axis has several different labels within it, whatever its range", () => {
  const ranges = [1e-30, 1, 1e25].flatMap((low) => [1, 1 + 1e-9, 1.5, 11, 90, 1e9].map((ratio) => [low, low * ratio]));
  for (const log of [false, true]) {
    for (const ends of ranges) {
      const axis = new Axis(log);
      for (const end of ends) axis.include(1.1 * end);
      axis.settle(false);
      const ticks = axis.ticks(5);
      assert.ok(
        ticks.length >= 2 && ticks.every(({ share }) => share > -0.01 && share < 1.01),
        `${ends.join()} ${log}`,
      );
      assert.equal(new Set(ticks.map(({ label }) => label)).size, ticks.length, `${ends.join()} ${log}`);
    }
  }
});

test("curves share axes only if both axes are true of them", async (t) => {
  const series = (label: string, rest: string): string => `lusine.series { { label = "${label}", ${rest} } },`;
  const program = write(
    "sharing.lus",
    `struct { float<s> time; } a; struct { float<ms> time; } b; float<m> x; float<m> y; float<kg> mass;
     output table<lusine.widget> panels = {
       ${series("A", "quantity = x, against = a.time")} ${series("B", "quantity = y, against = b.time")}
       ${series("C", "quantity = mass, against = a.time")} ${series("D", "quantity = x")}
       ${series("E", "quantity = x, against = y")} ${series("F", "quantity = y, against = x")}
       ${series("G", 'quantity = x, against = y, x_title = "place"')}
       ${series("H", 'quantity = y, against = x, x_title = "place"')}
     };`,
  );
  const page = await visit(t, exported(program));
  assert.deepEqual(await page.locator(".legend").allTextContents(), ["AB", "C", "D", "E", "F", "GH"]);
});

test("a faint curve's noise does not squeeze a spectrum into a corner", async (t) => {
  const program = write(
    "faint.lus",
    `float<s> time; float loud; float faint = 1e-6;
     void main() { time += 1 s; loud = sin(time * 0.1 rad/s); faint = -faint; }
     output table<lusine.widget> panels = {
       lusine.spectrum { { chart = "c", quantity = loud, against = time } },
       lusine.spectrum { { chart = "c", quantity = faint, against = time } } };`,
  );
  const page = await visit(t, exported(program));
  await harness.playTo(page, 1100, "100");
  const peak = 0.1 / (2 * Math.PI);
  const end = await valueAt(page, 0.99);
  assert.ok(end > peak && end < 4 * peak, `it ends at ${end} Hz`);
  for (let times = 0; times < 5; times++) await press(page, "Shrink c");
  assertNear(await valueAt(page, 0.99), 0.495, 0.005);
});

test("each row of a proof's CSV names its trial, and has that trial's figures", async (t) => {
  const program = write(
    "unsorted.lus",
    `host struct { float k = 1; } settings;
     output table<lusine.widget> panels = {
       lusine.check { { label = "twice", measured = 2 * settings.k + 0.25, expected = 2 * settings.k, tolerance = 1 } },
       lusine.trial { { set = "k = 3" } }, lusine.trial { { set = "k = 1" } }, lusine.trial { { set = "k = 2" } } };`,
  );
  assert.equal(harness.lusine("verify", program, "--out", `${harness.folder}/unsorted`).status, 0);
  const page = await visit(t, `file://${harness.folder}/unsorted/unsorted.html`);
  assert.equal(
    (await harness.downloaded(page, "Download twice as CSV")).toString(),
    "trial,expected,measured\nk = 1,2,2.25\nk = 2,4,4.25\nk = 3,6,6.25\n",
  );
  await page.getByRole("application", { name: "Cursor on twice" }).press("End");
  assert.equal(await page.locator(".tip").innerText(), "trial: k = 3\nexpected: 6\nmeasured: 6.25");
});
