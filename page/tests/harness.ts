// Runs `lusine` and a browser for the tests. LUSINE_BINARY, LUSINE_CHROMIUM and LUSINE_FIREFOX say where they are, if not
// in the usual places.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, delimiter, join, resolve } from "node:path";
import { after, type TestContext } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { type Browser, type BrowserContextOptions, chromium, firefox, type Locator, type Page } from "playwright-core";

import type { Manifest } from "../src/manifest";

const binary = process.env.LUSINE_BINARY ?? resolve("../build/bin/lusine");
// Only a test that is going to fail waits this long, however slow the machine.
const patience = 180_000;
const quiet = ["--disable-quic", "--disable-background-networking", "--disable-component-update"];
const softwareGpu = [
  "--enable-unsafe-webgpu",
  "--enable-features=Vulkan",
  "--use-vulkan=swiftshader",
  "--use-webgpu-adapter=swiftshader",
  "--use-angle=swiftshader",
  // A software GPU paints charts far more slowly than the processor does.
  "--disable-accelerated-2d-canvas",
  "--disable-gpu-rasterization",
];

export const folder = mkdtempSync(join(tmpdir(), "lusine-page-"));
const browsers = new Map<string, Promise<Browser>>();
const inFirefox = process.env.LUSINE_BROWSER === "firefox";

after(async () => {
  for (const browser of browsers.values()) await (await browser).close();
  rmSync(folder, { recursive: true });
});

function findBrowser(variable: string, ...names: string[]): string {
  const places = (process.env.PATH ?? "").split(delimiter);
  const found =
    process.env[variable] ?? names.flatMap((name) => places.map((place) => join(place, name))).find(existsSync);
  assert.ok(found, `These tests need ${names.join(" or ")} on the PATH, or ${variable}.`);
  return found;
}

/** Firefox is the system's own, over WebDriver BiDi. It has WebGL only with a display, and WebGPU through Vulkan. */
function launch(gpu: boolean, playing: boolean): Promise<Browser> {
  if (!inFirefox) {
    const executablePath = findBrowser("LUSINE_CHROMIUM", "chromium", "chromium-browser", "google-chrome");
    return chromium.launch({ executablePath, args: [...quiet, ...(gpu ? softwareGpu : ["--disable-gpu"])] });
  }
  const firefoxUserPrefs = {
    "dom.webgpu.enabled": gpu,
    "gfx.webgpu.ignore-blocklist": true,
    "dom.webgpu.allow-in-parent": true,
    "webgl.force-enabled": true,
    "ui.prefersReducedMotion": Number(!playing),
  };
  const executablePath = findBrowser("LUSINE_FIREFOX", "firefox-esr", "firefox");
  // Debian's own software driver is too old to pass the page's probe.
  const env = { VK_DRIVER_FILES: `${process.env.LUSINE_ENV}/share/vulkan/icd.d`, ...process.env };
  return firefox.launch({ channel: "moz-firefox", executablePath, env, firefoxUserPrefs });
}

export function lusine(...words: string[]): { status: number | null; stdout: string; stderr: string } {
  return spawnSync(binary, words, { encoding: "utf8", timeout: patience });
}

/** All at once, so that `view` never sees half of it. */
export function write(name: string, content: string | Buffer): string {
  writeFileSync(join(folder, "unfinished"), content);
  renameSync(join(folder, "unfinished"), join(folder, name));
  return join(folder, name);
}

const pages = new Map<string, string>();

/** The URL of the program's exported page, with a recording of so many steps or else with WebAssembly. */
export function exported(program: string, steps: number | "live" = 2000): string {
  const key = `${program} ${steps}`;
  if (!pages.has(key)) {
    const file = join(folder, `${basename(program)}-${pages.size}.html`);
    const { stderr } = lusine(
      "export",
      program,
      "--out",
      file,
      ...(steps === "live" ? [] : ["--steps", String(steps)]),
    );
    assert.ok(existsSync(file), stderr);
    pages.set(key, pathToFileURL(file).href);
  }
  return pages.get(key) ?? "";
}

export function manifestOf(url: string): Manifest {
  return JSON.parse(/id="manifest">([^<]*)/.exec(readFileSync(new URL(url), "utf8"))?.[1] ?? "") as Manifest;
}

/** The URL at which `lusine view` serves the program until the test ends. */
export function served(t: TestContext, program: string, ...options: string[]): Promise<string> {
  return servedBy(t, "view", program, ...options);
}

export function servedBy(t: TestContext, ...words: string[]): Promise<string> {
  const end = new AbortController();
  t.after(() => end.abort());
  return servedUntil(end.signal, ...words);
}

export async function servedUntil(end: AbortSignal, ...words: string[]): Promise<string> {
  const server = spawn(binary, [...words, "--no-open"], { stdio: ["ignore", "pipe", "ignore"] });
  end.addEventListener("abort", () => server.kill());
  const [first] = (await Promise.race([once(server.stdout, "data"), once(server, "exit")])) as unknown[];
  const url = /http:\S+/.exec(String(first))?.[0];
  assert.ok(url, `lusine view ended with ${String(first)}`);
  return url;
}

export interface Visit extends BrowserContextOptions {
  gpu?: boolean;
  /** Pages wait for Play unless this is set, as they do for a reader who asks for less motion. */
  playing?: boolean;
  prepare?: (page: Page) => Promise<unknown>;
}

/** The test fails if the page logs an error, or asks for anything but itself and its own server. */
export async function visit(
  t: TestContext,
  url: string,
  { gpu = false, playing = false, prepare, ...options }: Visit = {},
): Promise<Page> {
  const key = `${gpu} ${inFirefox && playing}`;
  const browser = browsers.get(key) ?? launch(gpu, playing);
  browsers.set(key, browser);
  const reducedMotion = playing ? "no-preference" : "reduce";
  const page = await (await browser).newPage({ viewport: { width: 900, height: 700 }, reducedMotion, ...options });
  const problems: string[] = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  page.on("request", (request) => {
    const own = url.startsWith("http") ? request.url().startsWith(new URL(url).origin) : request.isNavigationRequest();
    if (!own && !/^(data|blob):/.test(request.url())) problems.push(`asked for ${request.url()}`);
  });
  page.setDefaultTimeout(patience);
  t.after(async () => {
    const seen = problems.filter((problem) => !problem.includes("ERR_CONNECTION"));
    await page.close();
    assert.deepEqual(seen, []);
  });
  await prepare?.(page);
  await page.goto(url);
  await page.locator("#source, .diagnostics, .results, .notice.bad").first().waitFor();
  return page;
}

export function press(page: Page, name: string): Promise<void> {
  return page.getByRole("button", { name, exact: true }).first().click();
}

export async function stepOf(page: Page): Promise<number> {
  return Number(await page.locator("#step").textContent());
}

export async function untilStep(page: Page, least: number, most = Infinity): Promise<void> {
  const reached = ([low = 0, high = 0]: number[]): boolean => {
    const step = Number(document.getElementById("step")?.textContent);
    return step >= low && step <= high;
  };
  await page.waitForFunction(reached, [least, most]);
}

/** Plays to the step or a little past it, and waits for the last frame. */
export async function playTo(page: Page, step: number, speed = "10"): Promise<void> {
  await page.getByLabel("Speed", { exact: true }).selectOption(speed);
  // The page presses Pause itself, so that a busy machine does not overshoot.
  await page.locator("#step").evaluate((count, least) => {
    const observer = new MutationObserver(() => {
      if (Number(count.textContent) < least) return;
      observer.disconnect();
      document.querySelector<HTMLElement>(".primary")?.click();
    });
    observer.observe(count, { childList: true });
  }, step);
  await press(page, "Play");
  await untilStep(page, step);
  await page.locator('.transport[data-settled="true"]').waitFor();
}

export async function type(page: Page, label: string, text: string): Promise<void> {
  const box = page.getByRole("textbox", { name: label });
  // Firefox tells of a change only if keys made it.
  await box.selectText();
  await box.press("Delete");
  await box.pressSequentially(text);
  await box.press("Enter");
  await settled(page);
}

/** Waits until every setting that was offered has been taken or refused. */
export function settled(page: Page): Promise<void> {
  return page.locator('[aria-busy="true"]').waitFor({ state: "detached" });
}

/** Waits for two frames of the display. */
export async function drawn(page: Page): Promise<void> {
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
}

/** Tries the assertions until they hold. */
export async function eventually(assertions: () => Promise<void>): Promise<void> {
  for (const end = Date.now() + patience; Date.now() < end;) {
    try {
      await assertions();
      return;
    } catch (error) {
      if (!(error instanceof assert.AssertionError)) throw error;
    }
    await sleep(100);
  }
  await assertions();
}

export function readout(page: Page, label: string): Locator {
  return page.locator(".readouts > div", { has: page.getByText(label, { exact: true }) });
}

/** In SI, with all its digits. */
export async function valueOf(page: Page, label: string): Promise<number> {
  return Number(await readout(page, label).locator("data").getAttribute("value"));
}

export async function downloaded(page: Page, label: string): Promise<Buffer> {
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, label)]);
  return readFileSync(await download.path());
}

export async function chartData(page: Page, chart: string): Promise<{ heading: string; rows: number[][] }> {
  const [heading = "", ...lines] = (await downloaded(page, `Download ${chart} as CSV`)).toString().trim().split("\n");
  return { heading, rows: lines.map((line) => line.split(",").map(Number)) };
}

/** Red, green, blue and opacity at each point of a grid over the canvas, by rows. */
export async function pixels(canvas: Locator, side: number): Promise<number[][]> {
  // One text crosses from the page much faster than many arrays.
  const text = await canvas.evaluate((shown: HTMLCanvasElement, count) => {
    const copy = new OffscreenCanvas(count, count).getContext("2d");
    if (copy) copy.imageSmoothingEnabled = false;
    copy?.drawImage(shown, 0, 0, count, count);
    return copy?.getImageData(0, 0, count, count).data.join() ?? "";
  }, side);
  const data = text.split(",").map(Number);
  return Array.from({ length: side * side }, (_, at) => data.slice(4 * at, 4 * at + 4));
}

export function assertNear(found: number, wanted: number, tolerance: number): void {
  assert.ok(Math.abs(found - wanted) <= tolerance, `${found} is not within ${tolerance} of ${wanted}`);
}
