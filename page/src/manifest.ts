// What src/web writes into a page. Values are in SI unless they are called held.

import type { Plan } from "./gpu/engine";

export type Triple = [number, number, number];

/** A number x in this unit is x * factor + offset in SI. `dimension` lists the powers of the seven bases. */
export interface Unit {
  name: string;
  factor: number;
  offset: number;
  dimension: number[];
  /** The powers of Hz, and of rad, deg, rev and rpm, which a dimension does not tell apart. */
  cycles: number;
  angles: number;
  /** It is the unit of a setting that may be a change of temperature. */
  mayBeChange: boolean;
}

export interface UnitTable {
  units: (Unit & { prefixed: boolean })[];
  prefixes: Record<string, number>;
}

export interface Format {
  kind: "boolean" | "integer" | "unsigned_integer" | "real" | "enumeration" | "text";
  shape: number[];
  unit: Unit;
  /** The SI value is the held value times this. */
  scale: number;
  choices: string[];
}

export interface Constant {
  type: "constant";
  format: Format;
  values: number[];
}

export interface Quantity {
  type: "quantity";
  name: string;
  format: Format;
  variables: number[];
}

export interface Column {
  type: "column";
  name: string;
  format: Format;
  columns: number[];
  extent: Triple;
  /** 0 for a table, else the lattice's number of axes. */
  rank: number;
  /** The variable that holds the number of live rows, or -1. */
  count: number;
  /** Its extent is only a reserve, of which few rows may ever be used. */
  grows?: boolean;
  spacing: Triple;
  spacingUnit: Unit;
}

export type Property = Constant | Quantity | Column;

/** Sample k, taken after k * every steps, is in row k % capacity. */
export interface Ring {
  capacity: number;
  every: number;
  fields: Partial<Record<string, Column>>;
}

export interface WidgetDescription {
  kind: string;
  properties: Partial<Record<string, Property>>;
  ring?: Ring;
}

export interface Setting extends Quantity {
  /** Its name in the URL. */
  key: string;
  values: number[];
  structural: boolean;
}

export interface Fault {
  place: string;
  /** Has a {} for each value. */
  message: string;
  values: Format[];
  refusal: boolean;
}

/** Red in the lowest byte, then green, blue and opacity, as images and shaders take it. */
export type Colour = number;

export interface ColourMap {
  colours: Colour[];
  /** Whether it runs from cold to warm, so that its pale middle stands for zero. */
  diverges: boolean;
}

/** What src/style chooses for files and pages alike. The page has no colours of its own for a program's things. */
export interface Style {
  /** The colour that each of the program's texts names, or grey. */
  texts: Colour[];
  /** In turn, for choices and for layers that are given no colour, apart from bodies and lines. */
  distinct: Colour[];
  bodies: Colour[];
  line: Colour;
  /** Those that the program names, and the default under the empty name. */
  maps: Partial<Record<string, ColourMap>>;
  /** Of a volume that is given none, as a share of its longest side. */
  visibility: number;
  coilTurns: number;
  /** The share of a spectrum's peak below which its tail is left out of view. */
  visibleAmplitude: number;
}

export interface Program {
  name: string;
  file: string;
  source: string;
  precision: "single" | "double";
  takesSteps: boolean;
  callsStop: boolean;
  /** Steps a second: a `rate`, or real time for a `step`, or `otherwise` if neither gives one that can be used. */
  playback: { rate?: Property; step?: Quantity; otherwise: number };
  settings: Setting[];
  /** Absent if the program never reads the pointer. It has `paused` only if the program has `while_paused`. */
  pointer?: Partial<Record<"down" | "position" | "row" | "paused", Setting>>;
  widgets: WidgetDescription[];
  texts: string[];
  faults: Fault[];
  /** Data URLs, by the name that a scene gives. */
  pictures: Partial<Record<string, string>>;
  /** The pages, beside this one, of the programs that its prose links to. */
  links: Partial<Record<string, string>>;
  style: Style;
  units: UnitTable;
}

export interface Recording {
  format: number;
  /** Frames, deflated, in base 64. */
  data: string;
  /** Steps from one frame to the next, and steps a second. */
  stride: number;
  rate: number;
  coarse: boolean;
}

export interface Check {
  label: string;
  /** Null if not finite. */
  measured: number | null;
  expected: number | null;
  tolerance: number | null;
  unit: Unit;
  pass: boolean;
}

export interface Proof {
  name: string;
  page: string;
  trials: { set: string; failure: string; pass: boolean; checks: Check[]; steps: number; repeatable: boolean }[];
}

export interface Manifest {
  title: string;
  curveColours: Record<"light" | "dark", Colour[]>;
  program?: Program;
  plan?: Plan;
  /** Why there is no plan. */
  native?: string;
  /** The program as WebAssembly, compressed, in base 64. */
  wasm?: string;
  /** The same of rigid bodies, if the program has any. */
  rigid?: string;
  recording?: Recording;
  /** Present when `lusine view` serves the page. It changes when a source file does. */
  revision?: string;
  /** Why the program, or the sizes that the URL asks for, were refused. */
  diagnostics?: string;
  /** The compiler's, in a page that is served. */
  warnings?: string[];
  proof?: Proof;
  /** For each of its trials that is repeatable, a `program` and its `wasm`: JSON, compressed, in base 64. */
  repeats?: (string | null)[];
  /** At which to begin, if not 1. */
  speed?: number;
  index?: Proof[];
}
