// The plan that the compiler writes, as docs/plan.md describes it. Only the engine looks inside.

export type ScalarType = "boolean" | "integer" | "unsigned_integer" | "real";

export interface Plan {
  readonly format: number;
}
