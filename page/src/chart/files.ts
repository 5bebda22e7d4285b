// A chart as a file to download.

import { contextOf, font } from "../canvas";
import { download, element } from "../dom";
import { seriesColour, themeColour } from "../theme";
import { type Curve, Plot, type Variable } from "./plot";

/** A leading apostrophe keeps a spreadsheet from taking a label for a formula. */
function csvHeading({ label, unit }: Variable): string {
  const text = (unit.name ? `${label} [${unit.name}]` : label).replace(/^[=+\-@\t\r]/, "'$&");
  return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** A curve's horizontal values are left out if they are those of the curve before it. */
export function toCsv(curves: Curve[]): string {
  const columns = curves.flatMap(({ x, y }, position) => {
    const before = curves[position - 1]?.x.values;
    const shared = before?.length === x.values.length && before.every((value, at) => value === x.values[at]);
    return shared ? [y] : [x, y];
  });
  const rows = Math.max(0, ...columns.map(({ values }) => values.length));
  const lines = Array.from({ length: rows }, (_, row) => columns.map(({ values }) => values[row] ?? "").join(","));
  return [columns.map(csvHeading).join(","), ...lines, ""].join("\n");
}

export function downloadCsv(name: string, curves: Curve[]): void {
  download(`${name}.csv`, new Blob([toCsv(curves)], { type: "text/csv" }));
}

export function downloadPng(name: string, title: string, curves: Curve[]): void {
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
  context.translate(0, header);
  new Plot(curves, title).draw(context, width, height);
  canvas.toBlob((blob) => {
    if (blob) download(`${name}.png`, blob);
  });
}
