import type { Clause } from "../language/clause.js";
import type { Qualified } from "../language/qualifiers.js";
import type { Role } from "../outline.js";
import type { Reading } from "../steps/reading.js";

/** A clause, with where it goes: the participant of a diagram, or a place that its words name. */
export interface Said extends Clause, Omit<Qualified, "plain"> {
  readonly place?: Role;
  readonly party: string;
  readonly hint: string;
}

/** False when the clause was not understood. */
export type Act = (reading: Reading, said: Said) => boolean;

export function pass(reading: Reading): true {
  reading.emit({ kind: "pass" });
  return true;
}

/** Says that a clause was understood, once its argument has emitted the steps. */
export function done(_: unknown): true {
  return true;
}
