// What is seen in a scene, what can be taken hold of, and how the reader moves about in it.

import assert from "node:assert/strict";
import { test, type TestContext } from "node:test";
import type { Page } from "playwright-core";

import {
  assertNear,
  eventually,
  exported,
  folder,
  lusine,
  pixels,
  press,
  served,
  valueOf,
  type Visit,
  visit,
  write,
} from "./harness";
import { picture, scene, unlikeness } from "./pictures";

const side = 101;

/** A program whose box is 4 m a side and stands on a floor. `toward` points from its middle to the reader. */
function room(name: string, state: string, widgets: string): string {
  return write(
    `${name}.lus`,
    `const toward = vector(sin(0.55 rad) * cos(0.4 rad), sin(0.4 rad), cos(0.55 rad) * cos(0.4 rad)) * 1 m;
     ${state}
     output table<lusine.widget> panels = {
       lusine.scene { low = vector<float<m>, 3>(-2 m), high = vector<float<m>, 3>(2 m), floor = -2 m },
       ${widgets},
       lusine.value { label = "row", quantity = lusine.pointer.row + 0 * int(lusine.pointer.down) },
       lusine.value { label = "height", quantity = 1 * lusine.pointer.position.y } };
     void main() { }`,
  );
}

/** Three rows on the line of sight. The nearest is red, and is neither the first nor the last. */
const inLine = `
  struct thing { vector<float<m>, 3> position; vector<float, 3> colour; vector<float, 4> turn; bool free; };
  table<thing> things(rows = 3);
  struct corner { vector<float<m>, 3> at; vector<float<m>, 3> placed; vector<float, 3> colour; int owner; };
  table<corner> corners(rows = 9);
  struct face { vector<int, 3> ends; };
  table<face> faces(rows = 3);
  void start() {
    for (t : things) {
      t.position = toward * (index(t) == 1 ? 1.5 : -index(t));
      t.colour = index(t) == 1 ? vector(1.0, 0, 0) : vector(0, 0, 1.0);
      t.turn.w = 1;
      t.free = index(t) != 1;
    }
    for (c : corners) {
      c.owner = div(index(c), 3);
      c.at = 1 m * vector(cos(index(c) * 120 deg), sin(index(c) * 120 deg), 0);
      c.placed = c.at + things[c.owner].position;
      c.colour = things[c.owner].colour;
    }
    for (f : faces) f.ends = vector<int, 3>(k => 3 * index(f) + k);
  }`;
const balls = "position = things.position, radius = 0.5 m, colour = things.colour";
const bodies = `position = things.position, orientation = things.turn, vertices = corners.at, owner = corners.owner,
  colour = things.colour`;

function open(t: TestContext, program: string, options?: Visit): Promise<Page> {
  return visit(t, exported(program, "live"), options);
}

const isRed = ([red = 0, green = 0, blue = 0]: number[]): boolean => red > 2 * green && red > 2 * blue && red > 90;
const isBlue = ([red = 0, green = 0, blue = 0]: number[]): boolean => isRed([blue, green, red]);

async function count(page: Page, passes: (pixel: number[]) => boolean): Promise<number> {
  return (await picture(page, "the scene", 4 * side)).filter(passes).length;
}

async function middleOf(page: Page): Promise<{ x: number; y: number }> {
  await scene(page).scrollIntoViewIfNeeded();
  await picture(page);
  const { x, y, width, height } = (await scene(page).boundingBox()) ?? assert.fail();
  return { x: x + width / 2, y: y + height / 2 };
}

async function pressMiddle(page: Page): Promise<{ x: number; y: number }> {
  const middle = await middleOf(page);
  await page.mouse.move(middle.x, middle.y);
  await page.mouse.down();
  return middle;
}

async function turn(page: Page, key: string, times: number): Promise<void> {
  for (let turned = 0; turned < times; turned++) await scene(page).press(key);
}

for (const [kind, widget, rows] of [
  ["balls", `lusine.particles { ${balls}, drag = true }`, [1]],
  ["cubes", `lusine.particles { ${balls}, shape = "box", drag = true }`, [1]],
  ["bodies", `lusine.solids { ${bodies}, drag = true }`, [1]],
  [
    "sheets",
    "lusine.surface { position = corners.placed, corners = faces.ends, colour = corners.colour, drag = true }",
    [3, 4, 5],
  ],
] as const) {
  test(`the nearest of three ${kind} is the one that is seen, and the one that a press takes`, async (t) => {
    const page = await open(t, room(kind, inLine, widget));
    // A little below the middle, where there is no mark.
    assert.ok(isRed((await picture(page, "the scene", side))[side * 54 + 50] ?? []));
    await pressMiddle(page);
    await eventually(async () => assert.ok(rows.includes((await valueOf(page, "row")) as never)));
  });
}

test("a body that cannot move is not taken, and nor is what it hides: the press turns the view", async (t) => {
  const page = await open(t, room("fixed", inLine, `lusine.solids { ${bodies}, drag = true, movable = things.free }`));
  const before = await count(page, isBlue);
  const { x, y } = await pressMiddle(page);
  await page.mouse.move(x + 70, y);
  await eventually(async () => assert.ok((await count(page, isBlue)) > before + 1000));
  assert.equal(await valueOf(page, "row"), -1);
});

test("what can be dragged is marked, and a drag while paused stops at the floor", async (t) => {
  const page = await open(t, room("balls", inLine, `lusine.particles { ${balls}, drag = true }`));
  const isText = (pixel: number[]): boolean => pixel.slice(0, 3).every((value) => value < 70);
  const isAccent = (pixel: number[]): boolean => pixel.join() === "29,95,209,255";
  // The scale is in the lowest tenth.
  const written = async (): Promise<boolean> =>
    (await picture(page, "the scene", 600)).slice(0, 540 * 600).some(isText);
  assert.ok(await written());
  assert.equal(await count(page, isAccent), 0);
  const { x, y } = await middleOf(page);
  await page.mouse.move(x, y);
  const hovered = await count(page, isAccent);
  assert.ok(hovered > 0);
  assert.equal(await scene(page).evaluate((canvas) => canvas.style.cursor), "grab");

  await page.mouse.down();
  await page.mouse.move(x + 100, y + 330);
  await eventually(async () => assertNear(await valueOf(page, "height"), -1.5, 1e-6));
  // Frames keep coming while a row is held.
  await eventually(async () => assert.ok((await pixels(scene(page), 4 * side)).filter(isAccent).length > 2 * hovered));
  await page.mouse.up();
  await page.mouse.move(0, 0);
  assert.equal(await count(page, isAccent), 0);
  assert.ok(!(await written()));
});

test("the view cannot be turned or moved under the floor", async (t) => {
  const state = `struct ball { vector<float<m>, 3> position; text colour; };
    table<ball> balls = { { vector(0 m, -1 m, 0 m), "blue" }, { vector(0 m, -2.7 m, 0 m), "red" } };`;
  const widget = "lusine.particles { position = balls.position, radius = 0.5 m, colour = balls.colour }";
  const page = await open(t, room("cellar", state, widget));
  for (const key of ["ArrowUp", "Shift+ArrowUp"]) {
    await turn(page, key, 12);
    assert.ok((await count(page, isBlue)) > 100, key);
    assert.equal(await count(page, isRed), 0, key);
  }
});

test("a floor that the program did not ask for hides nothing that falls out of the frame", async (t) => {
  const program = write(
    "fallen.lus",
    `table<vector<float<m>, 3>> balls = { vector(0 m, -2.6 m, 0 m) };
     output table<lusine.widget> panels = {
       lusine.scene { low = vector<float<m>, 3>(-2 m), high = vector<float<m>, 3>(2 m) },
       lusine.particles { position = balls, radius = 0.3 m, colour = "red" } };`,
  );
  assert.ok((await count(await open(t, program), isRed)) > 100);
});

test("a ball casts a shadow on the floor", async (t) => {
  const state = `host struct { float opacity = 1; } settings;
    table<vector<float<m>, 3>> balls = { vector(0 m, -1 m, 0 m) };`;
  const widget = "lusine.particles { position = balls, radius = 0.7 m, colour = vector(1, 0, 0, settings.opacity) }";
  const url = exported(room("shadow", state, widget), "live");
  const isShaded = ([red = 0, , blue = 0]: number[]): boolean => red > 120 && red < 160 && blue > red;
  assert.ok((await count(await visit(t, url), isShaded)) > 1000);
  assert.ok((await count(await visit(t, `${url}?opacity=0`), isShaded)) < 100);
});

test("a name and a trail are hidden by what is in front of them", async (t) => {
  const program = write(
    "eclipse.lus",
    `const toward = vector(sin(0.55 rad) * cos(0.4 rad), sin(0.4 rad), cos(0.55 rad) * cos(0.4 rad)) * 1 m;
     struct moon { vector<float<m>, 3> position; text name; };
     table<moon> moons = { { -1.5 * toward, "WWWW" } };
     table<vector<float<m>, 3>> planets = { 0 * toward };
     void main() { moons[0].position.y += 0.1 m; if (lusine.step == 4) lusine.stop(); }
     output table<lusine.widget> panels = {
       lusine.scene { low = vector<float<m>, 3>(-2 m), high = vector<float<m>, 3>(2 m) },
       lusine.particles { position = planets, radius = 1 m, colour = "yellow" },
       lusine.particles { position = moons.position, radius = 1 mm, colour = "red", name = moons.name, trail = 100 } };`,
  );
  const page = await open(t, program, { playing: true });
  await page.getByText("The run has finished.").waitFor();
  const seen = async (): Promise<boolean[]> => {
    // The scale is in the lowest tenth.
    const upper = (await picture(page, "the scene", 600)).slice(0, 540 * 600);
    const isText = (pixel: number[]): boolean => pixel.slice(0, 3).every((value) => value < 90);
    const isTrail = ([red = 0, green = 0, blue = 0]: number[]): boolean => red > green + 80 && red > blue + 80;
    // The moon itself has about 20 points.
    return [upper.some(isText), upper.filter(isTrail).length > 45];
  };
  assert.deepEqual(await seen(), [false, false]);
  await turn(page, "ArrowLeft", 16);
  assert.deepEqual(await seen(), [true, true]);
});

for (const dimensions of [2, 3]) {
  test(`a ball that spins on the spot is seen to turn, in ${dimensions}D`, async (t) => {
    const program = write(
      `spin${dimensions}.lus`,
      `var world = lusine.rigid.world<${dimensions}>(gravity = 0);
       void start() {
         lusine.rigid.body(world, lusine.rigid.ball(1 m), vector<float<m>, ${dimensions}>(0 m), mass = 1 kg);
         world.bodies[0].colour = vector(0.1, 0.1, 0.5, 1);
         world.bodies[0].spin${dimensions === 3 ? ".z" : ""} = 15 rad/s;
       }
       void main() { lusine.rigid.step(world); if (lusine.step == 11) lusine.stop(); }
       output table<lusine.widget> panels = { lusine.rigid.show(world) };`,
    );
    const page = await open(t, program);
    const before = await picture(page);
    await press(page, "Play");
    await page.getByText("The run has finished.").waitFor();
    assert.ok(unlikeness(before, await picture(page)) > 0.4);
  });
}

test("a spring shows on a ground of its own colour", async (t) => {
  const program = write(
    "spring.lus",
    `table<float<m>> ends = { 0 m, 1 m };
     output table<lusine.widget> panels = {
       lusine.lines { position = ends, style = "coil", width = 10 cm, colour = "#12171e" } };`,
  );
  const page = await open(t, program, { colorScheme: "dark" });
  assert.ok((await count(page, ([red = 0]) => red > 120)) > 2000);
});

test("the scale lies below a flat scene's box, however low the picture", async (t) => {
  const text = `table<vector<float<m>, 2>> block(rows = 1);
    output table<lusine.widget> panels = { lusine.scene { low = vector(-5 m, -1 m), high = vector(5 m, 1 m) },
      lusine.particles { position = block, radius = 1 m, shape = "box", colour = "red" } };`;
  const shown = await picture(await open(t, write("block.lus", text)), "the scene", 400);
  const firstInk = shown.findIndex((pixel) => Math.max(...pixel.slice(0, 3)) < 70);
  assert.ok(firstInk > shown.findLastIndex(isRed) && shown.some(isRed));
});

test("compiling again keeps the view", async (t) => {
  const widget = `lusine.particles { ${balls} }`;
  const page = await visit(t, await served(t, room("again", inLine, widget)));
  const home = await picture(page);
  await turn(page, "ArrowLeft", 4);
  await turn(page, "+", 2);
  const turned = await picture(page);
  assert.ok(unlikeness(home, turned) > 0.3);
  room("again", inLine, `${widget}, lusine.value { label = "new", quantity = 1 }`);
  await page.getByText("new", { exact: true }).first().waitFor();
  assert.ok(unlikeness(turned, await picture(page)) < 0.02);
});

test("a scene can fill the window, with the playback controls", async (t) => {
  const page = await open(t, room("balls", inLine, `lusine.particles { ${balls}, drag = true }`));
  const before = await scene(page).boundingBox();
  await press(page, "Full screen");
  await eventually(async () => {
    const { width, height } = (await scene(page).boundingBox()) ?? assert.fail();
    const [across, down] = await page.evaluate(() => [innerWidth, innerHeight] as const);
    assert.ok(width === across && height > down - 120);
  });
  await press(page, "Step");
  await page.keyboard.press("Escape");
  await eventually(async () => assert.equal((await scene(page).boundingBox())?.height, before?.height));
});

test("on a phone a swipe scrolls, unless it goes sideways or holds a body, and the settings are next", async (t) => {
  const state = `host struct { float size = 1; } settings; ${inLine}`;
  const widgets = `lusine.particles { ${balls}, drag = true }, lusine.series { quantity = settings.size }`;
  const phone = { viewport: { width: 380, height: 640 }, hasTouch: true, isMobile: true };
  const page = await open(t, room("phone", state, widgets), phone);
  const [shown, settings] = [await scene(page).boundingBox(), await page.locator(".settings").boundingBox()];
  assertNear(settings?.y ?? NaN, (shown?.y ?? NaN) + (shown?.height ?? NaN), 70);

  const session = await page.context().newCDPSession(page);
  // Their times are given, so that a slow machine does not make a swipe of them into a long press.
  const swipe = async (x: number, y: number, across: number, down: number, then?: () => Promise<void>) => {
    const begun = Date.now() / 1000;
    for (let part = 0; part <= 4; part++) {
      const touchPoints = [{ x: x + (across * part) / 4, y: y + (down * part) / 4 }];
      const timestamp = begun + part / 100;
      await session.send("Input.dispatchTouchEvent", {
        type: part ? "touchMove" : "touchStart",
        touchPoints,
        timestamp,
      });
    }
    await then?.();
    await session.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  };
  const scrolled = (): Promise<number> => page.evaluate(() => scrollY);
  const { x, y } = await middleOf(page);
  await swipe(x, y, 0, -100, () => eventually(async () => assert.ok((await valueOf(page, "height")) > 1.5)));
  assert.equal(await scrolled(), 0);

  const home = await picture(page);
  await swipe(30, y + 60, 100, -20);
  assert.ok(unlikeness(home, await picture(page, "the scene")) > 0.2);
  assert.equal(await scrolled(), 0);

  await press(page, "See it all");
  await swipe(30, y + 60, 10, -100, () => eventually(async () => assert.ok((await scrolled()) > 40)));
  assert.ok(unlikeness(home, await picture(page)) < 0.02);
});

test("a proof's table and its settings are whole at any width", async (t) => {
  assert.equal(lusine("verify", "kepler", "--out", `${folder}/kepler`).status, 0);
  const page = await visit(t, `file://${folder}/kepler/kepler.html`);
  await page.locator("#source").waitFor();
  for (const width of [380, 720, 910, 1000, 1250]) {
    await page.setViewportSize({ width, height: 700 });
    const cut = await page
      .locator('html, .results, input[type="text"]')
      .evaluateAll((all) => all.filter((one) => one.scrollWidth > one.clientWidth).map((one) => one.id || one.tagName));
    assert.deepEqual(cut, [], `at ${width} pixels`);
  }
});

test("without WebGL a page says so, once, and its numbers still run", async (t) => {
  const prepare = (fresh: Page): Promise<unknown> =>
    fresh.addInitScript(`{
      const get = HTMLCanvasElement.prototype.getContext;
      HTMLCanvasElement.prototype.getContext = function (kind) { return kind === "webgl2" ? null : get.call(this, kind); };
    }`);
  const page = await open(t, room("balls", inLine, `lusine.particles { ${balls}, drag = true }`), { prepare });
  assert.equal(await page.getByText("This scene needs WebGL 2").count(), 1);
  await press(page, "Step");
  await page.locator("#step", { hasText: "1" }).waitFor();
});
