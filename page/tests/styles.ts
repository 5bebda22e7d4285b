// A page and a file of one program have the same colours, and a colour's text means what it does in a browser.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import type { Page } from "playwright-core";

import { exported, folder, lusine, manifestOf, pixels, visit, write } from "./harness";
import { picture } from "./pictures";

const side = 100;

/** The colours of the flat patches. */
function patches(points: number[][]): number[][] {
  const counts = new Map<string, number>();
  for (const point of points) counts.set(point.join(), (counts.get(point.join()) ?? 0) + 1);
  const common = [...counts].filter(([, count]) => count > 0.01 * points.length);
  return common.map(([key]) => key.split(",").map(Number)).filter((colour) => colour[3] === 255);
}

/** A page has 256 shades of a map, and a file any. */
function near(a: number[], b: number[]): boolean {
  return a.every((value, channel) => Math.abs(value - (b[channel] ?? NaN)) <= 2);
}

async function pixelsOfFile(page: Page, path: string): Promise<number[][]> {
  const address = `data:image/png;base64,${readFileSync(path).toString("base64")}`;
  await page.evaluate(async (src) => {
    const image = Object.assign(new Image(), { src, id: "file" });
    await image.decode();
    document.getElementById("file")?.remove();
    document.body.append(image);
  }, address);
  return pixels(page.locator("#file"), side);
}

test("a page and a file give the same colours to maps, choices, names and what has none", async (t) => {
  const program = "tests/programs/styles.lus";
  const out = join(folder, "styles");
  assert.equal(lusine("run", program, "--out", out).status, 0);
  const page = await visit(t, exported(program, 1));
  const maps = { viridis: 5, plasma: 5, inferno: 5, magma: 5, coolwarm: 5, grey: 5 };
  for (const [panel, count] of Object.entries({ ...maps, usual: 3, given: 4, bodies: 3 })) {
    const filed = patches(await pixelsOfFile(page, join(out, `${panel}.png`)));
    const shown = await picture(page, panel, side);
    const colours = patches(shown).filter((colour) => colour.join() !== shown[0]?.join());
    assert.equal(colours.length, count, panel);
    for (const colour of colours) {
      assert.ok(
        filed.some((other) => near(colour, other)),
        `${panel}: ${colour.join()} is not among ${filed.join(" ")}`,
      );
    }
  }
});

test("the compiler reads colours as the browser does", async (t) => {
  const table = readFileSync("../src/style/colour.cpp", "utf8").matchAll(/\{"([a-z]+)", 0x/g);
  const names = [...table].flatMap(([, name = ""]) => [name, name.replace("gray", "grey")]);
  assert.equal(new Set(names).size, 148);
  const hues = [0, 17, 75, 140, 200, 260, 333].map((hue) => `hsl(${hue}, 70%, ${20 + hue / 5}%)`);
  const texts = [...new Set(names), ...hues, "transparent", "#3c6", "#3366CC80", "rgb(10% 20 30 / 40%)"];
  write("colours.csv", ["name", ...texts.map((text) => `"${text}"`)].join("\n"));
  const url = exported(write("colours.lus", `struct row { text name; }; input table<row> rows(file = "colours.csv");`));
  const { program } = manifestOf(url);
  const page = await visit(t, url);
  const wanted = await page.evaluate(
    (all) =>
      all.map((text) => {
        document.body.style.color = text;
        return getComputedStyle(document.body).color;
      }),
    texts,
  );
  texts.forEach((text, at) => {
    const [red, green, blue, opacity = 1] = (wanted[at]?.match(/[\d.]+/g) ?? []).map(Number);
    const found = Uint32Array.of(program?.style.texts[program.texts.indexOf(text)] ?? 0);
    assert.deepEqual([...new Uint8Array(found.buffer)], [red, green, blue, Math.round(255 * opacity)], text);
  });
});
