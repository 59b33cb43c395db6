/** Finds the entries that a removal from a sibling leaves behind. */
import { groupBy, memoised } from "../../model/collections.js";
import type { CodeNode } from "../code.js";
import { type CodeRoutine, type CodeSite, type Enclosure, framesOf, type VariableAccess } from "../facts/program.js";
import { exclude, isSame, isUnderAbsence, testsEmptiness, testsOf } from "../map/conditions.js";
import type { StateMap } from "../map/index.js";
import { isWider, widest } from "../map/keys/ranges.js";
import { isLasting } from "../map/life.js";
import type { MemoryPiece } from "../map/memory.js";
import { runsAtBirth } from "../map/phases.js";
import { calleesOf } from "../map/reach.js";
import type { Removal } from "../map/removal.js";
import { atCallers, type ChangePair, type PieceChange, pairsOf, touchesOf } from "../map/siblings.js";
import { isOnFailure } from "../map/swallowed-failures.js";
import { contains, lastName } from "../nodes.js";
import { Vocabulary } from "../words.js";
import { mayGoLater } from "./later-removals.js";

export interface SiblingLeak {
  readonly forgotten: MemoryPiece;
  readonly evicted: MemoryPiece;
  readonly eviction: Removal;
  readonly filled?: ChangePair;
  readonly emptied?: ChangePair;
  /** What else removes from the forgotten one does not need the sibling's entry, and so can still come afterwards. */
  readonly mayGoLater?: boolean;
  /** Where the sibling's entry is overwritten, for a collection that is keyed by the entry itself. */
  readonly overwrite?: VariableAccess;
}

const EVICTS = new Vocabulary(
  "remove delete evict expire expired cleanup clean prune purge sweep gc unregister unsubscribe disconnect close drop destroy reap",
);
const ENDS = new Vocabulary(
  "remove removed delete deleted disconnect disconnected close closed destroy destroyed unregister evict forget teardown",
);
const LEAST_IN_TEARDOWN = 2;

function takingsOf({ accesses }: MemoryPiece): VariableAccess[] {
  return accesses.filter(
    ({ does, depth }) => does === "drop" || does === "trim" || ((does === "reset" || does === "replace") && !depth),
  );
}

/** A removal in a loop that the site is not in is about other entries, unless that loop sweeps. */
function isOnPath(taking: VariableAccess, site: CodeSite): boolean {
  const frames = framesOf(site);
  const isElsewhere = (frame: Enclosure): boolean => frame.kind === "loop" && !frames.includes(frame);
  const { key } = taking;
  const named = key?.unit.symbols.get(key.node);
  const isSwept = key?.node.kind !== "name" || (named?.kind === "variable" && !!named.iterates);
  return !exclude(taking.site, site) && (isSwept || !framesOf(taking.site).some(isElsewhere));
}

/** Whether the run that passes a site also takes something out of a piece: there, in what it calls, or in each caller. */
function alsoRemoves(
  site: CodeSite,
  takings: readonly VariableAccess[],
  levels = 2,
  below: readonly CodeRoutine[] = [],
): boolean {
  const here = takings.filter((taking) => taking.site.routine === site.routine && isOnPath(taking, site));
  // "Drop the entry when it is empty" does nothing on a path that took nothing out of the entry.
  const isIdle = (taking: VariableAccess): boolean =>
    !taking.depth &&
    testsOf(taking.site, false).slice(0, 1).some(testsEmptiness) &&
    takings.some(({ depth, site: other }) => depth && other.routine === site.routine);
  if (here.some((taking) => !isIdle(taking))) return true;
  const removers = new Set<CodeRoutine>(takings.map((taking) => taking.site.routine));
  // The functions on the way up were judged by the path that they took.
  const way = [...below, site.routine];
  for (const routine of way) removers.delete(routine);
  const called = site.routine.calls.filter((edge) => !exclude(edge.site, site));
  if (called.some(({ callee }) => [...calleesOf(callee, 2)].some((routine) => removers.has(routine)))) return true;
  const callers = site.routine.callers.filter(({ how, site: from }) => how === "call" && from.routine !== site.routine);
  return levels > 0 && callers.length > 0 && callers.some((edge) => alsoRemoves(edge.site, takings, levels - 1, way));
}

/** By the function's name, or by the event that its branch is for, as in `type === "session.deleted"`. */
function endsLife(site: CodeSite): boolean {
  const isEnd = (node: CodeNode): boolean => node.kind === "literal" && node.type === "text" && ENDS.isIn(node.value);
  return ENDS.isIn(site.routine.name) || testsOf(site, false).some((test) => contains(test, isEnd));
}

/** It ends an entry's life, and does not just take it out for a while. */
function isEviction({ access, bound, isSweep }: Removal, piece: MemoryPiece): boolean {
  if (!bound || access.guess === "among" || (access.does !== "drop" && access.does !== "trim")) return false;
  if (isUnderAbsence(access.site)) return false;
  const putsBack = piece.growths.some(
    ({ site, key }) =>
      site.routine === access.site.routine && site.line > access.site.line && isSame(key?.node, access.key?.node),
  );
  return !putsBack && (isSweep || bound === "cap" || bound === "expiry" || EVICTS.isIn(access.site.routine.name));
}

/** It depends on others to be emptied: it has no cap, expiry or sweep of its own. */
function canLeak(piece: MemoryPiece): boolean {
  if (
    !isLasting(piece.life) ||
    piece.life.endsAt ||
    !["map", "set", "list"].includes(piece.shape) ||
    !piece.growths.length
  )
    return false;
  // An expiry that goes by another collection's entries misses those that were dropped from that.
  const isOwn = ({ bound, access, isSweep }: Removal): boolean =>
    bound === "cap" ||
    (bound === "expiry" && (isSweep || !framesOf(access.site).some(({ kind }) => kind === "loop"))) ||
    (bound === "rebuilt" && access.does !== "trim");
  const isUndone = (growth: VariableAccess): boolean =>
    piece.removals.some(
      ({ access: { site }, bound }) =>
        site.routine === growth.site.routine &&
        (framesOf(site).some((frame) => frame.kind === "attempt" && frame.part === "always") ||
          (!!bound && site.line > growth.site.line && !exclude(site, growth.site) && !isOnFailure(site))),
    );
  if (piece.removals.some(isOwn) || piece.growths.every(isUndone)) return false;
  return piece.bound !== "cap" && widest(piece.growths.map(({ origin }) => origin)).range !== "fixed";
}

/** The object, function or file that declares it. */
function homeOf({ variable }: MemoryPiece): object {
  return variable.owner ?? (variable.role === "local" ? variable.routine : undefined) ?? variable.unit;
}

/** It picks the entries of what is gone, where a flush takes them all. */
function dropsVanished({ isSweep, bound, access }: Removal): boolean {
  const frames = framesOf(access.site);
  return isSweep && bound === "owner" && frames.findIndex(({ kind }) => kind === "loop") > 0;
}

function goesOnlyWith(piece: MemoryPiece, sibling: MemoryPiece): boolean {
  const removers = new Set(takingsOf(sibling).map(({ site }) => site.routine));
  return takingsOf(piece).every(({ site }) => removers.has(site.routine) || runsAtBirth(site, piece.variable.owner));
}

function leakOf(
  forgotten: MemoryPiece,
  evicted: MemoryPiece,
  filled: ChangePair | undefined,
  emptied: ChangePair | undefined,
): SiblingLeak | undefined {
  const isNeverRemoved = !forgotten.removals.some(({ bound }) => bound);
  const { range } = widest(forgotten.growths.map(({ origin }) => origin));
  // One that is emptied elsewhere, and never with the other, has a life of its own.
  if (!emptied && !(isNeverRemoved && isWider(range, "few"))) return undefined;
  const takings = takingsOf(forgotten);
  // What was not filled together does not age together, unless it has no other way out than with its sibling.
  const isBeside = !!emptied && goesOnlyWith(forgotten, evicted);
  const ages = (removal: Removal): boolean =>
    dropsVanished(removal) || (isBeside && (removal.bound === "cap" || removal.bound === "expiry"));
  const eviction = evicted.removals.find(
    (removal) =>
      isEviction(removal, evicted) &&
      (filled || (homeOf(forgotten) === homeOf(evicted) && ages(removal))) &&
      !alsoRemoves(removal.access.site, takings),
  );
  return eviction && { forgotten, evicted, eviction, filled, emptied };
}

/** Its sibling is a library's cache, which evicts without a word, and it is emptied only along with that. */
function unseenEvictionOf(
  forgotten: MemoryPiece,
  filled: ChangePair | undefined,
  emptied: ChangePair | undefined,
): SiblingLeak | undefined {
  if (!filled || !emptied) return undefined;
  const { piece: evicted, access } = filled[1];
  if ((evicted.shape !== "capped" && evicted.shape !== "expiring") || !goesOnlyWith(forgotten, evicted))
    return undefined;
  return { forgotten, evicted, eviction: { access, isSweep: false }, filled, emptied };
}

/** Their keys are of a type that is made for one kind of thing, such as `peer.ID`. */
function haveOneKeyType({ type: a }: MemoryPiece, { type: b }: MemoryPiece): boolean {
  const [one, other] = [a.args[0], b.args[0]];
  return a.args.length > 1 && !!one && one.name === other?.name && !one.shape && !!(one.owner ?? one.isForeign);
}

/** A function that ends something's life drops it from several collections, and not from one more with the same keys. */
function teardownLeakOf(
  forgotten: MemoryPiece,
  teardowns: readonly (readonly PieceChange[])[],
): SiblingLeak | undefined {
  const takings = takingsOf(forgotten);
  const isBrief = forgotten.growths.some((growth) =>
    takings.some(({ site }) => site.routine === growth.site.routine || site.routine.parent === growth.site.routine),
  );
  if (isBrief || !isWider(widest(forgotten.growths.map(({ origin }) => origin)).range, "few")) return undefined;
  // Where nothing else removes from it, one sibling is enough to show that its keys come and go.
  const least = takings.length ? LEAST_IN_TEARDOWN : 1;
  const keyName = (access: VariableAccess): string => lastName(access.key?.node).toLowerCase();
  for (const touches of teardowns) {
    const same = touches.filter(
      ({ piece, access }) =>
        haveOneKeyType(piece, forgotten) || forgotten.growths.some((growth) => keyName(growth) === keyName(access)),
    );
    const [first] = same;
    if (!first || new Set(same.map(({ piece }) => piece)).size < least || alsoRemoves(first.access.site, takings))
      continue;
    return { forgotten, evicted: first.piece, eviction: { access: first.access, isSweep: false } };
  }
  return undefined;
}

/** It is written under a condition on the entry that was there. */
function overwrites({ site }: VariableAccess, { holders }: MemoryPiece): boolean {
  const entries = new Set(holders.filter(({ depth }) => depth === 1).map(({ variable }) => variable.name));
  const isOfEntry = (node: CodeNode): boolean => node.kind === "member" && entries.has(lastName(node.of));
  return testsOf(site, false)
    .slice(0, 1)
    .some((test) => contains(test, isOfEntry));
}

/** It is keyed by the very objects that a sibling holds, so it keeps each one that the sibling overwrites. */
function overwriteLeakOf(forgotten: MemoryPiece, memory: readonly MemoryPiece[]): SiblingLeak | undefined {
  const removals = forgotten.removals.filter(({ bound }) => bound);
  const [eviction] = removals;
  if (!forgotten.isByIdentity || !eviction) return undefined;
  const goesBy = ({ access }: Removal, { variable }: MemoryPiece): boolean =>
    framesOf(access.site).some(
      (frame) => frame.kind === "loop" && frame.over.some((place) => place.variable === variable),
    );
  const evicted = memory.find((other) => other !== forgotten && removals.every((removal) => goesBy(removal, other)));
  const overwrite = evicted?.growths.find(
    (growth) => overwrites(growth, evicted) && !alsoRemoves(growth.site, takingsOf(forgotten), 0),
  );
  return evicted && overwrite && { forgotten, evicted, eviction, overwrite };
}

export const leaksOf = memoised(({ memory }: StateMap): SiblingLeak[] => {
  const filled = pairsOf(touchesOf(memory, ({ growths, entries }) => [...growths, ...(entries?.growths ?? [])]));
  const drops = touchesOf(memory, (piece) =>
    takingsOf(piece).flatMap((access) => (access.does === "drop" ? [access, ...atCallers(access)] : [])),
  );
  // What was filled for one thing may be emptied under two keys, as a row is by its id and an index by its owner.
  const [emptied, loosely] = [pairsOf(drops), pairsOf(drops, true)];
  const endings = drops.filter(({ access }) => !access.depth && lastName(access.key?.node) && endsLife(access.site));
  const endingsAt = groupBy(endings, ({ piece }) => homeOf(piece));
  const teardownsBeside = (piece: MemoryPiece): PieceChange[][] => [
    ...groupBy(endingsAt.get(homeOf(piece)) ?? [], ({ access }) => access.site.routine).values(),
  ];
  return memory.filter(canLeak).flatMap((piece) => {
    const siblings = new Set([...(filled.get(piece)?.keys() ?? []), ...(emptied.get(piece)?.keys() ?? [])]);
    const [leak] = [...siblings].flatMap((other) => {
      const together = filled.get(piece)?.get(other);
      const apart = (together ? loosely : emptied).get(piece)?.get(other);
      return leakOf(piece, other, together, apart) ?? unseenEvictionOf(piece, together, apart) ?? [];
    });
    if (leak) return { ...leak, mayGoLater: mayGoLater(piece, leak.evicted, leak.eviction, drops) };
    return teardownLeakOf(piece, teardownsBeside(piece)) ?? overwriteLeakOf(piece, memory) ?? [];
  });
});
