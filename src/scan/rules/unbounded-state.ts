import { unique } from "../../model/collections.js";
import { conjoined } from "../../model/wording.js";
import type { CodeNode } from "../code.js";
import { titleOf } from "../facts/program.js";
import type { StateMap } from "../map/index.js";
import type { Growth, Level, MemoryPiece } from "../map/memory.js";
import { partsOf, spelled } from "../nodes.js";
import { severityOf } from "./growth-severity.js";
import { about, doubtsAbout, entranceOf, referenceTo, weaknessOf, weakRemovalsOf } from "./memory-wording.js";
import { type CodeFlaw, type CodeRule, shownAt } from "./rule.js";
import { leaksOf } from "./sibling-leaks.js";

/** A key that is put together is told by the parts that vary. */
function shown(key: CodeNode | undefined): string {
  if (key?.kind !== "operation" && key?.kind !== "make") return spelled(key);
  const parts = partsOf(key).flatMap((part) => (part.kind === "literal" ? [] : shown(part) || []));
  return key.kind === "operation" && key.operator === "either"
    ? (parts[0] ?? "key")
    : conjoined(unique(parts)) || "key";
}

function doubtsOf(piece: MemoryPiece, level: Level, growth: Growth, key: string): string[] {
  const { range, name, source, isPassing, isUnsure } = growth.origin;
  const byName =
    range === "unknown"
      ? `nothing is taken to hold ${key} to a few values`
      : `${name || key} is taken by its name to have ever new values`;
  const isSent = source === "request" && !isUnsure;
  const isRepeated = `${titleOf(growth.site.routine)} is taken to run again and again`;
  const unseen = level.removals.find(({ weakness }) => weakness === "uncalled" || weakness === "on-demand");
  return [
    ...doubtsAbout(piece, growth),
    ...(isSent && (isPassing || !key) ? [] : [key && source !== "fresh" && source !== "clock" ? byName : isRepeated]),
    ...(key && source === "unknown" ? [`where ${key} comes from is not known`] : []),
    ...(key && isUnsure ? [`${key} was followed through a call that was matched by name`] : []),
    ...(unseen ? [`code that was not read may call ${titleOf(unseen.access.site.routine)}`] : []),
  ];
}

function flawOf(piece: MemoryPiece, level: Level, map: StateMap): CodeFlaw[] {
  const [growth] = level.growths;
  if (level.bound !== "none" || !growth) return [];
  const isInner = level !== piece;
  const key = piece.shape === "emitter" ? "" : shown((isInner ? growth.innerKey : growth.key)?.node);
  const [what, grower] = [isInner ? `Each entry of ${piece.name}` : piece.name, titleOf(growth.site.routine)];
  const gains = key ? `gains a key for each ${key}` : `gains an item each time that ${grower} runs`;
  const weakness = level.removals.map(weaknessOf).find(Boolean);
  const handler = key ? undefined : map.phases.handlerOf(growth.site.routine);
  const entry =
    handler?.func && handler !== growth.site.routine
      ? [shownAt({ routine: handler, line: handler.func.line }, "a request leads there")]
      : [];
  const reference = referenceTo(piece, growth.site) + (isInner ? `[${spelled(growth.key?.node) || "key"}]` : "");
  const { phrases } = piece.variable.unit.language;
  return [
    {
      ...about(piece, shownAt(growth.site, gains), ...entry, ...entranceOf(growth), ...weakRemovalsOf(level.removals)),
      severity: severityOf(piece, level, growth),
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

/** An emitter's keys are its events, so it grows only by listeners that are made anew. */
function isFewListeners({ shape, growths }: MemoryPiece): boolean {
  return shape === "emitter" && growths[0]?.origin.source !== "fresh";
}

export const unboundedState: CodeRule = {
  id: "unbounded-state",
  check: "retained-state",
  find(map) {
    // A leak beside a sibling that is evicted says more, and has the simpler fix.
    const explained = new Set(leaksOf(map).map(({ forgotten }) => forgotten));
    return map.memory
      .filter((piece) => piece.shape !== "counter" && !isFewListeners(piece) && !explained.has(piece))
      .flatMap((piece) =>
        [piece, piece.entries].flatMap((level) => (level ? flawOf(piece, level, map) : [])).slice(0, 1),
      );
  },
};
