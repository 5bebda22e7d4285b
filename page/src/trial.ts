// Repeating one of a proof's trials on its page.

import { element, setText } from "./dom";
import type { Manifest } from "./manifest";
import { inflate } from "./sources/inflate";

/** In the URL, with a trial's number from 1. */
export const trialKey = "lusine.trial";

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
  /** Tells the notice whether any setting differs from the trial's. */
  follow?: (changed: boolean) => void;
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
  const name = `trial ${at + 1}: ${trialName(trial.set)}`;
  const text = element("span", {}, `This is ${name}. `);
  return {
    manifest: { ...manifest, ...run, plan: undefined, native: "It is built as lusine verify ran it." },
    steps: trial.steps,
    notice: element("p", { class: "notice", id: "trial" }, text, back),
    follow: (changed) =>
      setText(
        text,
        changed ? "A setting has been changed, so this is no longer one of the trials. " : `This is ${name}. `,
      ),
  };
}
