// Talking to `lusine view`.

import type { Values } from "./sources/source";

const pollMilliseconds = 500;

/** The URL's query goes along, since it holds the settings that decide sizes. */
export async function post(route: string, body: unknown, query = location.search): Promise<Response> {
  const response = await fetch(route + query, { method: "POST", body: JSON.stringify(body) }).catch(() => {
    throw new Error("The connection to lusine view was lost. Start it again, then reload this page.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/** Why the program cannot be built with the sizes in the query, or will not start with the values. Empty if it will. */
export async function refusalOf(values: Values, query?: string): Promise<string> {
  const named = Object.fromEntries([...values].map(([{ name }, numbers]) => [name, numbers]));
  return (await post("/check", named, query)).text();
}

/** Reloads the page when a source file is saved. Gives up once the server has gone. */
export function reloadOnSave(revision: string): void {
  const poll = async (): Promise<void> => {
    const now = await (await fetch("/revision")).text();
    if (now === revision) reloadOnSave(revision);
    else location.reload();
  };
  setTimeout(() => void poll().catch(() => undefined), pollMilliseconds);
}
