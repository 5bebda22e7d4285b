// Making elements. Text goes in only as text nodes and attributes, so nothing that a program says becomes markup.

export type Child = Node | string | undefined;

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Record<string, string> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children.filter((child) => child !== undefined));
  return made;
}

export function button(text: string, action: () => void, attributes: Record<string, string> = {}): HTMLButtonElement {
  const made = element("button", { type: "button", ...attributes }, text);
  made.addEventListener("click", action);
  return made;
}

/** Leaves equal text alone, so that a selection survives and a screen reader stays quiet. */
export function setText(node: Node, text: string): void {
  if (node.textContent !== text) node.textContent = text;
}

/** Green or red, with a mark and a word. One that is still open has only its word. */
export function setVerdict(node: HTMLElement, good: boolean | undefined, word: string): void {
  if (good === undefined) {
    node.className = "verdict open";
    setText(node, word);
    return;
  }
  node.className = good ? "verdict good" : "verdict bad";
  setText(node, `${good ? "✓" : "✕"} ${word}`);
}

export function download(name: string, content: Blob): void {
  const url = URL.createObjectURL(content);
  element("a", { href: url, download: name.replace(/[^\p{L}\p{N}.-]+/gu, "_") }).click();
  setTimeout(() => URL.revokeObjectURL(url), 10_000);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
