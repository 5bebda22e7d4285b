// Light and dark. The style sheet holds the colours, and canvases read them from it.

import { button } from "./dom";

const root = document.documentElement;
const colours = new Map<string, string>();
const listeners: (() => void)[] = [];

function choose(dark: boolean): void {
  root.dataset.theme = dark ? "dark" : "light";
  colours.clear();
  for (const listener of listeners) listener();
}

export function followSystemTheme(): void {
  const preference = matchMedia("(prefers-color-scheme: dark)");
  preference.addEventListener("change", () => choose(preference.matches));
  choose(preference.matches);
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

const seriesColours = 8;

export function seriesName(position: number): string {
  return `series-${position % seriesColours}`;
}

export function seriesColour(position: number): string {
  return themeColour(seriesName(position));
}
