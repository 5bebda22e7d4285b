// The program's source, highlighted.

import { element } from "./dom";
import type { Program } from "./manifest";

const keywords = "namespace import const host input output struct enum if else while for break continue return let var";
const types = "void bool int uint float vector matrix table lattice text auto";
const oneOf = (words: string): string => String.raw`\b(?:${words.replaceAll(" ", "|")})\b`;

const token = new RegExp(
  Object.entries({
    comment: String.raw`//.*|/\*[^]*?\*/`,
    text: String.raw`"""[^]*?"""|"(?:[^"\\]|\\[^])*"`,
    keyword: oneOf(keywords),
    type: oneOf(types),
    number: String.raw`\b\d[\d.]*(?:[eE][-+]?\d+)?(?: ?\p{L}[\p{L}\p{N}]*(?:[*/^]-?[\p{L}\p{N}]+)*)?|${oneOf("true false none")}`,
    library: String.raw`\blusine(?:\.\w+)+`,
  })
    .map(([name, pattern]) => `(?<${name}>${pattern})`)
    .join("|"),
  "gu",
);

export function highlight(source: string): HTMLElement {
  const code = element("code");
  let done = 0;
  for (const match of source.matchAll(token)) {
    const kind = Object.keys(match.groups ?? {}).find((name) => match.groups?.[name] !== undefined) ?? "";
    code.append(source.slice(done, match.index), element("span", { class: kind }, match[0]));
    done = match.index + match[0].length;
  }
  code.append(source.slice(done));
  return element("pre", { class: "listing", tabindex: "0" }, code);
}

export function listing(program: Program): HTMLElement {
  const summary = element("summary", {}, element("h2", {}, "The program"), element("span", {}, program.file));
  return element("details", { class: "card program" }, summary, highlight(program.source));
}
