import { renderMarkdown } from "../markdown";
import type { Panel } from "../panel";
import type { Widget } from "../values";

export function prose(widget: Widget, panel: Panel): void {
  panel.append(renderMarkdown(widget.text("body"), widget.program.links));
}
