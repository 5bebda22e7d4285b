// Colours as a reader types them, for a setting that holds red, green, blue and perhaps opacity.

/** Four shares from 0 to 1, or nothing if the text is no colour of CSS. */
export function readColour(text: string): number[] | undefined {
  const context = document.createElement("canvas").getContext("2d");
  if (!context || !CSS.supports("color", text)) return undefined;
  // A canvas gives a colour back as a code, or as rgba(), and keeps its last if it cannot take one.
  context.fillStyle = context.createLinearGradient(0, 0, 1, 1);
  context.fillStyle = text;
  const written: unknown = context.fillStyle;
  if (typeof written !== "string" || !/^(#|rgba)/.test(written)) return undefined;
  const parts = written.startsWith("#")
    ? written.match(/\w\w/g)?.map((pair) => parseInt(pair, 16))
    : written.match(/[\d.]+/g)?.map(Number);
  const [red = 0, green = 0, blue = 0, opacity = 1] = parts ?? [];
  return [red / 255, green / 255, blue / 255, opacity];
}

/** As a code, such as #d55e00. */
export function writeColour(shares: number[]): string {
  const bytes = shares.map((share) => Math.round(255 * Math.min(Math.max(share, 0), 1)));
  return `#${bytes.map((byte) => byte.toString(16).padStart(2, "0")).join("")}`;
}
