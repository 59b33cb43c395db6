/** How much a collection that has no bound matters. */

import type { Severity } from "../../model/design.js";
import { isFromOutside } from "../map/keys/ranges.js";
import { isMadeForOne, isShownToLast } from "../map/lifetime-hints.js";
import type { Growth, Level, MemoryPiece } from "../map/memory.js";
import { CACHES, hasExpiry, isStamped, MEMORIES } from "../map/signs.js";
import { durableTwinOf } from "../map/stand-ins.js";
import { contains, lastName } from "../nodes.js";
import { Vocabulary } from "../words.js";

const LIMITS = new Vocabulary("limiter attempt throttle");

const DISCOVERS = new Vocabulary("watcher monitor poller scraper");
/** Their values are not the program's to choose. */
const OPEN_KEYS = new Vocabulary("path dir cwd date day hostname");
const RECORDS = new Vocabulary("record track observe");
/** What is kept so that a thing is logged only once has a key for each mistake in a set-up. */
const WARNINGS = new Vocabulary("warned warning");

const NUMBERS = /^(u?int\d*|float\d*|number|Duration|time\.Duration)$/;

/** Whoever wrote a sweep or an expiry expected ever new keys. */
function isMeantToGo(piece: MemoryPiece, { removals }: Level): boolean {
  if (removals.some(({ weakness, isSweep }) => weakness === "uncalled" && isSweep)) return true;

  return removals.some(({ weakness }) => weakness === "on-read") || hasExpiry(piece.accesses);
}

/** It keeps something for each thing that it has met. That it is a cache or a table of locks says nothing of its keys. */
function remembers(piece: MemoryPiece, { key, value, site }: Growth): boolean {
  const { name } = piece.variable;
  if (MEMORIES.isIn(name)) return true;
  // A number with no telling name is mostly a setting, such as a size or an interval.
  if (NUMBERS.test(piece.type.args[0]?.name ?? "")) return false;
  const isOpen = !!key && contains(key.node, (part) => OPEN_KEYS.ends(lastName(part)));
  return isOpen ? CACHES.isIn(name) || RECORDS.starts(site.routine.name) : isStamped(value, site);
}

/** Nothing that was read keeps its owner, and the owner's looks speak against a long life, or not for one. */
function mayBeBrief({ life, variable: { owner } }: MemoryPiece, { removals }: Level, { origin }: Growth): boolean {
  if (!life.isAssumed || !owner?.declared) return false;
  if (isMadeForOne(owner) || (life.isMadeInWork && origin.source !== "request")) return true;
  const isKeyOpen = !!origin.isPassing || origin.source === "request" || origin.source === "message";
  return !isKeyOpen && !isShownToLast(owner) && removals.length === 0;
}

export function severityOf(piece: MemoryPiece, level: Level, growth: Growth): Severity {
  const { variable, life } = piece;
  const { origin } = growth;
  const key = level === piece ? growth.key : growth.innerKey;
  // Without a key or a caller, nothing shows that a closure or an item of a list outlives one piece of work.
  if (!key && life.isAssumed && (variable.role === "local" || life.keptIn)) return "low";
  if (
    mayBeBrief(piece, level, growth) ||
    (durableTwinOf(piece.accesses) && !isMeantToGo(piece, level)) ||
    (WARNINGS.isIn(variable.name) && !origin.isPassingId && origin.source !== "request")
  )
    return "low";
  const isSent = origin.source === "request" && !origin.isUnsure;
  if (origin.range === "endless") return isSent && (!key || origin.isPassing) ? "high" : "med";
  return key ? severityByKey(piece, level, growth, isSent) : "low";
}

/** For a key that is not known to come and go. */
function severityByKey(piece: MemoryPiece, level: Level, growth: Growth, isSent: boolean): Severity {
  const { origin } = growth;
  // What a watcher finds comes and goes without a word to it.
  if (DISCOVERS.ends(piece.variable.owner?.name ?? "") && !piece.isLight && origin.source !== "unknown") return "med";
  // A request names what an operator has set up, and a limit is kept before that is looked up.
  if (origin.range === "installed") return isSent && LIMITS.isIn(piece.name) ? "med" : "low";
  if (!isFromOutside(origin)) return "low";
  if (isMeantToGo(piece, level)) return "med";
  // A few bytes for each row of a table are a leak, but a slow one.
  if (origin.range === "many") return piece.isLight ? "low" : "med";
  return isSent || remembers(piece, growth) ? "med" : "low";
}
