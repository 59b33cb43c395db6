import type { Entity } from "../../model/entity.js";
import { wordsOf } from "../../read/names.js";
import { soundsLikeVersion } from "../roles/names.js";

/** These grow with each change as a version does, but nobody counts them up to detect a conflict. */
const POSITION = /\b(seq|sequence|updated at)( (no|num|number))?$/;

/** Whether the column tells which of two writes to a row is the newer. */
export function ordersWrites({ monotonic, roles }: Entity, column: string): boolean {
  if (roles?.some((each) => each.column === column && each.roles.includes("version"))) return true;
  return monotonic.includes(column) || soundsLikeVersion(column) || POSITION.test(wordsOf(column).join(" "));
}
