import { fieldVariable } from "./lists.js";
import type { Step, StepOf } from "./steps.js";

/** A `retry` is explored for at most this many further tries. */
export const MOST_RETRIES = 3;

/** A run that needs more laps of one `while` is given up, and not judged. */
export const MOST_WHILE_LAPS = 5;

/** Whether its block runs once for each of several things. */
export function isLoop({ kind }: Step): boolean {
  return kind === "forRows" || kind === "forEntries" || kind === "forItems" || kind === "forBatch" || kind === "while";
}

/** The variables that each pass over a list binds: the item, and then its fields. */
export function itemVariables({ name, fields }: StepOf<"forItems">): string[] {
  return [name, ...fields.map((field) => fieldVariable(name, field))];
}
