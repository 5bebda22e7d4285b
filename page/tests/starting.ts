// A `start` that never ends.

import assert from "node:assert/strict";
import { test } from "node:test";

import { eventually, exported, press, served, type, untilStep, valueOf, visit, write } from "./harness";

function fence(gap: string): string {
  return write(
    `fence_${gap}.lus`,
    `host struct { float<m> gap = ${gap} cm; } settings;
     int posts; float<m> x;
     void start() { while (x < 1 m) { x += settings.gap; posts = (posts + 1) % 1000; } }
     void main() { x += 1 m; }
     output table<lusine.widget> panels = { lusine.value { { label = "posts", quantity = posts } } };`,
  );
}

for (const source of ["wasm", "stream", "webgpu"]) {
  test(`from ${source}, a value that makes the start endless is named and given up, linked or typed`, async (t) => {
    const url = source === "wasm" ? exported(fence("25"), "live") : await served(t, fence("25"));
    const page = await visit(t, `${url}?gap=0+m`, { gpu: source === "webgpu" });
    assert.equal(await page.locator("#source").getAttribute("data-kind"), source);
    await page.locator(".link", { hasText: /“gap=0 m” was ignored.*had not started/ }).waitFor();
    assert.equal(await valueOf(page, "posts"), 4);
    await type(page, "gap", "50 cm");
    await type(page, "gap", "0");
    assert.match(await page.locator(".complaint").innerText(), /had not started/);
    assert.equal(await valueOf(page, "posts"), 2);
    await page.waitForURL(/gap=50/);
    await press(page, "Step");
    await untilStep(page, 1);
  });
}

test("a start that is endless as written leaves the settings within reach", async (t) => {
  const page = await visit(t, await served(t, fence("0")));
  await page.getByText("change a setting or press Reset").waitFor();
  await type(page, "gap", "50 cm");
  await eventually(async () => assert.equal(await valueOf(page, "posts"), 2));
});

test("a run that fails in its start claims no earlier frame", async (t) => {
  const text = "host struct { float n = 0; } settings; float x; void start() { x = 1 / settings.n; } void main() {}";
  const page = await visit(t, await served(t, write("unstarted.lus", text)));
  const notice = await page.locator(".notice.bad").innerText();
  assert.match(notice, /^The run did not start/);
  assert.doesNotMatch(notice, /last frame/);
});
