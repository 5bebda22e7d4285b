// The running part of a page: the controls, and the panels that follow the run.

import { element, messageOf } from "./dom";
import { keep } from "./kept";
import type { Program } from "./manifest";
import { Panel, type Stage } from "./panel";
import { Player } from "./player";
import { Settings } from "./settings";
import { chooseSource } from "./sources/choose";
import { rateOf } from "./sources/pace";
import type { Source } from "./sources/source";
import { notice, transport } from "./transport";
import type { Repeat } from "./trial";
import type { Widget } from "./values";
import { kinds } from "./widgets/kinds";

const sourceNames = {
  webgpu: "Live on your GPU",
  wasm: "Live in your browser",
  stream: "Live, streamed",
  recording: "Recording",
};

function makePanels(widgets: Widget[], stage: Stage): HTMLElement[] {
  const panels = new Map<string, Panel>();
  for (const widget of widgets) {
    const title = widget.text("panel");
    const panel = panels.get(title) ?? new Panel(title, stage);
    panels.set(title, panel);
    try {
      kinds[widget.kind]?.(widget, panel);
    } catch (error) {
      panel.append(element("p", { class: "notice bad" }, messageOf(error)));
    }
  }
  return [...panels.values()].map((panel) => panel.element).filter((card) => !card.hidden);
}

function badge(source: Source): HTMLElement {
  const name = element("strong", { id: "source", "data-kind": source.kind }, sourceNames[source.kind]);
  return element("p", { class: "source" }, name, " ", source.description);
}

// A trial that would take longer than this at normal speed is repeated as fast as it can be.
const longestTrialSeconds = 30;

/** Ends once a request is overdue, if the controls could do anything about that. */
function untilOverdue(player: Player): Promise<void> {
  return new Promise((resolve) => player.listen(() => player.overdue && player.source.interrupt && resolve()));
}

export async function live(repeat: Repeat, program: Program, widgets: Widget[]): Promise<HTMLElement[]> {
  const { manifest, steps = 0, follow } = repeat;
  const trails = widgets.some((widget) => widget.flag("trail"));
  const player = new Player(await chooseSource(manifest, program), program, trails);
  const banner = element("div", { class: "banner" });
  const panels = element("div", { class: "panels" }, ...makePanels(widgets, { program, player, banner }));
  const settings = new Settings(program, widgets, player, manifest.revision !== undefined, follow);
  document.querySelector("main")?.prepend(settings.link.element);
  const stopNotice = notice(player);
  const starting = settings.start();
  await Promise.race([starting, untilOverdue(player)]);
  const long = player.frame && steps > longestTrialSeconds * rateOf(program, player.frame);
  const controls = transport(player, manifest.speed ?? (long ? Infinity : 1));
  const parts = [badge(player.source), banner, controls, stopNotice];
  controls.hidden = !program.takesSteps;
  const plays =
    keep("playing", () => (player.running ? player.playing : undefined)) ??
    !matchMedia("(prefers-reduced-motion: reduce)").matches;
  void starting.then(() => player.running && plays && player.play());
  return [...parts, element("div", { class: "bench" }, settings.card(), panels)];
}
