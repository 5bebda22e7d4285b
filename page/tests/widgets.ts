// Scenes, controls and prose.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import * as harness from "./harness";
import { assertNear, eventually, exported, playTo, press, type, untilStep, valueOf, visit } from "./harness";
import { grid, picture, scene, unlikeness } from "./pictures";

const flat = "tests/programs/flat.lus";
const deep = "tests/programs/deep.lus";

test("a scene is the same from a recording, from the GPU and from a stream", async (t) => {
  const url = exported(deep, 2);
  const recorded = await visit(t, url);
  const direct = await visit(t, url, { gpu: true });
  const streamed = await visit(t, await harness.served(t, deep, "--precision", "double"));
  assert.equal(await direct.locator("#source").getAttribute("data-kind"), "webgpu");
  assert.equal(await streamed.locator("#source").getAttribute("data-kind"), "stream");
  for (const page of [direct, streamed]) {
    for (const panel of ["sheet", "swarm", "solids", "room", "fog"]) {
      const share = unlikeness(await picture(page, panel), await picture(recorded, panel));
      assert.ok(share < 0.05, `${share} of the ${panel} differs`);
    }
  }
  await direct.getByLabel("The axis across the slice").selectOption("y");
  assert.ok(unlikeness(await picture(direct, "room"), await picture(streamed, "room")) > 0.2);
});

test("rows that are added during a run are drawn as they come", async (t) => {
  const url = exported("tests/programs/growing.lus");
  const pages = [await visit(t, url, { playing: true }), await visit(t, url, { gpu: true, playing: true })] as const;
  for (const page of pages) {
    await page.getByText("The run has finished.").waitFor();
    assert.equal((await harness.chartData(page, "height")).rows.length, 5);
    await page.locator(".scene .legend", { hasText: "copper" }).waitFor();
  }
  for (const panel of ["studs", "rod"])
    assert.ok(unlikeness(await picture(pages[0], panel), await picture(pages[1], panel)) < 0.05);
});

test("rigid bodies are drawn as they come, and not once they are removed", async (t) => {
  const program = "tests/programs/rigid_changes.lus";
  const whole = harness.write(
    "whole.lus",
    readFileSync(program, "utf8").replace("remove_body(world, index(b))", "change(world, index(b))"),
  );
  const finished = async (url: string, gpu: boolean): Promise<number[][]> => {
    const page = await visit(t, url, { gpu, playing: true });
    await page.getByText("The run has finished.").waitFor();
    return picture(page, "wall");
  };
  const recorded = await finished(exported(program), false);
  assert.ok(unlikeness(recorded, await finished(await harness.served(t, program), true)) < 0.15);
  assert.ok(unlikeness(recorded, await finished(exported(whole), false)) > 0.3);
});

test("a scene turns, pans and zooms by keys, mouse and touch, and goes home", async (t) => {
  const page = await visit(t, exported(deep, 2), { hasTouch: true });
  const canvas = scene(page, "solids");
  await canvas.scrollIntoViewIfNeeded();
  const home = await picture(page, "solids");
  const { x, y } = (await canvas.boundingBox()) ?? { x: NaN, y: NaN };
  const session = await page.context().newCDPSession(page);
  const fingers = (gap: number) => [-1, 1].map((side) => ({ x: x + 200 + side * gap, y: y + 150, id: side + 1 }));
  const gestures = [
    () => canvas.press("ArrowLeft").then(() => canvas.press("ArrowLeft")),
    () => canvas.press("Shift+ArrowUp"),
    () => canvas.press("+"),
    () => canvas.dragTo(canvas, { sourcePosition: { x: 50, y: 100 }, targetPosition: { x: 150, y: 120 } }),
    () => page.mouse.wheel(0, -300),
    async () => {
      await session.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: fingers(30) });
      await session.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: fingers(70) });
      await session.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
    },
  ];
  for (const [number, gesture] of gestures.entries()) {
    await gesture();
    await eventually(async () => {
      assert.ok(unlikeness(home, await picture(page, "solids")) > 0.1, `gesture ${number} did nothing`);
    });
    await canvas.press("Home");
    assert.ok(unlikeness(home, await picture(page, "solids")) < 0.01);
  }
});

test("dragging gives the program the row and the place", async (t) => {
  const page = await visit(t, `${exported(flat, 2)}?swing=0`, { gpu: true, playing: true });
  const canvas = scene(page, "chain");
  await canvas.and(page.locator("[width]")).waitFor();
  const { x, y, width, height } = (await canvas.boundingBox()) ?? { x: NaN, y: NaN, width: NaN, height: NaN };
  // Six masses of radius 0.2 m lie from 0 to 6 m, and fill 92% of the width.
  const across = (metres: number): number => x + width / 2 + ((metres - 3) * 0.92 * width) / 6.4;
  await page.mouse.move(across(2.4), y + height / 2);
  await page.mouse.down();
  await page.mouse.move(across(3), y + height / 2);
  await eventually(async () => assertNear(await valueOf(page, "pulled to"), 3, 0.02));
  await page.mouse.up();
  assert.equal(await valueOf(page, "held"), 2);
});

for (const [body, source] of [
  ["rigid_flat", "stream"],
  ["rigid_deep", "stream"],
  ["soft", "webgpu"],
] as const) {
  test(`the body in ${body}.lus follows the pointer, from ${source}`, async (t) => {
    const page = await visit(t, await harness.served(t, `tests/programs/${body}.lus`), { gpu: true });
    assert.equal(await page.locator("#source").getAttribute("data-kind"), source);
    const canvas = scene(page, "body");
    await canvas.hover();
    await playTo(page, 3, "1");
    assertNear(await valueOf(page, "moved"), 0, 1e-4);
    const { x, y, width, height } = (await canvas.boundingBox()) ?? { x: NaN, y: NaN, width: NaN, height: NaN };
    await page.mouse.move(x + width / 2 + 2, y + height / 2 + 3);
    await page.mouse.down();
    await page.mouse.move(x + 0.75 * width, y + height / 2);
    await page.keyboard.press(" ");
    await eventually(async () => assert.ok((await valueOf(page, "moved")) > 0.5));
    await page.keyboard.press(" ");
  });
}

test("in 3D a press on a lattice reaches the program, and one beside it turns the view", async (t) => {
  const program = harness.write(
    "brush.lus",
    `struct cell { float smoke; };
     lattice<cell, 3> room(extent = (8, 8, 8), spacing = 1 m);
     void main() { if (lusine.pointer.down) for (c : room) c.smoke = lusine.flow.brush(location(c), 1 m); }
     output table<lusine.widget> panels = {
       lusine.volume { { panel = "cloud", quantity = room.smoke, low = 0, high = 1 } },
       lusine.field { { panel = "slice", quantity = room.smoke, low = 0, high = 1 } },
       lusine.value { { label = "total", quantity = sum(room.smoke) } },
       lusine.value { { label = "z", quantity = lusine.pointer.position.z } } };`,
  );
  const page = await visit(t, await harness.served(t, program));
  const stepWhilePressing = async (panel: string, share: number): Promise<void> => {
    await scene(page, panel).scrollIntoViewIfNeeded();
    const { x, y, width, height } = (await scene(page, panel).boundingBox()) ?? assert.fail();
    const step = await harness.stepOf(page);
    await page.mouse.move(x + share * width, y + height / 2);
    await page.mouse.down();
    await page.mouse.move(x + share * width + 40, y + height / 2);
    await page.keyboard.press(".");
    await untilStep(page, step + 1);
    await page.mouse.up();
  };
  const home = await picture(page, "slice");
  await stepWhilePressing("slice", 0.02);
  assert.equal(await valueOf(page, "total"), 0);
  assert.ok(unlikeness(home, await picture(page, "slice")) > 0.05);

  // The whole of a Gaussian of radius 1 is π^1.5.
  await stepWhilePressing("cloud", 0.5);
  assertNear(await valueOf(page, "total"), Math.PI ** 1.5, 0.01);
  await stepWhilePressing("slice", 0.5);
  assertNear(await valueOf(page, "z"), 4.5, 1e-5);
});

test("a check that is measured at the end of a run is not judged before it", async (t) => {
  const program = harness.write(
    "late.lus",
    `float x;
     void main() { x += 1; if (x == 2) lusine.stop(); }
     output table<lusine.widget> panels = {
       lusine.check { { label = "right", measured = x, expected = 2, tolerance = 0 } },
       lusine.check { { label = "wrong", measured = x, expected = 3, tolerance = 0 } },
       lusine.check { { label = "broken", measured = x, expected = 0, tolerance = 0 } },
     };`,
  );
  const page = await visit(t, exported(program));
  for (const [taken, verdicts] of ["not yet,not yet,not yet", "holds,fails,fails"].entries()) {
    await press(page, "Step");
    await untilStep(page, taken + 1);
    assert.equal((await page.locator(".check .verdict").allInnerTexts()).join().replace(/[✓✕] /g, ""), verdicts);
  }
});

test("a live setting leaves the run going, and others restart it", async (t) => {
  const page = await visit(t, exported(flat, 2), { gpu: true });
  assert.ok(await page.getByRole("textbox", { name: "count" }).isDisabled());
  await press(page, "Step");
  await untilStep(page, 1);
  assert.match(await harness.readout(page, "early").innerText(), /holds/);
  await playTo(page, 60, "4");
  assert.match(await harness.readout(page, "early").innerText(), /fails/);
  const step = await harness.stepOf(page);
  await type(page, "swing", "4 in");
  await press(page, "Step");
  await untilStep(page, step + 1);
  assertNear(await valueOf(page, "size"), 0.1016, 1e-7);

  await page.getByLabel("push").selectOption("left");
  await untilStep(page, 0, 0);
  await press(page, "Step");
  await untilStep(page, 1);
  assertNear(await valueOf(page, "early"), -0.02, 1e-7);

  await page.getByRole("slider", { name: "swing" }).press("End");
  assert.equal(await page.getByRole("textbox", { name: "swing" }).inputValue(), "50 cm");
  await press(page, "Restore defaults");
  await untilStep(page, 0, 0);
  assertNear(await valueOf(page, "size"), 0.3, 1e-7);
  await page.waitForURL((url) => url.search === "");
});

test("prose has formulas, and the program's source is there, highlighted", async (t) => {
  const page = await visit(t, exported(flat, 2));
  assert.equal(await page.locator(".prose strong").innerText(), "wave");
  assert.equal(await page.locator(".prose math msqrt").count(), 1);
  await page.getByText("The program", { exact: true }).click();
  assert.equal(await page.locator(".listing .keyword").first().innerText(), "namespace");
});

test("a program with no widgets shows its state and its lattice, and a coloured lattice is a picture", async (t) => {
  const program = harness.write(
    "bare.lus",
    `struct cell { float<K> heat; vector<float, 3> colour; };
     lattice<cell, 2> cells(extent = (2, 2), spacing = 1 m, boundary = wall);
     float<km> gone = 2 km;
     void start() { for (c : cells) c.colour = vector<float, 3>(index(c).x, index(c).y, 0); }`,
  );
  const page = await visit(t, exported(program));
  assert.match(await harness.readout(page, "gone").innerText(), /2\.0+ km/);
  const shown = await picture(page, "the scene");
  const at = (across: number, down: number) => shown[grid * (grid / 2 + down) + grid / 2 + across];
  assert.deepEqual(
    [at(4, 4), at(-4, -4)],
    [
      [255, 0, 0, 255],
      [0, 255, 0, 255],
    ],
  );
});

test("a background picture is embedded, and one that is no picture is refused", async (t) => {
  const blank = await visit(t, exported(flat, 2), { colorScheme: "dark" });
  harness.write("sky.png", await blank.screenshot({ clip: { x: 0, y: 0, width: 4, height: 4 } }));
  const source = (name: string): string => `struct dot { float<m> position; }; table<dot> dots(rows = 1);
    output table<lusine.widget> panels = {
      lusine.scene { { background = "${name}" } }, lusine.particles { { position = dots.position } } };`;
  const page = await visit(t, exported(harness.write("sky.lus", source("sky.png"))));
  assert.deepEqual((await picture(page, "the scene"))[0], [0x0f, 0x13, 0x19, 255]);
  const refused = harness.lusine(
    "export",
    harness.write("no.lus", source("sky.lus")),
    "--out",
    `${harness.folder}/no.html`,
  );
  assert.equal(refused.status, 2);
  assert.match(refused.stderr, /neither a PNG nor a JPEG/);
});

test("verify writes an index, and a page for each proof with its table, chart and simulation", async (t) => {
  const site = `${harness.folder}/site`;
  const { status, stdout } = harness.lusine("verify", "bond_force", "--json", "--out", site);
  assert.equal(status, 0);
  const trials = stdout.match(/"set"/g)?.length;
  const page = await visit(t, `file://${site}/index.html`);
  await page
    .getByText(`${trials ?? 0} of ${trials ?? 0} trials pass`)
    .first()
    .waitFor();
  await page.getByRole("link", { name: "Bond force" }).click();
  await page.locator("#source").waitFor();
  assert.equal(await page.locator(".results tbody th").count(), trials);
  assert.ok((await page.locator(".prose").first().innerText()).length > 100);
  await page.locator(".proof").getByRole("img", { name: "Chart of force" }).waitFor();
  await page.getByRole("link", { name: "bond example" }).click();
  await page.getByRole("link", { name: "its proof" }).click();
  await page.locator(".proof").waitFor();
});
