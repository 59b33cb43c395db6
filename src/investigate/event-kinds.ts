import { named } from "../model/design.js";
import type { LoggedEvent } from "../model/evidence/events.js";
import type { EvidenceSource } from "../model/evidence/observations.js";

/** Only a `write` changes the entity itself. */
export type EventKind = "write" | "fill" | "invalidation" | "read";

const CACHE = /^(?:cached?|redis|memcached?|cdn)$/;
const FILL = /^(?:re)?(?:fill(?:ed)?|populated?)$/;
const INVALIDATE = /^(?:invalidat(?:e|ed|ion)|evict(?:ed|ion)?)$/;
const READ = /^(?:read|get|select|fetch|lookup)$/;
/** Words that leave "fill" or "read" as it is, where "fill_order" or "mark_read" is a write. */
const NEUTRAL = /^(?:from|on|after|replica|primary|db|database|key|entry|row|hit|miss|stale|through)$/;
const CACHE_VERBS: readonly (readonly [RegExp, EventKind])[] = [
  [INVALIDATE, "invalidation"],
  [/^(?:del|deleted?|removed?|purged?|clear(?:ed)?|expired?|unlink|bust|flush|drop)$/, "invalidation"],
  [FILL, "fill"],
  [/^(?:set|setex|hset|put|write|stored?|(?:re)?load(?:ed)?|refresh(?:ed)?|warm(?:ed)?|updated?)$/, "fill"],
];

function kindOfOperation(operation: string, byCache: boolean): EventKind {
  const words = operation
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[^\p{L}\p{N}]+/u)
    .filter((word) => word && !NEUTRAL.test(word));
  if (byCache || words.some((word) => CACHE.test(word))) {
    const kind = CACHE_VERBS.find(([verb]) => words.some((word) => verb.test(word)))?.[1];
    if (kind) return kind;
  }
  const [verb = "", ...rest] = words.filter((word) => !CACHE.test(word));
  if (rest.length) return "write";
  if (FILL.test(verb)) return "fill";
  if (INVALIDATE.test(verb)) return "invalidation";
  // Of `cache_hit` and `cache_miss`, only the cache's name is left.
  return READ.test(verb) || (!verb && words.length > 0) ? "read" : "write";
}

/** Tells an event's kind from its `operation`. A log repeats a few names, so each is worked out once. */
export function eventKinds(sources: readonly EvidenceSource[]): (event: LoggedEvent) => EventKind {
  const [ofCaches, ofOthers] = [new Map<string, EventKind>(), new Map<string, EventKind>()];
  return ({ operation, worker }) => {
    if (operation === undefined) return "write";
    const byCache = worker !== undefined && named(sources, worker)?.role === "cache";
    const known = byCache ? ofCaches : ofOthers;
    const kind = known.get(operation) ?? kindOfOperation(operation, byCache);
    known.set(operation, kind);
    return kind;
  };
}
