// Builds the page from the manifest that is embedded in it.

import { element, messageOf } from "./dom";
import { keepPlace } from "./kept";
import { listing } from "./listing";
import { live } from "./live";
import type { Manifest } from "./manifest";
import { renderMarkdown } from "./markdown";
import { proofCard, proofIndex, titleOf } from "./proof";
import { followServer } from "./server";
import { followSystemTheme, themeButton } from "./theme";
import { type Repeat, withTrial } from "./trial";
import { Widget } from "./values";

const patienceMilliseconds = 5000;

function diagnostics(text: string, served: boolean): HTMLElement {
  const advice = served ? element("p", { class: "hint" }, "This page reloads when the program is saved.") : undefined;
  return element(
    "section",
    { class: "card diagnostics", role: "alert" },
    element("pre", { tabindex: "0" }, text),
    advice,
  );
}

function warnings(texts: string[]): HTMLElement {
  const summary = element(
    "summary",
    {},
    `The compiler has ${texts.length === 1 ? "a warning" : `${texts.length} warnings`}`,
  );
  return element(
    "details",
    { class: "card warnings", open: "" },
    summary,
    element("pre", { tabindex: "0" }, texts.join("\n")),
  );
}

/** Prose that names no panel introduces the page. */
function introduces(widget: Widget): boolean {
  return widget.kind === "prose" && !widget.text("panel");
}

async function showProgram(main: HTMLElement, repeat: Repeat): Promise<void> {
  const { manifest, notice } = repeat;
  const { program } = manifest;
  if (!program) return;
  const widgets = program.widgets.map((description) => new Widget(description, program));
  const starting = element("p", { class: "hint", role: "status" }, "Starting…");
  const running = element("div", { class: "live" }, starting);
  const plain = element("a", { href: location.pathname }, "Open the page without the link's settings");
  const doubt = " This is taking a while: the program's start may have a loop that never ends. ";
  setTimeout(() => starting.append(doubt, location.search && plain), patienceMilliseconds);
  main.append(...widgets.filter(introduces).map((widget) => renderMarkdown(widget.text("body"), program.links)));
  if (manifest.proof) main.append(proofCard(manifest.proof));
  main.append(notice ?? "", running, listing(program));
  try {
    const parts = await live(
      repeat,
      program,
      widgets.filter((widget) => !introduces(widget)),
    );
    running.replaceChildren(...parts);
    notice?.scrollIntoView();
    keepPlace();
  } catch (error) {
    running.replaceChildren(element("p", { class: "notice bad", role: "alert" }, messageOf(error)));
  }
}

const manifest = JSON.parse(document.getElementById("manifest")?.textContent ?? "{}") as Manifest;
const served = manifest.revision !== undefined;
followSystemTheme(manifest);
document.title = `${titleOf(manifest.title)} · Lusine`;
const back = manifest.proof && element("a", { href: "index.html" }, "All proofs");
const main = element("main");
document.body.append(element("header", {}, element("h1", {}, titleOf(manifest.title)), back, themeButton()), main);

if (manifest.revision !== undefined) main.before(followServer(manifest.revision));
if (manifest.diagnostics) main.append(diagnostics(manifest.diagnostics, served));
if (manifest.warnings) main.append(warnings(manifest.warnings));
if (manifest.index) main.append(...proofIndex(manifest.index));
void withTrial(manifest).then((repeat) => showProgram(main, repeat));
