// The running part of a page: the controls, and the panels that follow the run.

import { element, messageOf } from "./dom";
import { keep } from "./kept";
import type { Manifest, Program } from "./manifest";
import { Panel, type Stage } from "./panel";
import { Player } from "./player";
import { Settings } from "./settings";
import { chooseSource, openDevice } from "./sources/choose";
import type { Frame, Source } from "./sources/source";
import { notice, transport } from "./transport";
import { numberOf, type Widget } from "./values";
import { kinds } from "./widgets/kinds";

const sourceNames = {
  webgpu: "Live on your GPU",
  wasm: "Live in your browser",
  stream: "Live, streamed",
  recording: "Recording",
};

function rateOf({ playback }: Program): (frame: Frame) => number {
  return (frame) => {
    const rate = numberOf(playback.rate, frame) ?? 1 / Math.abs(numberOf(playback.step, frame) ?? 0);
    return rate > 0 && Number.isFinite(rate) ? rate : playback.otherwise;
  };
}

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

function watchDevice(device: GPUDevice, player: Player): void {
  const advice = "Reload the page to start again.";
  void device.lost.then(({ message }) =>
    player.halt(`The GPU device was lost, so the run has stopped. ${advice}\n${message}`),
  );
  device.addEventListener("uncapturederror", ({ error }) =>
    player.halt(`The GPU reported an error.\n${error.message}`),
  );
}

export async function live(manifest: Manifest, program: Program, widgets: Widget[]): Promise<HTMLElement[]> {
  const device = await openDevice();
  const trails = widgets.some((widget) => widget.flag("trail"));
  const player = new Player(await chooseSource(manifest, program, device), rateOf(program), trails);
  if (device) watchDevice(device, player);
  const banner = element("div", { class: "banner" });
  const panels = element("div", { class: "panels" }, ...makePanels(widgets, { program, player, device, banner }));
  const settings = new Settings(program, widgets, player, manifest.revision !== undefined);
  const controls = transport(player);
  const parts = [badge(player.source), banner, controls, notice(player)];
  controls.hidden = !program.takesSteps;
  document.querySelector("main")?.prepend(settings.link.element);
  await settings.start();
  const plays =
    keep("playing", () => (player.running ? player.playing : undefined)) ??
    !matchMedia("(prefers-reduced-motion: reduce)").matches;
  if (player.running && plays) player.play();
  return [...parts, element("div", { class: "bench" }, settings.card(), panels)];
}
