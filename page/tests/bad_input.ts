// Wrong settings, hostile text, failing runs, and the server's limits.

import assert from "node:assert/strict";
import { request } from "node:http";
import { test } from "node:test";

import * as harness from "./harness";
import { exported, press, served, stepOf, type, untilStep, visit, write } from "./harness";

const flat = "tests/programs/flat.lus";

test("a program's texts stay text", async (t) => {
  const label = "</script><b>";
  const program = write(
    "texts.lus",
    `// <!-- <script> </script>
     float x;
     output table<lusine.widget> panels = {
       lusine.prose { { body = "<img src=x onerror=alert(1)>\\n\\n[a link](javascript:alert(1)) $\\\\href{http://a}{b}$" } },
       lusine.value { { panel = "${label}", label = "${label}", quantity = x } },
       lusine.series { { chart = "c", label = "=1+1,${label}", quantity = x } },
     };`,
  );
  const page = await visit(t, exported(program));
  assert.equal(await page.locator("dt").innerText(), label);
  assert.equal(await page.locator("main b, main img, .prose a, .prose [href]").count(), 0);
  assert.match(await page.locator(".prose").innerText(), /<img src=x/);
  assert.equal((await harness.chartData(page, "c")).heading, `step,"'=1+1,${label}"`);
});

test("a wrong setting is refused beside its control, and the run goes on", async (t) => {
  const page = await visit(t, `${await served(t, flat)}?pace=3+kg`, { playing: true });
  await page.locator(".setting", { hasText: "pace" }).getByText("wrong dimension").waitFor();
  await untilStep(page, 10);
  const step = await stepOf(page);
  const cases = [
    ["swing", "2 m", "out of range"],
    ["dt", "3 kg", "wrong dimension"],
    ["dt", "1e300", "single precision"],
    ["centre", "1 m", "Give 2 values"],
    ["count", "2.5", "whole number"],
    ["count", "-3", "rows"],
  ] as const;
  for (const [name, text, cause] of cases) {
    await type(page, name, text);
    await page.locator(".setting", { hasText: name }).locator(".complaint", { hasText: cause }).waitFor();
    assert.ok((await stepOf(page)) >= step);
  }
  await untilStep(page, (await stepOf(page)) + 5);
});

const runaway = `float<m> x = 1 m;\nvoid main() { x *= 1e10; }`;

for (const gpu of [true, false]) {
  test(`a setting that the program refuses leaves the run be, ${gpu ? "on the GPU" : "in a stream"}`, async (t) => {
    const page = await visit(t, await served(t, "tests/programs/growing.lus"), { gpu });
    await press(page, "Step");
    await untilStep(page, 1);
    await type(page, "radius", "-2 m");
    await page.locator(".complaint", { hasText: /a radius of .2 m is not positive/ }).waitFor();
    assert.equal(await page.getByRole("textbox", { name: "radius" }).inputValue(), "1 m");
    assert.equal(await stepOf(page), 1);
    await press(page, "Step");
    await untilStep(page, 2);
    harness.assertNear((await harness.chartData(page, "height")).rows[1]?.[1] ?? NaN, Math.sin(2.5), 1e-3);
    await type(page, "radius", "50 cm");
    assert.equal(await stepOf(page), 0);
  });

  test(`state that is no longer finite stops the run, ${gpu ? "on the GPU" : "in a recording"}`, async (t) => {
    const page = await visit(t, exported(write("runaway.lus", runaway)), { gpu, playing: true });
    const notice = page.locator(".notice.bad");
    assert.match(await notice.innerText(), /runaway\.lus:2:\d+: error: .*finite/);
    assert.equal(await stepOf(page), 3);
  });
}

test("a lost device stops the run, and the recording is offered", async (t) => {
  const page = await visit(t, exported("examples/bond.lus"), {
    gpu: true,
    playing: true,
    prepare: (fresh) =>
      fresh.addInitScript(() => {
        // eslint-disable-next-line @typescript-eslint/unbound-method
        const open = GPUAdapter.prototype.requestDevice;
        GPUAdapter.prototype.requestDevice = async function (descriptor) {
          const device = await open.call(this, descriptor);
          addEventListener("lose", () => device.destroy());
          return device;
        };
      }),
  });
  await untilStep(page, 5);
  await page.evaluate(() => dispatchEvent(new Event("lose")));
  await page.getByText("The GPU device was lost").waitFor();
  assert.ok(await page.getByRole("button", { name: "Step" }).isDisabled());
  await page.getByRole("link", { name: "Go on without WebGPU" }).click();
  await page.locator('#source[data-kind="recording"]').waitFor();
});

test("view compiles again for a new size", async (t) => {
  const page = await visit(t, await served(t, flat), { gpu: true });
  await type(page, "count", "9");
  await page.waitForURL(/count=9/);
  await page.locator('#source[data-kind="webgpu"]').waitFor();
  assert.equal((await harness.chartData(page, "shift")).rows.length, 9);
  assert.equal(await page.getByRole("textbox", { name: "count" }).inputValue(), "9");
});

test("view takes a text that the program holds, unless the program refuses it", async (t) => {
  const program = `host struct { text centre = "Sun"; } settings;
    int row = lusine.orbits.row_named(lusine.orbits.solar_system.name, settings.centre);
    output table<lusine.widget> panels = { lusine.value { { label = "energy", quantity = row } } };`;
  const page = await visit(t, await served(t, write("centre.lus", program)));
  await type(page, "centre", "Vulcan");
  await page.locator(".complaint", { hasText: "`Vulcan` is not in the program" }).waitFor();
  await type(page, "centre", "energy");
  await page.locator(".complaint", { hasText: "no body is called energy" }).waitFor();
  await type(page, "centre", "Jupiter");
  await page.waitForURL(/centre=Jupiter/);
  assert.equal(await page.getByRole("textbox", { name: "centre" }).inputValue(), "Jupiter");
});

test("view follows an input table, from before it is there", async (t) => {
  const program = `struct bead { float<m> height; };
    input table<bead> beads(file = "beads.csv");
    output table<lusine.widget> panels = { lusine.value { { label = "total", quantity = sum(beads.height) } } };`;
  const page = await visit(t, await served(t, write("beads.lus", program)));
  await page.locator(".diagnostics", { hasText: "beads.csv" }).waitFor();
  write("beads.csv", "height [m]\n1\n2\n");
  await page.locator('data[value="3"]').waitFor();
  write("beads.csv", "height [m]\ntall\n");
  await page.locator(".diagnostics", { hasText: "tall" }).waitFor();
  write("beads.csv", "height [m]\n1\n2\n4\n");
  await page.locator('data[value="7"]').waitFor();
});

test("view follows the file, and shows its mistakes", async (t) => {
  const page = await visit(t, await served(t, write("edited.lus", "float<m> x = 1 s;")));
  assert.match(await page.locator(".diagnostics").innerText(), /edited\.lus:1:\d+: error/);
  write("edited.lus", "float<m> x = 1 m; void main() { x += 2 m; }");
  await press(page, "Step");
  await untilStep(page, 1);
  assert.equal(await harness.valueOf(page, "x"), 3);
});

test("the server serves only its own page, to its own host and origin, and a busy port is an error", async (t) => {
  const url = new URL(await served(t, flat));
  const status = (path: string, headers = {}, method = "GET"): Promise<number | undefined> =>
    new Promise((resolve, reject) => {
      const options = { host: url.hostname, port: url.port, path, method, headers, agent: false };
      request(options, (response) => resolve(response.resume().statusCode))
        .on("error", reject)
        .end();
    });
  assert.equal(url.hostname, "127.0.0.1");
  assert.equal(await status("/", { Origin: url.origin }), 200);
  assert.equal(await status("/", { Host: `other.example:${url.port}` }), 403);
  assert.equal(await status("/advance", { Origin: "http://other.example" }, "POST"), 403);
  assert.equal(await status("/revision", { Origin: "null" }), 403);
  for (const path of ["/deep.lus", "/../package.json"]) assert.equal(await status(path), 404);

  const second = harness.lusine("view", flat, "--no-open", "--port", url.port);
  assert.equal(second.status, 3);
  assert.match(second.stderr, new RegExp(`port ${url.port}: another program is using it`));
});
