// Adds the widgets of scenes to the table of kinds.

import { element, messageOf } from "../dom";
import type { Panel } from "../panel";
import { renderer } from "../scene/renderer";
import { sceneOf } from "../scene/scene";
import type { Widget } from "../values";
import { field } from "./field";
import { kinds } from "./kinds";
import { lines } from "./lines";
import { particles } from "./particles";
import { solids } from "./solids";
import { surface } from "./surface";
import { volume } from "./volume";

function scene(widget: Widget, panel: Panel): void {
  sceneOf(panel).frameWith(widget);
}

/** Without WebGL, a panel says so once, however many shapes it has. */
function drawable(panel: Panel): boolean {
  try {
    renderer();
    return true;
  } catch (error) {
    const said = panel.element.querySelector(".undrawn");
    if (!said) panel.append(element("p", { class: "notice bad undrawn", role: "alert" }, messageOf(error)));
    return false;
  }
}

for (const [kind, add] of Object.entries({ field, lines, particles, scene, solids, surface, volume })) {
  kinds[kind] = (widget, panel) => {
    if (drawable(panel)) add(widget, panel);
  };
}
