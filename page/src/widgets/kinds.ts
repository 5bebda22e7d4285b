// The widgets that appear in panels. `slider`, `playback` and `trial` only inform other parts of the page. Those of
// scenes are added by scene_kinds.ts, in the pages that have any.

import type { Panel } from "../panel";
import type { Widget } from "../values";
import { check } from "./check";
import { lamps } from "./lamps";
import { profile } from "./profile";
import { prose } from "./prose";
import { series } from "./series";
import { value } from "./value";
import { warning } from "./warning";

/** Each throws, with a message for the program's author, if the widget cannot be shown. */
export const kinds: Partial<Record<string, (widget: Widget, panel: Panel) => void>> = {
  check,
  lamps,
  profile,
  prose,
  series,
  spectrum: series,
  value,
  warning,
};
