// Light and dark. The style sheet holds the page's colours and the manifest those of curves. Canvases read both here.

import { button } from "./dom";
import { keep } from "./kept";
import type { Colour, Manifest } from "./manifest";

const root = document.documentElement;
const colours = new Map<string, string>();
const listeners: (() => void)[] = [];
let curveColours: Manifest["curveColours"] = { light: [], dark: [] };

export function css(colour: Colour): string {
  const channel = (shift: number): number => (colour >>> shift) & 255;
  return `rgba(${channel(0)},${channel(8)},${channel(16)},${(colour >>> 24) / 255})`;
}

function choose(dark: boolean): void {
  const theme = dark ? "dark" : "light";
  root.dataset.theme = theme;
  curveColours[theme].forEach((colour, at) => root.style.setProperty(`--${seriesName(at)}`, css(colour)));
  colours.clear();
  for (const listener of listeners) listener();
}

export function followSystemTheme(manifest: Manifest): void {
  curveColours = manifest.curveColours;
  const preference = matchMedia("(prefers-color-scheme: dark)");
  preference.addEventListener("change", () => choose(preference.matches));
  choose(keep("dark", () => root.dataset.theme === "dark") ?? preference.matches);
}

export function themeButton(): HTMLElement {
  const label = "Switch between light and dark";
  return button("◐", () => choose(root.dataset.theme !== "dark"), { "aria-label": label, title: label });
}

export function onThemeChange(listener: () => void): void {
  listeners.push(listener);
}

export function themeColour(name: string): string {
  const colour = colours.get(name) ?? getComputedStyle(root).getPropertyValue(`--${name}`).trim();
  colours.set(name, colour);
  return colour;
}

export function seriesName(position: number): string {
  return `series-${position % curveColours.light.length}`;
}

export function seriesColour(position: number): string {
  return themeColour(seriesName(position));
}
