// Runs a script that the page holds compressed.

import { element } from "./dom";
import { inflate } from "./sources/inflate";

/** build.mjs gives it. */
declare const PACKED_SCRIPT: string;

void inflate(PACKED_SCRIPT).then((bytes) =>
  document.body.append(element("script", {}, new TextDecoder().decode(bytes))),
);
