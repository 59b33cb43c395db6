/** How much a collection that has no bound matters. */
import type { Severity } from "../../model/design.js";
import { checksExpiry, testsExpiry, testsOf } from "../map/conditions.js";
import { PER_CALLER } from "../map/growth-origins.js";
import { isPlainlyEndless } from "../map/key-ranges.js";
import type { Growth, Level, MemoryPiece } from "../map/memory.js";
import { NONE } from "../nodes.js";
import { Vocabulary } from "../words.js";

/** What remembers that something has happened, which happens to ever new things. */
const MEMORIES = new Vocabulary("cooldown seen processed dedup dedupe handled");
/** What an operator sets up: it comes by the hundred, and stays. */
const FIXTURES = new Vocabulary(
  "workspace guild tenant org organization team group node device server instance upstream project site",
);
const PASSERS = new Vocabulary("user session chat message request");
/** Of these a program has a few, which expire again and again. */
const RENEWED = new Vocabulary("token oauth jwks dns config credential secret");

/** Whoever wrote a sweep or an expiry expected ever new keys. */
function isMeantToGo({ variable, accesses }: MemoryPiece, { removals }: Level, { site, key, origin }: Growth): boolean {
  if (removals.some(({ weakness, isSweep }) => weakness === "uncalled" && isSweep)) return true;
  if (!key || RENEWED.isIn(`${variable.name} ${variable.owner?.name ?? ""} ${variable.unit.file.split("/").at(-1)}`))
    return false;
  return (
    (origin.range === "unknown" && MEMORIES.isIn(variable.name)) ||
    removals.some(({ weakness }) => weakness === "on-read") ||
    testsOf(site).some(testsExpiry) ||
    accesses.some((each) => each.does === "read" && each.key && checksExpiry(each.site.routine.func?.body ?? NONE))
  );
}

export function severityOf(piece: MemoryPiece, level: Level, growth: Growth): Severity {
  const { isLight, variable, life } = piece;
  const { origin, key } = growth;
  // Without a key or a caller, nothing shows that a closure outlives one piece of work.
  if (!key && life.isAssumed && variable.role === "local") return "low";
  const isSent = !!origin.isFromRequest && !origin.isAnswer;
  if (origin.range === "endless" && isSent) return !key || isPlainlyEndless(origin) ? "high" : "med";
  if (isMeantToGo(piece, level, growth)) return "med";
  const name = origin.name ?? "";
  if (!isSent && FIXTURES.isIn(name) && !PASSERS.isIn(name) && !PER_CALLER.isIn(variable.name)) return "low";
  if (origin.range === "endless") return "med";
  // A few bytes for each row of a table are a leak, but a slow one.
  if (origin.range === "many") return isLight ? "low" : "med";
  return key && origin.isFromRequest ? "med" : "low";
}
