// Exports in a browser that has no WebGPU.

import assert from "node:assert/strict";
import { test } from "node:test";
import { inflateSync } from "node:zlib";
import type { Page } from "playwright-core";

import { Machine } from "../src/wasm/machine";
import * as harness from "./harness";
import {
  assertNear,
  eventually,
  exported,
  lusine,
  press,
  stepOf,
  type,
  untilStep,
  valueOf,
  visit,
  write,
} from "./harness";

const counter = `
  host struct { float<m> stride = 1 m; } settings;
  float<m> x;
  void start() { require(settings.stride > 0 m, "a stride must be positive"); }
  void main() { x += settings.stride; }
  output table<lusine.widget> panels = { lusine.value { { label = "x", quantity = x } } };`;

test("a link's settings hold without WebGPU, and one that the program refuses leaves the run be", async (t) => {
  const page = await visit(t, `${exported(write("counter.lus", counter), "live")}?stride=60+cm`);
  assert.equal(await page.locator("#source").getAttribute("data-kind"), "wasm");
  await press(page, "Step");
  await untilStep(page, 1);
  await type(page, "stride", "-2 m");
  await page.locator(".complaint", { hasText: "a stride must be positive" }).waitFor();
  await press(page, "Step");
  await untilStep(page, 2);
  assertNear(await valueOf(page, "x"), 1.2, 1e-6);
});

test("WebAssembly runs a program that needs double precision", async (t) => {
  const text = `float x = 1e100;
    void main() { x *= 1e50; }
    output table<lusine.widget> panels = { lusine.value { { label = "digits", quantity = log(x) / log(10.0) } } };`;
  const page = await visit(t, exported(write("vast.lus", text), "live"), { playing: true });
  assert.match(await page.locator(".source").innerText(), /double precision/);
  assert.match(await page.locator(".notice.bad").innerText(), /vast\.lus:2:\d+: error: .*finite/);
  assert.equal(await stepOf(page), 4);
});

test("a setting that makes the start endless is refused, and an endless step is told of", async (t) => {
  const text = `host struct { float<m> gap = 10 cm; } settings;
    int marks;
    void start() { require(settings.gap >= 0 m, "no"); for (float<m> a = 1 cm; a < 1 m; a += settings.gap) marks += 1; }
    void main() { while (lusine.step > 0) marks = 3 + marks % 2; }
    output table<lusine.widget> panels = { lusine.value { { label = "marks", quantity = marks } } };`;
  const page = await visit(t, exported(write("endless.lus", text), "live"));
  await type(page, "gap", "0");
  await page.locator(".complaint", { hasText: "had not started" }).waitFor();
  await type(page, "gap", "20 cm");
  await eventually(async () => assert.equal(await valueOf(page, "marks"), 5));
  await press(page, "Play");
  await page.getByText("taking a long time").waitFor();
  await press(page, "Pause");
  await press(page, "Reset");
  await page.getByText("taking a long time").waitFor({ state: "hidden" });
  await press(page, "Step");
  await untilStep(page, 1, 1);
  assert.equal(await valueOf(page, "marks"), 5);
});

test("Reset ends an endless step that is streamed", async (t) => {
  const text = "int n;\nvoid main() { while (lusine.step > 0) n = 3 + n % 2; }";
  const page = await visit(t, await harness.served(t, write("stuck.lus", text)), { playing: true });
  await page.getByText("press Reset").waitFor();
  await press(page, "Pause");
  await press(page, "Reset");
  await untilStep(page, 0, 0);
  await press(page, "Step");
  await untilStep(page, 1, 1);
});

test("a check whose figure stays 0 is judged after ten seconds of playing", async (t) => {
  const text = `float x;
    void main() { x *= 2; }
    output table<lusine.widget> panels = { lusine.playback { { rate = 0.2 } },
      lusine.check { { label = "nought", measured = x, expected = 0, tolerance = 0 } },
      lusine.check { { label = "one", measured = x, expected = 1, tolerance = 0 } } };`;
  const page = await visit(t, exported(write("nought.lus", text), "live"));
  for (const [taken, verdicts] of ["not yet,not yet", "✓ holds,✕ fails"].entries()) {
    await press(page, "Step");
    await untilStep(page, taken + 1);
    assert.equal((await page.locator(".check .verdict").allInnerTexts()).join(), verdicts);
  }
});

test("a check that never holds is judged after ten seconds, though the run would end by itself", async (t) => {
  const text = `float x; float fixed = 5; float result;
    void main() { x += 1; if (x == 3600) { result = 1; lusine.stop(); } }
    output table<lusine.widget> panels = { lusine.playback { { rate = 0.2 } },
      lusine.check { { label = "moving", measured = x, expected = -1, tolerance = 0 } },
      lusine.check { { label = "still", measured = fixed, expected = 1, tolerance = 0 } },
      lusine.check { { label = "last", measured = result, expected = 1, tolerance = 0 } } };`;
  const page = await visit(t, exported(write("hour.lus", text), "live"));
  for (const [taken, verdicts] of ["not yet,not yet,not yet", "✕ fails so far,✕ fails so far,not yet"].entries()) {
    await press(page, "Step");
    await untilStep(page, taken + 1);
    assert.equal((await page.locator(".check .verdict").allInnerTexts()).join(), verdicts);
  }
});

test("a proof's page repeats a trial that changes a size, in double precision, and ends where it did", async (t) => {
  const text = `host struct { int count = 2; float gain = 1; } settings;
    table<float> rows(rows = settings.count);
    void main() { rows += settings.gain + 1e-10; }
    output table<lusine.widget> panels = {
      lusine.playback { { rate = 1 } },
      lusine.check { { label = "total", measured = sum(rows), expected = settings.count * 1000.0000001, tolerance = 1e-9 } },
      lusine.trial { { set = "count = 3" } }, lusine.trial { { set = "count = 7" } }, lusine.trial { { set = "count = -1" } } };`;
  assert.equal(lusine("verify", write("sizes.lus", text), "--out", `${harness.folder}/sizes`).status, 1);
  const page = await visit(t, `file://${harness.folder}/sizes/index.html`, { playing: true });
  assert.equal(await page.getByRole("link", { name: "Repeat" }).count(), 2);
  await page.getByRole("link", { name: "Repeat count = 7" }).click();
  await page.getByText("The run has finished.").waitFor();
  assert.equal(await stepOf(page), 1000);
  assertNear(await valueOf(page, "total"), 7000.0000007, 1e-9);
  const banner = page.locator("#trial");
  assert.match(await banner.innerText(), /This is trial 2/);
  await type(page, "gain", "2");
  assert.match(await banner.innerText(), /no longer one of the trials/);
  await press(page, "Restore defaults");
  await banner.getByText("This is trial 2").waitFor();
  await page.goto(page.url().replace("trial=2", "trial=3"));
  await page.getByText("no such trial").waitFor();
});

test("a rigid body's shape comes with the page from its file", async (t) => {
  const corners = ["0 0 0", "3 0 0", "0 2 0", "0 0 1"].map((corner) => `v ${corner}\n`).join("");
  write("wedge.obj", `${corners}f 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n`);
  const text = `var world = lusine.rigid.world<3>();
    void main() { lusine.rigid.body(world, lusine.rigid.hull(lusine.step == 0 ? "wedge.obj" : "lost.obj"), density = 5 kg/m3); }
    output table<lusine.widget> panels = { lusine.value { { label = "mass", quantity = sum(world.bodies.mass) } } };`;
  const page = await visit(t, exported(write("wedge.lus", text), "live"));
  assert.equal(await page.locator("#source").getAttribute("data-kind"), "wasm");
  await press(page, "Step");
  await untilStep(page, 1);
  assertNear(await valueOf(page, "mass"), 5, 1e-9);
  await press(page, "Step");
  await page.locator(".notice.bad", { hasText: "`lost.obj` could not be read" }).waitFor();
});

test("a check is not judged once the run has failed", async (t) => {
  const text = `int n;
    int twice;
    void main() { n += 1; require(n < 40, "enough"); }
    void measure() { twice = 2 * n; }
    output table<lusine.widget> panels = {
      lusine.check { { label = "twice", measured = twice, expected = 2 * n, tolerance = 0 } } };`;
  const page = await visit(t, exported(write("stale.lus", text), "live"), { playing: true });
  await page.getByText("enough").first().waitFor();
  await page.getByText("not judged").waitFor();
});

const dropped = `
  host struct { float<kg> mass = 1 kg; } settings;
  const rigid = lusine.rigid;
  var world = rigid.world<3>();
  float<m> height;
  void start()
  {
    rigid.ground(world);
    for (i : range(300)) rigid.body(world, rigid.box(20 cm), (i % 20 * 21 cm, 10 cm + div(i, 20) * 20 cm, 0 m));
    rigid.body(world, rigid.ball(5 cm), (-1 m, 2 m, 0 m), mass = settings.mass, restitution = 0.9);
  }
  void main()
  {
    rigid.step(world);
    height = world.bodies[301].position.y;
    if (lusine.step == 149) lusine.stop();
  }
  output table<lusine.widget> panels = { rigid.show(world), lusine.value { { label = "height", quantity = height } } };`;

test("rigid bodies move in a page as they do natively, also after a reset", async (t) => {
  const program = write("dropped.lus", dropped);
  const { values } = JSON.parse(lusine("run", program, "--json").stdout) as { values: Record<string, number> };
  const page = await visit(t, exported(program, "live"));
  assert.equal(await page.locator("#source").getAttribute("data-kind"), "wasm");
  await press(page, "Step");
  await untilStep(page, 1);
  await press(page, "Reset");
  await untilStep(page, 0, 0);
  await press(page, "Play");
  await untilStep(page, 150);
  assertNear(await valueOf(page, "height"), values.height ?? NaN, 1e-4);
  await type(page, "mass", "-1 kg");
  await page.locator(".complaint", { hasText: "a mass must be positive" }).waitFor();
});

test("a world that may hold 50,000 bodies takes the memory of those that it has", () => {
  const { wasm = "", rigid = "" } = harness.manifestOf(exported(write("dropped.lus", dropped), "live"));
  const compile = (packed: string): WebAssembly.Module =>
    new WebAssembly.Module(inflateSync(Buffer.from(packed, "base64")));
  const machine = new Machine(compile(wasm), compile(rigid));
  machine.run("start");
  assert.equal(machine.run("step", 20).steps, 20);
  assert.ok(machine.read({ column: 0, first: 0, count: 1 }).buffer.byteLength < 64e6);
});

test("at ten times normal speed, trails still get every frame of normal speed", async (t) => {
  const prepare = (page: Page): Promise<unknown> =>
    page.addInitScript(() => {
      // eslint-disable-next-line @typescript-eslint/unbound-method
      const post = Worker.prototype.postMessage;
      Worker.prototype.postMessage = function (request: { steps?: number }) {
        const { dataset } = document.body;
        dataset.longest = String(Math.max(Number(dataset.longest ?? 0), request.steps ?? 0));
        post.call(this, request);
      };
    });
  const page = await visit(t, exported("examples/figure_eight.lus", "live"), { prepare });
  await harness.playTo(page, 200, "10");
  assert.equal(await page.locator("body").getAttribute("data-longest"), "1");
});
