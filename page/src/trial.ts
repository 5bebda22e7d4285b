// Repeating one of a proof's trials on its page.

import { element } from "./dom";
import type { Manifest } from "./manifest";
import { inflate } from "./sources/inflate";

/** In the URL, with a trial's number from 1. */
const trialKey = "lusine.trial";

export function trialName(set: string): string {
  return set || "as written";
}

export function trialAddress(page: string, at: number): string {
  return `${encodeURIComponent(page)}?${trialKey}=${at + 1}`;
}

export interface Repeat {
  manifest: Manifest;
  /** How many the trial took. */
  steps?: number;
  notice?: HTMLElement;
}

/** The manifest, with the program of the trial that the URL names in place of the proof's own. */
export async function withTrial(manifest: Manifest): Promise<Repeat> {
  const asked = new URLSearchParams(location.search).get(trialKey);
  if (asked === null) return { manifest };
  const at = Number(asked) - 1;
  const [trial, packed] = [manifest.proof?.trials[at], manifest.repeats?.[at]];
  if (!trial || !packed) {
    const text = `The link's “${trialKey}=${asked}” was ignored. This page has no such trial to repeat.`;
    return { manifest, notice: element("p", { class: "notice link", role: "alert" }, text) };
  }
  const run = JSON.parse(new TextDecoder().decode(await inflate(packed))) as Pick<Manifest, "program" | "wasm">;
  const back = element("a", { href: location.pathname }, "Back to the proof's own settings");
  return {
    manifest: { ...manifest, ...run, plan: undefined, native: "It is built as lusine verify ran it." },
    steps: trial.steps,
    notice: element("p", { class: "notice", id: "trial" }, `This is trial ${at + 1}: ${trialName(trial.set)}. `, back),
  };
}
