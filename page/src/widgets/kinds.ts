// The widgets that appear in panels. `slider`, `playback` and `trial` only inform other parts of the page.

import type { Panel } from "../panel";
import type { Widget } from "../values";
import { check } from "./check";
import { field } from "./field";
import { lamps } from "./lamps";
import { lines } from "./lines";
import { particles } from "./particles";
import { profile } from "./profile";
import { prose } from "./prose";
import { series } from "./series";
import { solids } from "./solids";
import { surface } from "./surface";
import { value } from "./value";
import { volume } from "./volume";
import { warning } from "./warning";

/** Each throws, with a message for the program's author, if the widget cannot be shown. */
export const kinds: Partial<Record<string, (widget: Widget, panel: Panel) => void>> = {
  check,
  field,
  lamps,
  lines,
  particles,
  profile,
  prose,
  scene: (widget, panel) => panel.scene().frameWith(widget),
  series,
  solids,
  spectrum: series,
  surface,
  value,
  volume,
  warning,
};
