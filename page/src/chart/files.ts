// A chart as a file to download.

import { contextOf, font } from "../canvas";
import { download, element } from "../dom";
import { seriesColour, themeColour } from "../theme";
import type { Figure, Variable } from "./curve";
import type { Zoom } from "./fit";
import { Plot } from "./plot";

/** A leading apostrophe keeps a spreadsheet from taking a text for a formula. */
function csvText(text: string): string {
  const inert = text.replace(/^[=+\-@\t\r]/, "'$&");
  return /[",;\r\n]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

function same({ values: a }: Variable, { values: b }: Variable): boolean {
  return a.length === b.length && a.every((value, at) => Object.is(value, b[at]));
}

/** A curve's horizontal values are left out if they are those of the curve before it. */
export function toCsv({ curves, rows }: Figure): string {
  const variables = curves.flatMap(({ x, y }, position) => {
    const before = curves[position - 1]?.x;
    return (before && same(before, x)) || (x.label === y.label && same(x, y)) ? [y] : [x, y];
  });
  const columns = [
    ...(rows ? [[rows.heading, ...rows.names].map(csvText)] : []),
    ...variables.map(({ label, unit, values }) => [csvText(unit.name ? `${label} [${unit.name}]` : label), ...values]),
  ];
  const length = Math.max(0, ...columns.map((column) => column.length));
  return Array.from({ length }, (_, line) => `${columns.map((column) => column[line] ?? "").join(",")}\n`).join("");
}

export function downloadCsv(name: string, figure: Figure): void {
  download(`${name}.csv`, new Blob([toCsv(figure)], { type: "text/csv" }));
}

export function downloadPng(name: string, figure: Figure, zoom: Zoom): void {
  const { curves } = figure;
  const [width, height, density, keyWidth, keyHeight] = [800, 440, 2, 190, 20];
  const perLine = Math.floor(width / keyWidth);
  const header = 16 + keyHeight * Math.ceil(curves.length / perLine);
  const canvas = element("canvas");
  [canvas.width, canvas.height] = [width * density, (header + height) * density];
  const context = contextOf(canvas);
  context.scale(density, density);
  context.font = font;
  context.fillStyle = themeColour("card");
  context.fillRect(0, 0, width, header + height);
  curves.forEach(({ y }, position) => {
    const [left, top] = [40 + keyWidth * (position % perLine), 20 + keyHeight * Math.floor(position / perLine)];
    context.fillStyle = seriesColour(position);
    context.fillRect(left, top - 6, 18, 4);
    context.fillStyle = themeColour("text");
    context.fillText(y.label, left + 24, top, keyWidth - 30);
  });
  const scale = density / devicePixelRatio;
  const plot = new Plot(figure, element("div"), () => undefined, scale);
  plot.draw(figure, zoom, [width * scale, height * scale]);
  context.drawImage(plot.canvas, 0, header, width, height);
  plot.destroy();
  canvas.toBlob((blob) => {
    if (blob) download(`${name}.png`, blob);
  });
}
