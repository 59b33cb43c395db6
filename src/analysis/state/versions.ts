import { isVersion } from "../../explore/outcome/roles.js";
import type { Entity } from "../../model/entity.js";
import { wordsOf } from "../../read/names.js";

/** These grow with each change as a version does, but nobody counts them up to detect a conflict. */
const POSITION = /\b(seq|sequence|updated at)( (no|num|number))?$/;

/** Whether the column tells which of two writes to a row is the newer. */
export function ordersWrites({ monotonic }: Entity, column: string): boolean {
  return monotonic.includes(column) || isVersion(column) || POSITION.test(wordsOf(column).join(" "));
}
