// What a page says, at its top, about the parts of its address that it did not follow.

import { least } from "d3-array";

import { element, setText } from "./dom";
import { gpuSwitch } from "./sources/choose";
import { trialKey } from "./trial";

const switches = [gpuSwitch, trialKey];
// What mail and social sites add to every link.
const tracking = /^(utm_|fbclid$|gclid$)/;

/** Levenshtein's. */
function distance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, at) => at);
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++) {
      next.push(Math.min((row[j] ?? 0) + Number(a[i] !== b[j]), (row[j + 1] ?? 0) + 1, (next[j] ?? 0) + 1));
    }
    row = next;
  }
  return row[b.length] ?? 0;
}

function unknown(key: string, known: string[]): string {
  const bare = (name: string): string => name.toLowerCase().replace(/^(settings|lusine)\./, "");
  const away = (name: string): number => distance(bare(key), bare(name));
  const nearest = least([...known, ...switches], away);
  const close = nearest !== undefined && away(nearest) <= Math.min(2, bare(nearest).length / 2);
  const missing = key.startsWith("lusine.") ? "The page has no such switch." : "The program has no such setting.";
  return `${missing}${close ? ` Did you mean “${nearest}”?` : ""}`;
}

export class LinkNotice {
  readonly element = element("p", { class: "notice link", role: "alert", hidden: "" });
  private readonly ignored = new Map<string, string>();
  /** The keys that mean nothing to the page. */
  readonly strays: string[] = [];

  constructor(query: URLSearchParams, known: string[]) {
    for (const key of new Set(query.keys())) {
      const [first = "", ...others] = query.getAll(key);
      const other = others.find((text) => text !== first);
      if (key === gpuSwitch && first !== "on" && first !== "off") {
        this.strays.push(key);
        this.ignore(key, first, "Give “on” or “off”.");
      } else if (known.includes(key) || switches.includes(key)) {
        if (other !== undefined) this.ignore(key, other, `It also gives ${first}.`);
      } else if (!tracking.test(key)) {
        this.strays.push(key);
        this.ignore(key, first, unknown(key, known));
      }
    }
  }

  ignore(key: string, text: string, why: string): void {
    this.ignored.set(key, `The link's “${key}=${text}” was ignored. ${why}`);
    this.show();
  }

  /** The reader has chosen for themselves. */
  forget(keys: string[]): void {
    for (const key of keys) this.ignored.delete(key);
    this.show();
  }

  private show(): void {
    setText(this.element, [...this.ignored.values()].join("\n"));
    this.element.hidden = this.ignored.size === 0;
  }
}
