// Dragging while the run is paused.

import assert from "node:assert/strict";
import { test } from "node:test";
import type { Page } from "playwright-core";

import * as harness from "./harness";
import { assertNear, eventually, exported, press, served, stepOf, untilStep, valueOf, visit, write } from "./harness";

/** Presses in the middle of the first scene, and moves by shares of its width and height. */
async function dragFromMiddle(page: Page, across: number, down = 0): Promise<void> {
  const canvas = page.locator(".scene canvas").first();
  await canvas.scrollIntoViewIfNeeded();
  await harness.drawn(page);
  const { x, y, width, height } = (await canvas.boundingBox()) ?? assert.fail();
  await page.mouse.move(x + width / 2, y + height / 2);
  await page.mouse.down();
  await harness.drawn(page);
  await page.mouse.move(x + (0.5 + across) * width, y + (0.5 + down) * height);
}

const frame = "lusine.scene { { low = vector(-2 m, -2 m), high = vector(2 m, 2 m) } }";

// A bob on a rod that breaks under little more than its weight, a motor, and a ball in flight.
const hanging = `
  const rigid = lusine.rigid;
  var world = rigid.world<2>();
  void start()
  {
    let bob = rigid.body(world, rigid.ball(30 cm), mass = 1 kg);
    rigid.break_at(world, rigid.rod(world, rigid.earth, bob, from = (0 m, 1 m)), force = 15 N);
    let wheel = rigid.body(world, rigid.ball(10 cm), (-1.5 m, 1.5 m));
    rigid.motor(world, rigid.hinge(world, rigid.earth, wheel, (-1.5 m, 1.5 m)), 5 rad/s, most = 9 N*m);
    rigid.body(world, rigid.ball(10 cm), (-1.5 m, -1.5 m), velocity = (0 m/s, 3 m/s));
  }
  void main() { rigid.step(world); }
  void while_paused() { rigid.pose(world); }
  output table<lusine.widget> panels = { ${frame}, rigid.show(world),
    lusine.value { { label = "aside", quantity = world.bodies[0].position.x } },
    lusine.value { { label = "rod", quantity = length(world.bodies[0].position - vector(0 m, 1 m)) } },
    lusine.value { { label = "broken", quantity = int(world.joints[0].broken) } },
    lusine.value { { label = "turned", quantity = world.bodies[1].orientation } },
    lusine.value { { label = "height", quantity = world.bodies[2].position.y } },
    lusine.value { { label = "rising", quantity = world.bodies[2].velocity.y } },
    lusine.value { { label = "time", quantity = world.time } } };`;

for (const source of ["wasm", "stream"]) {
  test(`from ${source}, a body is set aside in a pause, all else stands still, and it then swings`, async (t) => {
    const program = write("hanging.lus", hanging);
    const page = await visit(t, source === "wasm" ? exported(program, "live") : await served(t, program));
    await dragFromMiddle(page, 0.4, -0.15);
    await eventually(async () => assert.ok((await valueOf(page, "aside")) > 0.8));
    await page.mouse.up();
    await harness.drawn(page);
    assert.equal(await stepOf(page), 0);
    const still = { rod: 1, broken: 0, turned: 0, height: -1.5, rising: 3, time: 0 };
    for (const [label, value] of Object.entries(still)) assertNear(await valueOf(page, label), value, 1e-3);
    await press(page, "Play");
    await eventually(async () => assert.ok((await valueOf(page, "aside")) < 0.5));
  });
}

/** The function of this name moves it. */
function bead(mover: "main" | "while_paused"): string {
  const text = `table<vector<float<m>, 2>> bead(rows = 1);
    void ${mover}() { if (lusine.pointer.down) bead[0].x = lusine.pointer.position.x; }
    ${mover === "main" ? "" : "void main() {}"}
    output table<lusine.widget> panels = { ${frame},
      lusine.particles { { position = bead, radius = 30 cm, drag = true } },
      lusine.value { { label = "x", quantity = bead[0].x } } };`;
  return exported(write(`${mover}.lus`, text), "live");
}

test("while_paused runs on a GPU", async (t) => {
  const page = await visit(t, `${bead("while_paused")}?lusine.webgpu=on`, { gpu: true });
  assert.equal(await page.locator("#source").getAttribute("data-kind"), "webgpu");
  await dragFromMiddle(page, 0.2);
  await eventually(async () => assert.ok((await valueOf(page, "x")) > 0.5));
  assert.equal(await stepOf(page), 0);
});

test("a program that has no while_paused takes steps only until it has seen the pointer let go", async (t) => {
  const page = await visit(t, bead("main"));
  await dragFromMiddle(page, 0.2);
  await eventually(async () => assert.ok((await valueOf(page, "x")) > 0.5));
  await page.mouse.up();
  await harness.drawn(page);
  await page.locator('.transport[data-settled="true"]').waitFor();
  const step = await stepOf(page);
  await press(page, "Step");
  await untilStep(page, step + 1);
  await harness.drawn(page);
  assert.equal(await stepOf(page), step + 1);
});

test("the chain's mass is set aside in a pause, short of the wall, and its page is as the command asked", async (t) => {
  const page = await visit(t, await harness.servedBy(t, "chain", "0", "--view", "--speed", "3", "--spacing", "1"));
  assert.equal(await page.getByLabel("Speed", { exact: true }).inputValue(), "3");
  await harness.type(page, "mass colour", "steelblue");
  assert.equal(await page.getByRole("textbox", { name: "mass colour" }).inputValue(), "#4682b4");
  await harness.type(page, "spring colour", "stealblue");
  await page.locator(".complaint", { hasText: "no colour" }).waitFor();

  await harness.type(page, "mass size", "0.8");
  await dragFromMiddle(page, 0.49);
  // Half of a mass 0.8 m wide stays between its middle and the wall, and there are two springs of 1 N/m.
  await eventually(async () => assertNear(await valueOf(page, "energy"), 0.6 ** 2, 1e-9));
  assert.equal(await valueOf(page, "time"), 0);
});
