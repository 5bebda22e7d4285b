// Play, pause, step, reset and speed, and the notice that says why a run has stopped.

import { sort } from "d3-array";

import { button, element, setText } from "./dom";
import { keep } from "./kept";
import type { Player } from "./player";
import { showNumber } from "./show";
import { gpuSwitch } from "./sources/choose";

const speeds = [0.01, 0.1, 0.25, 0.5, 1, 2, 4, 10, 100, Infinity];

function speedControl(player: Player, first: number): HTMLElement {
  const offered = sort(new Set([...speeds, first]));
  const select = element(
    "select",
    { "aria-label": "Speed" },
    ...offered.map((speed) =>
      element("option", { value: String(speed) }, speed === Infinity ? "fastest" : `${speed}×`),
    ),
  );
  select.value = keep("speed", () => select.value) ?? "";
  select.value ||= String(first);
  player.setSpeed(Number(select.value));
  select.addEventListener("change", () => player.setSpeed(Number(select.value)));
  return select;
}

/** A text box keeps every key. A control that was reached by Tab keeps those that work it; one that was clicked, none. */
function followKeys(keys: Partial<Record<string, HTMLElement>>): void {
  let tabbed = true;
  document.addEventListener("pointerdown", () => (tabbed = false), true);
  document.addEventListener("keydown", (event) => {
    tabbed ||= event.key === "Tab";
    const target = keys[event.key.toLowerCase()];
    if (!target || event.ctrlKey || event.metaKey || event.altKey) return;
    const worked = event.key === " " ? 'select, button, summary, [type="checkbox"]' : "select";
    const focused = event.target instanceof Element ? event.target : document.body;
    if (focused.matches('[type="text"]') || (tabbed && focused.matches(worked))) return;
    event.preventDefault();
    target.click();
  });
}

/** `speed` is the one to begin at. */
export function transport(player: Player, speed: number): HTMLElement {
  const toggle = (): void => (player.playing && player.running ? player.pause() : player.play());
  const play = button("Play", toggle, { class: "primary", title: "Play or pause (space)" });
  const step = button("Step", () => player.stepOnce(), { title: "One step (full stop)" });
  const reset = button("Reset", () => void player.restart(), { title: "Back to the start (R)" });
  const count = element("span", { id: "step" }, "0");
  const rate = element("span", { class: "rate" });

  followKeys({ " ": play, ".": step, r: reset });

  const progress = element("span", { class: "progress" }, "step ", count, rate);
  const attributes = { class: "transport", role: "group", "aria-label": "Playback" };
  const bar = element("div", attributes, play, step, reset, speedControl(player, speed), progress);
  player.listen(() => {
    const moving = player.playing && player.running;
    setText(play, moving ? "Pause" : "Play");
    step.disabled = !player.running;
    setText(count, String(player.frame?.step ?? 0));
    setText(rate, moving && player.achieved > 0 ? ` · ${showNumber(player.achieved, 2)} a second` : "");
    bar.dataset.settled = String(!player.busy);
  });
  return bar;
}

const stale = "What the program measures is shown as it was in the last frame before that.";
const overdue = "The program is taking a long time to answer. If it is in an endless loop, ";

export function notice(player: Player): HTMLElement {
  const text = element("span");
  const address = new URL(location.href);
  address.searchParams.set(gpuSwitch, "off");
  const fallback = element("a", { href: address.href }, "Go on without WebGPU");
  const box = element("p", { class: "notice", role: "status", hidden: "" }, text, fallback);
  player.listen(() => {
    const { frame, trouble } = player;
    const failed = frame?.state === "failed" || frame?.state === "refused";
    let message = trouble;
    if (!trouble && failed) {
      message = player.started
        ? `The run stopped after step ${frame.step}.\n${frame.message}\n${stale}`
        : `The run did not start.\n${frame.message}`;
    }
    if (!trouble && frame?.state === "stopped" && frame.step > 0) message = frame.message || "The run has finished.";
    const remedy = player.started ? "press Reset." : "change a setting or press Reset.";
    if (player.overdue) message = overdue + (player.source.interrupt ? remedy : "reload the page.");
    setText(text, message);
    box.hidden = !message;
    box.classList.toggle("bad", failed || Boolean(trouble));
    fallback.hidden = !trouble.includes("GPU") || location.protocol === "about:";
  });
  return box;
}
