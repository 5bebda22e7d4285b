// A card that holds the widgets with one `panel`, in the order in which they first appear.

import { LiveChart, type Trace } from "./chart/live";
import { type Child, element } from "./dom";
import type { Player, View } from "./player";
import type { Program } from "./manifest";

/** What all panels share. */
export interface Stage {
  program: Program;
  player: Player;
  /** Above the controls, for what the reader should see first. */
  banner: HTMLElement;
}

export class Panel {
  readonly element = element("section", { class: "card panel", hidden: "" });
  private readonly charts: LiveChart[] = [];
  private readonly readouts = element("dl", { class: "readouts" });

  constructor(
    readonly title: string,
    readonly stage: Stage,
  ) {
    if (title) this.element.append(element("h2", {}, title));
  }

  append(part: HTMLElement): void {
    this.element.hidden = false;
    this.element.append(part);
  }

  follow(view: View): void {
    this.stage.player.views.push(view);
  }

  readout(label: string, kind: string, ...content: Child[]): void {
    if (!this.readouts.parentNode) this.append(this.readouts);
    this.readouts.append(element("div", { class: kind }, element("dt", {}, label), element("dd", {}, ...content)));
  }

  /** On the first chart whose axes are true of it, or else on a new one. */
  plot(trace: Trace): void {
    let chart = this.charts.find((one) => one.takes(trace.widget));
    if (!chart) {
      chart = new LiveChart(trace.widget, `${this.charts.length} ${this.title} ${trace.widget.label("quantity")}`);
      this.charts.push(chart);
      this.append(chart.chart.element);
      this.follow(chart);
    }
    chart.add(trace);
  }
}
