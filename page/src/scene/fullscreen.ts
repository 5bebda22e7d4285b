// A button that gives a scene the whole window, and the whole screen where the browser allows that.

import { button } from "../dom";

export function fullScreenButton(scene: HTMLElement): HTMLElement {
  const full = (): boolean => scene.classList.contains("full");
  const choose = (wanted: boolean): void => {
    if (wanted === full()) return;
    scene.classList.toggle("full", wanted);
    made.ariaPressed = String(wanted);
    // The whole page goes, so that its playback controls can stay in view. If that is refused, the window serves.
    if (wanted && document.fullscreenEnabled) document.documentElement.requestFullscreen().catch(() => undefined);
    if (!wanted && document.fullscreenElement) void document.exitFullscreen();
  };
  const label = "Full screen";
  const attributes = { class: "expand", "aria-label": label, title: label, "aria-pressed": "false" };
  const made = button("", () => choose(!full()), attributes);
  document.addEventListener("fullscreenchange", () => choose(full() && document.fullscreenElement !== null));
  document.addEventListener("keydown", ({ key }) => choose(full() && key !== "Escape"));
  return made;
}
