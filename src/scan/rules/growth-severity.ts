/** How much a collection that has no bound matters. */
import { basename } from "node:path";
import type { Severity } from "../../model/design.js";
import type { Growth, Level, MemoryPiece } from "../map/memory.js";
import { CACHES, hasExpiry, isStamped, MEMORIES, PER_CALLER } from "../map/signs.js";
import { Vocabulary } from "../words.js";

/** Of these a program has a few, which expire again and again. */
const RENEWED = new Vocabulary("token oauth jwks discovery config credential secret");

const DISCOVERS = new Vocabulary("watcher monitor poller scraper");

const NUMBERS = /^(u?int\d*|float\d*|number|Duration|time\.Duration)$/;

function isRenewed({ name, variable }: MemoryPiece): boolean {
  return RENEWED.isIn(name) || RENEWED.isIn(basename(variable.unit.file));
}

/** Whoever wrote a sweep or an expiry expected ever new keys. */
function isMeantToGo(piece: MemoryPiece, { removals }: Level): boolean {
  if (removals.some(({ weakness, isSweep }) => weakness === "uncalled" && isSweep)) return true;
  if (isRenewed(piece)) return false;
  return removals.some(({ weakness }) => weakness === "on-read") || hasExpiry(piece.accesses);
}

/** It keeps something for each thing that it has met, and so fills by itself, where a registry is filled on purpose. */
function remembers(piece: MemoryPiece, growth: Growth): boolean {
  const { name } = piece.variable;
  if (MEMORIES.isIn(name)) return true;
  // A number with no telling name is mostly a setting, such as a size or an interval.
  if (isRenewed(piece) || NUMBERS.test(piece.type.args[0]?.name ?? "")) return false;
  return CACHES.isIn(name) || PER_CALLER.isIn(name) || isStamped(growth.value, growth.site);
}

export function severityOf(piece: MemoryPiece, level: Level, growth: Growth): Severity {
  const { variable, life } = piece;
  const { origin } = growth;
  const key = level === piece ? growth.key : growth.innerKey;
  // Without a key or a caller, nothing shows that a closure or an item of a list outlives one piece of work.
  if (!key && life.isAssumed && (variable.role === "local" || life.keptIn)) return "low";
  const isSent = !!origin.isFromRequest && !origin.isAnswer;
  if (origin.range === "endless") return isSent && (!key || origin.isPassing) ? "high" : "med";
  return key ? severityByKey(piece, level, growth, isSent) : "low";
}

/** For a key that is not known to come and go. */
function severityByKey(piece: MemoryPiece, level: Level, growth: Growth, isSent: boolean): Severity {
  const { isLight, variable } = piece;
  const { origin } = growth;
  // A request names what an operator has set up, and a limit is kept before that is looked up.
  if ((isSent && (origin.range !== "installed" || PER_CALLER.isIn(piece.name))) || isMeantToGo(piece, level))
    return "med";
  // What a watcher finds comes and goes without a word to it.
  if (DISCOVERS.ends(variable.owner?.name ?? "") && !isLight) return "med";
  if (origin.range === "installed") return MEMORIES.isIn(variable.name) ? "med" : "low";
  // A few bytes for each row of a table are a leak, but a slow one.
  if (origin.range === "many") return isLight ? "low" : "med";
  return origin.isFromRequest || remembers(piece, growth) ? "med" : "low";
}
