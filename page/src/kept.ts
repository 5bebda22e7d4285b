// What the reader has set up, carried over when the page loads itself again for a program that was compiled anew.

const storageKey = "lusine.kept";
const keepers = new Map<string, () => unknown>();

/** A browser may refuse a page its storage, and then nothing is kept. */
function takeStored(): Record<string, unknown> {
  try {
    const stored = sessionStorage.getItem(storageKey);
    sessionStorage.removeItem(storageKey);
    return JSON.parse(stored ?? "{}") as Record<string, unknown>;
  } catch {
    return {};
  }
}

const before = takeStored();

/** `current` gives the value to carry over, which must survive JSON. Returns the one from the last page, if any. */
export function keep<Value>(key: string, current: () => Value): Value | undefined {
  keepers.set(key, current);
  return before[key] as Value | undefined;
}

/** What this page never asked for is passed on, so that it outlasts a page that shows only a mistake. */
export function loadAgain(address = location.href): void {
  const now = Object.fromEntries([...keepers].map(([key, current]) => [key, current()]));
  try {
    sessionStorage.setItem(storageKey, JSON.stringify({ ...before, ...now }));
  } finally {
    if (address === location.href) location.reload();
    else location.replace(address);
  }
}

function describe(node: Element): string {
  return `${node.tagName} ${node.id || (node.ariaLabel ?? node.getAttribute("title") ?? node.textContent)}`;
}

function describedAs(description: string): HTMLElement[] {
  const focusable = document.querySelectorAll<HTMLElement>("a, button, input, select, summary, [tabindex]");
  return [...focusable].filter((node) => describe(node) === description);
}

/** Keeps the focus and how far the page is scrolled. Call it once the page is whole. */
export function keepPlace(): void {
  const place = keep("place", () => {
    const focused = document.activeElement as HTMLElement;
    const description = focused === document.body ? "" : describe(focused);
    return { description, number: describedAs(description).indexOf(focused), top: scrollY };
  });
  if (!place) return;
  describedAs(place.description)[place.number]?.focus({ preventScroll: true });
  // Scenes take their heights in their first frame.
  requestAnimationFrame(() => scrollTo({ top: place.top }));
}
