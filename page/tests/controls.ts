// Boxes, sliders, keys, links and checks, and a page that outlives its server.

import assert from "node:assert/strict";
import { test } from "node:test";
import type { Page } from "playwright-core";

import * as harness from "./harness";
import { exported, press, served, type, untilStep, visit, write } from "./harness";

const source = `
  host struct {
    float<s> dt = 0.01 s; float<deg> angle = 10 deg; vector<float<m>, 2> start; int turns = 3; int grains = 5;
    int count = 2;
  } settings;
  struct bead { float x; };
  table<bead> beads(rows = settings.count);
  float<s> time;
  void start() { require(settings.angle < 90 deg, "{} is too steep", settings.angle); }
  void main() { time += settings.dt; }
  output table<lusine.widget> panels = {
    lusine.slider { { setting = settings.turns, low = 1, high = 1000 } },
    lusine.slider { { setting = settings.grains, low = 1, high = 1000, log = true } },
    lusine.series { { chart = "c", quantity = time } },
  };`;
const program = write("controls.lus", source);

function box(page: Page, name: string): Promise<string> {
  return page.getByRole("textbox", { name }).inputValue();
}

test("a box shows the value that it took", async (t) => {
  const page = await visit(t, await served(t, program));
  const cases = [
    ["dt", "5×10⁻³ s", "0.005 s"],
    ["dt", "2.5×10⁻¹⁰ ks", "2.5e-7 s"],
    ["dt", "10^-2", "0.01 s"],
    ["dt", "20ms", "0.02 s"],
    ["start", "30, 40 cm", "0.3 m, 0.4 m"],
    ["start", "30 cm, 40", "0.3 m, 40 m"],
  ] as const;
  for (const [name, typed, shown] of cases) {
    await type(page, name, typed);
    assert.equal(await box(page, name), shown);
  }
});

test("a slider of whole numbers steps by one", async (t) => {
  const page = await visit(t, await served(t, program));
  for (const name of ["turns", "turns", "grains", "grains"]) {
    await page.getByRole("slider", { name }).press("ArrowRight");
    await harness.settled(page);
  }
  assert.deepEqual([await box(page, "turns"), await box(page, "grains")], ["5", "7"]);
});

test("the top of the page says which parts of a link were ignored, until the reader chooses", async (t) => {
  const page = await visit(t, `${await served(t, program)}?angel=60&dt=3+kg&turns=4&count=3&angle=95&utm_source=<b>`);
  const notice = page.locator("main > :first-child");
  const lines = (await notice.innerText()).split("\n");
  assert.equal(lines.length, 4, lines.join("\n"));
  assert.match(lines[0] ?? "", /“angel=60” was ignored.*Did you mean “angle”/);
  assert.match(lines[1] ?? "", /“dt=3 kg” was ignored.*wrong dimension/);
  assert.match(lines[2] ?? "", /“angle=95” was ignored.*too steep/);
  assert.match(lines[3] ?? "", /“turns=4” was ignored/);
  await type(page, "dt", "1 ms");
  assert.doesNotMatch(await notice.innerText(), /dt=/);
  await press(page, "Restore defaults");
  await page.locator(".link").waitFor({ state: "hidden" });
});

test("a link's misspelt switches are named", async (t) => {
  const page = await visit(t, `${exported(program, 5)}?lusine.webgpu=of&lusine.trail=2&webgpu=on&lusine.zoom=2`);
  const lines = (await page.locator(".link").innerText()).split("\n");
  assert.match(lines[0] ?? "", /“lusine.webgpu=of” was ignored. Give “on” or “off”/);
  assert.match(lines[1] ?? "", /“lusine.trail=2” was ignored.*Did you mean “lusine.trial”/);
  assert.match(lines[2] ?? "", /“webgpu=on” was ignored.*Did you mean “lusine.webgpu”/);
  assert.match(lines[3] ?? "", /no such switch.$/);
  assert.ok(await (await visit(t, `${exported(program, 5)}?lusine.webgpu=off`)).locator(".link").isHidden());
});

test("a page whose settings are all fixed does not offer to restore them", async (t) => {
  const text = "host struct { int n = 2; } settings; table<float> x(rows = settings.n); void main() { x += 1; }";
  const page = await visit(t, exported(write("fixed_3d.lus", text), "live"));
  assert.ok(await page.getByRole("textbox", { name: "n" }).isDisabled());
  assert.equal(await page.getByRole("button", { name: "Restore defaults" }).count(), 0);
  assert.equal(await page.locator("h1").innerText(), "Fixed 3D");
});

test("an export says that it cannot take a link's size, unless that is the one it has", async (t) => {
  assert.match(await (await visit(t, `${exported(program, 5)}?count=3`)).locator(".link").innerText(), /“count=3”/);
  assert.ok(await (await visit(t, `${exported(program, 5)}?count=2`)).locator(".link").isHidden());
});

test("the keys work after a click on a button, and a button that was tabbed to keeps its space", async (t) => {
  const page = await visit(t, exported(program));
  await press(page, "Step");
  await untilStep(page, 1, 1);
  await page.keyboard.press(".");
  await untilStep(page, 2, 2);
  await press(page, "Reset");
  await page.keyboard.press(" ");
  await untilStep(page, 10);
  await page.keyboard.press(" ");
  await page.keyboard.press("R");
  await untilStep(page, 0, 0);
  for (const key of ["Shift+Tab", " "]) await page.keyboard.press(key);
  await untilStep(page, 1, 1);
  assert.equal(await page.locator(".primary").innerText(), "Play");
});

test("a check says nothing until it is measured, and then shows why it fails", async (t) => {
  const checks = write(
    "measured.lus",
    `int steps; int lost; float error; float period; float size = 1000;
     void main() { steps += 1; size = 1000.00048828125; if (steps == 2) (error, period) = (0.5, 2.0); }
     output table<lusine.widget> panels = {
       lusine.check { { label = "error", measured = error, expected = 0, tolerance = 0.1 } },
       lusine.check { { label = "period", measured = period, expected = 2, tolerance = 0.1 } },
       lusine.check { { label = "size", measured = size, expected = 1000, tolerance = 0.000488 } },
       lusine.check { { label = "lost", measured = lost, expected = 0, tolerance = 0 } },
     };`,
  );
  const page = await visit(t, exported(checks, 5));
  const story = ["not yet,not yet,not yet,not yet", "not yet,not yet,fails,holds", "fails,holds,fails,holds"];
  for (const [step, verdicts] of story.entries()) {
    if (step > 0) await press(page, "Step");
    await untilStep(page, step, step);
    assert.equal((await page.locator(".check .verdict").allInnerTexts()).join().replace(/[✓✕] /g, ""), verdicts);
  }
  assert.match(await harness.readout(page, "size").innerText(), /1000\.000488\d*[^]*± 0\.000488, off by 0\.00048828/);
});

test("view shows the compiler's warnings, and an export does not", async (t) => {
  const idle = write("idle.lus", "float x;\nvoid mian() { x += 1; }");
  const page = await visit(t, await served(t, idle));
  assert.match(await page.locator(".warnings").innerText(), /idle\.lus:2:\d+: warning: nothing calls `mian`/);
  assert.equal(harness.manifestOf(exported(idle)).warnings, undefined);
});

test("compiling again keeps the focus, the theme and a chart's view, even past a mistake", async (t) => {
  const page = await visit(t, await served(t, write("kept.lus", source)));
  await harness.playTo(page, 20);
  for (const name of ["Switch between light and dark", "Spectrum", "Magnify c"]) await press(page, name);
  await page.getByRole("textbox", { name: "angle" }).focus();
  write("kept.lus", "float<m> x = 1 s;");
  await page.locator(".diagnostics").waitFor();
  write("kept.lus", source.replace("10 deg", "20 deg"));
  await page.locator("#setting-angle:focus").waitFor();
  assert.equal(await box(page, "angle"), "20 deg");
  assert.equal(await page.locator("html").getAttribute("data-theme"), "dark");
  assert.equal(await page.getByRole("button", { name: "Spectrum", pressed: true }).count(), 1);
  assert.equal(await page.locator(".chart .needed").count(), 1);
  assert.equal(await page.getByLabel("Speed", { exact: true }).inputValue(), "10");
});

test("a page says that view has stopped, and goes on when it is started again", async (t) => {
  const first = new AbortController();
  const url = await harness.servedUntil(first.signal, "view", write("again.lus", source));
  t.after(() => first.abort());
  const page = await visit(t, url);
  first.abort();
  await page.getByText("will reconnect").waitFor();
  assert.equal(await served(t, write("again.lus", source.replace("10 deg", "20 deg"))), url);
  await harness.eventually(async () => assert.equal(await box(page, "angle").catch(() => ""), "20 deg"));
  await press(page, "Step");
  await untilStep(page, 1);
  assert.ok(await page.getByText("will reconnect").isHidden());
});

test("an endless start does not reach the GPU, and the page goes on once it is mended", async (t) => {
  const page = await visit(t, await served(t, write("loop.lus", "float x = 1;")), { gpu: true });
  write("loop.lus", "float x; void start() { while (x < 2) x = sin((x + 1) * 1 rad); }");
  await page.getByText("a loop that never ends").waitFor();
  write("loop.lus", "float x; void start() { while (x < 2) x += 1; } void main() { x += 1; }");
  await press(page, "Step");
  await untilStep(page, 1);
  assert.equal(await page.locator("#source").getAttribute("data-kind"), "webgpu");
  assert.equal(await harness.valueOf(page, "x"), 3);
});
