// Talking to `lusine view`.

import { element } from "./dom";
import { loadAgain } from "./kept";
import { notStarted, type Values } from "./sources/source";

const pollMilliseconds = 500;

/** The URL's query goes along, since it holds the settings that decide sizes. */
export async function post(route: string, body: unknown, query = location.search): Promise<Response> {
  const response = await fetch(route + query, { method: "POST", body: JSON.stringify(body) }).catch(() => {
    throw new Error("The connection to lusine view was lost.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/** Ends the server's turn, if that is taking too long. */
export function interrupt(): void {
  void post("/interrupt", {}).catch(() => undefined);
}

/** The program's start is interrupted after `patience` milliseconds. */
async function ask(route: string, values: Values, patience?: number, query?: string): Promise<string> {
  const named = Object.fromEntries([...values].map(([{ name }, numbers]) => [name, numbers]));
  let late = "";
  const giveUp = (): void => {
    late = notStarted(patience ?? 0);
    interrupt();
  };
  const deadline = patience === undefined ? undefined : setTimeout(giveUp, patience);
  const answer = await (await post(route, named, query).finally(() => clearTimeout(deadline))).text();
  return answer && (late || answer);
}

/** Why the program cannot be built with the sizes in the query, or will not start with the values. Empty if it will. */
export function refusalOf(values: Values, patience?: number, query?: string): Promise<string> {
  return ask("/check", values, patience, query);
}

/** Empty if `start` ends with these values. If it did not, a GPU would hang the browser. */
export function endlessStart(values: Values, patience?: number): Promise<string> {
  return ask("/start", values, patience);
}

/** Loads the page again when a source file is saved, or a new server answers. Gives a notice for while none does. */
export function followServer(revision: string): HTMLElement {
  const text = "lusine view has stopped. This page will reconnect when it is started again.";
  const notice = element("p", { class: "notice offline", role: "alert", hidden: "" }, text);
  const poll = async (): Promise<void> => {
    const now = await fetch("/revision")
      .then((response) => (response.ok ? response.text() : undefined))
      .catch(() => undefined);
    notice.hidden = now !== undefined;
    if (now === undefined || now === revision) setTimeout(() => void poll(), pollMilliseconds);
    else loadAgain();
  };
  setTimeout(() => void poll(), pollMilliseconds);
  return notice;
}
