import type { Severity } from "../../model/design.js";
import { titleOf } from "../facts/program.js";
import { checksExpiry, testsExpiry, testsOf } from "../map/conditions.js";
import type { StateMap } from "../map/index.js";
import { type Origin, originOfName } from "../map/keys.js";
import type { Growth, Level, Piece } from "../map/memory.js";
import { isAnyKey } from "../map/origins.js";
import { REQUEST } from "../map/phases.js";
import { NONE, spelled } from "../nodes.js";
import { Vocabulary } from "../words.js";
import { leaksOf } from "./leaks.js";
import { about, doubtsAbout, referenceTo, weaknessOf, weakRemovalsOf } from "./pieces.js";
import { type CodeRule, type Flaw, shownAt } from "./rule.js";

/** What remembers that something has happened, which happens to ever new things. */
const MEMORIES = new Vocabulary("cooldown seen processed dedup dedupe handled");

/** What comes by the hundred, and stays. */
const TENANTS = new Vocabulary("workspace guild tenant org organization team");

/** Any part of a request can have ever new values, but one with no telling name may be checked against a few. */
function isNamedEndless({ name = "" }: Origin): boolean {
  return !/^_?req(uest)?$/.test(name) && originOfName(name).range === "endless";
}

function severityOf(
  { isLight, variable, life, accesses }: Piece,
  { removals }: Level,
  { origin, site, key }: Growth,
  { phases }: StateMap,
): Severity {
  // Without a key or a caller, nothing shows that a closure outlives one piece of work.
  if (!key && life.isAssumed && variable.role === "local") return "low";
  if (!origin.isFromRequest && TENANTS.isIn(origin.name ?? "") && !/user|session/i.test(origin.name ?? ""))
    return "low";
  if (origin.range === "endless")
    return origin.isFromRequest && !origin.isAnswer && (!key || isNamedEndless(origin)) ? "high" : "med";
  // Whoever wrote a sweep or an expiry expected ever new keys.
  const isMeantToGo =
    removals.some(({ weakness, isSweep }) => weakness === "on-read" || (weakness === "uncalled" && isSweep)) ||
    testsOf(site).some(testsExpiry) ||
    (!!key &&
      accesses.some(
        (each) => each.does === "read" && each.key && checksExpiry(each.site.routine.func?.body ?? NONE),
      )) ||
    (origin.range === "unknown" && !!key && MEMORIES.isIn(variable.name));
  // A key that has a name of its own, such as `hostname`, may still be one of a few that expire again and again.
  const isForAnything = origin.range === "many" || MEMORIES.isIn(variable.name) || isAnyKey(key?.node);
  if (isMeantToGo && isForAnything) return "med";
  // A few bytes for each row of a table are a leak, but a slow one.
  if (origin.range === "many") return isLight ? "low" : "med";
  return key && phases.at(site) & REQUEST && origin.isFromRequest ? "med" : "low";
}

function doubtsOf(piece: Piece, level: Level, growth: Growth, key: string): string[] {
  const { range, name, isFromRequest } = growth.origin;
  const byName =
    range === "unknown"
      ? `where ${key} comes from is not known`
      : `${name?.trim() ?? key} is taken by its name to have ever new values`;
  const unseen = level.removals.find(({ weakness }) => weakness === "uncalled" || weakness === "on-demand");
  return [
    ...doubtsAbout(piece, growth),
    ...(isFromRequest ? [] : [key ? byName : `${titleOf(growth.site.routine)} is taken to run again and again`]),
    ...(isFromRequest && key && !isNamedEndless(growth.origin)
      ? [`nothing is taken to hold ${key} to a few values`]
      : []),
    ...(unseen ? [`code that was not read may call ${titleOf(unseen.access.site.routine)}`] : []),
  ];
}

function flawOf(piece: Piece, level: Level, map: StateMap): Flaw[] {
  const [growth] = level.growths;
  if (level.bound !== "none" || !growth) return [];
  const isInner = level !== piece;
  const key = spelled((isInner ? growth.innerKey : growth.key)?.node);
  const [what, grower] = [isInner ? `Each entry of ${piece.name}` : piece.name, titleOf(growth.site.routine)];
  const gains = key ? `gains a key for each ${key}` : `gains an item each time that ${grower} runs`;
  const weakness = level.removals.map(weaknessOf).find(Boolean);
  const handler = map.phases.handlerOf(growth.site.routine);
  const entry =
    handler?.func && handler !== growth.site.routine
      ? [shownAt({ routine: handler, line: handler.func.line }, "a request leads there")]
      : [];
  const reference = referenceTo(piece, growth.site) + (isInner ? `[${spelled(growth.key?.node) || "key"}]` : "");
  const { phrases } = piece.variable.unit.language;
  return [
    {
      ...about(piece, shownAt(growth.site, gains), ...entry, ...weakRemovalsOf(level.removals)),
      severity: severityOf(piece, level, growth, map),
      doubts: doubtsOf(piece, level, growth, key),
      message: `${what} ${gains}, and ${weakness ? `nothing bounds it: ${weakness}` : "nothing removes any"}.`,
      fix: {
        title: `Cap ${piece.name}, or remove each entry when what it belongs to ends`,
        code: key
          ? phrases.capMap(reference, (isInner ? piece.type.args.at(-1)?.name : undefined) ?? piece.type.name)
          : phrases.capList(reference),
        tradeOff: "An entry that is still wanted can be dropped, so its readers must cope with a miss.",
      },
      test: `Call ${grower} ${key ? `with more values of ${key}` : "more often"} than the bound allows, and assert that the size of ${piece.name} stays at the bound.`,
    },
  ];
}

export const unboundedState: CodeRule = {
  id: "unbounded-state",
  check: "retained-state",
  find(map) {
    // A leak beside a sibling that is evicted says more, and has the simpler fix.
    const explained = new Set(leaksOf(map).map(({ forgotten }) => forgotten));
    return map.memory
      .filter((piece) => piece.shape !== "counter" && piece.shape !== "emitter" && !explained.has(piece))
      .flatMap((piece) =>
        [piece, piece.entries].flatMap((level) => (level ? flawOf(piece, level, map) : [])).slice(0, 1),
      );
  },
};
