// Markdown with formulas, made into elements. HTML stays text, and links lead only to the web and to nearby files.

import { Marked, type MarkedToken, type Token, type TokenizerExtension, type Tokens } from "marked";

import { type Child, element } from "./dom";
import { highlight } from "./listing";
import type { Program } from "./manifest";

type Links = Program["links"];

declare global {
  interface Window {
    renderFormula?: (formula: string, into: HTMLElement, display: boolean) => void;
  }
}

const formula: TokenizerExtension = {
  name: "formula",
  level: "inline",
  start: (text) => text.indexOf("$"),
  tokenizer(text) {
    const match = /^\$\$([^$]+)\$\$|^\$(?!\s)([^$]+)(?<!\s)\$(?!\d)/.exec(text);
    return match ? { type: "formula", raw: match[0], text: match[1] ?? match[2] } : undefined;
  },
};

const markdown = new Marked({ extensions: [formula] });

function renderFormula(token: Tokens.Generic): Child {
  const display = token.raw.startsWith("$$");
  const holder = element("span", { class: display ? "formula display" : "formula" }, token.raw);
  window.renderFormula?.(String(token.text), holder, display);
  return holder;
}

/** A link to a program leads to its page if there is one, and otherwise names its file. */
function renderLink(token: Tokens.Link, links: Links): Child {
  if (/^[^:]*\.lus$/.test(token.href)) {
    const [page, text] = [links[token.href], render(token.tokens, links)];
    const path = element("code", {}, token.href.replace(/^(\.\.\/)+/, ""));
    return page
      ? element("a", { href: encodeURIComponent(page) }, ...text)
      : element("span", {}, ...text, " (", path, ")");
  }
  const safe = /^(https?:\/\/|[\w./#-]+([?#]|$))/i.test(token.href);
  return element(safe ? "a" : "span", safe ? { href: token.href } : {}, ...render(token.tokens, links));
}

function renderTable(token: Tokens.Table, links: Links): Child {
  const row = (tag: "th" | "td", cells: Tokens.TableCell[]): Child =>
    element("tr", {}, ...cells.map((cell) => element(tag, {}, ...render(cell.tokens, links))));
  return element("table", {}, row("th", token.header), ...token.rows.map((cells) => row("td", cells)));
}

function renderToken(token: MarkedToken, links: Links): Child {
  switch (token.type) {
    case "paragraph":
      return element("p", {}, ...render(token.tokens, links));
    case "heading":
      return element(token.depth <= 2 ? "h3" : "h4", {}, ...render(token.tokens, links));
    case "strong":
    case "em":
    case "blockquote":
      return element(token.type, {}, ...render(token.tokens, links));
    case "list":
      return element(token.ordered ? "ol" : "ul", {}, ...render(token.items, links));
    case "list_item":
      return element("li", {}, ...render(token.tokens, links));
    case "codespan":
      return element("code", {}, token.text);
    case "code":
      return highlight(token.text);
    case "link":
      return renderLink(token, links);
    case "table":
      return renderTable(token, links);
    case "br":
      return element("br");
    case "escape":
      return token.text;
    case "text":
      return token.tokens ? element("span", {}, ...render(token.tokens, links)) : token.text;
    default:
      return token.raw;
  }
}

function render(tokens: Token[], links: Links): Child[] {
  return tokens.map((token) =>
    token.type === "formula" ? renderFormula(token) : renderToken(token as MarkedToken, links),
  );
}

/** Prose is indented with the program around it, which Markdown would take for code. */
function dedent(text: string): string {
  const [first = "", ...rest] = text.split(/\r?\n/);
  const indent = Math.min(...rest.filter((line) => line.trim()).map((line) => line.search(/\S/)));
  return [first.trimStart(), ...rest.map((line) => line.slice(indent))].join("\n");
}

export function renderMarkdown(text: string, links: Links): HTMLElement {
  return element("div", { class: "prose" }, ...render(markdown.lexer(dedent(text)), links));
}
