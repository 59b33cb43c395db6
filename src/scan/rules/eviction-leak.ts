import { groupBy, memoised } from "../../model/collections.js";
import type { Node } from "../code.js";
import { type Access, type Frame, framesOf, type Routine, type Site, titleOf } from "../facts/program.js";
import { exclude, isSame, testsEmptiness, testsOf } from "../map/conditions.js";
import { calleesOf } from "../map/flows.js";
import type { StateMap } from "../map/index.js";
import { isWider, widest } from "../map/keys.js";
import { isLasting } from "../map/lifetimes.js";
import type { Piece } from "../map/memory.js";
import type { Removal } from "../map/removals.js";
import { contains, lastName, spelled } from "../nodes.js";
import { Vocabulary } from "../words.js";
import { about, doubtsAbout, referenceTo } from "./pieces.js";
import { type CodeRule, type Flaw, shownAt } from "./rule.js";

interface Touch {
  readonly piece: Piece;
  readonly access: Access;
}

/** Two pieces that one function changes for the same thing. */
type Pair = readonly [Touch, Touch];

interface Leak {
  readonly forgotten: Piece;
  readonly evicted: Piece;
  readonly eviction: Removal;
  readonly filled?: Pair;
  readonly emptied?: Pair;
}

const EVICTS = new Vocabulary(
  "remove delete evict expire expired cleanup clean prune purge sweep gc unregister unsubscribe disconnect close drop destroy reap",
);
const ENDS = new Vocabulary(
  "remove removed delete deleted disconnect disconnected close closed destroy destroyed unregister evict forget teardown",
);
const LEAST_IN_TEARDOWN = 3;
/** A function that touches more than this is a reset of everything, which ties nothing together. */
const MOST_TOUCHES = 60;

function identifiersOf({ key, innerKey, value }: Access): (Node | undefined)[] {
  return [key?.node, innerKey?.node, value?.kind === "name" ? value : undefined];
}

function areForOneThing(a: Access, b: Access): boolean {
  return (
    !exclude(a.site, b.site) && identifiersOf(a).some((one) => identifiersOf(b).some((other) => isSame(one, other)))
  );
}

/** For each piece, the first pair with each of its siblings. */
function pairsOf(touches: readonly Touch[]): Map<Piece, Map<Piece, Pair>> {
  const pairs = new Map<Piece, Map<Piece, Pair>>();
  for (const group of groupBy(touches, ({ access }) => access.site.routine).values()) {
    for (const a of group.length > MOST_TOUCHES ? [] : group) {
      const known = pairs.get(a.piece) ?? new Map<Piece, Pair>();
      pairs.set(a.piece, known);
      for (const b of group)
        if (a.piece !== b.piece && !known.has(b.piece) && areForOneThing(a.access, b.access))
          known.set(b.piece, [a, b]);
    }
  }
  return pairs;
}

function takingsOf({ accesses }: Piece): Access[] {
  return accesses.filter(
    ({ does, depth }) => does === "drop" || does === "trim" || ((does === "reset" || does === "replace") && !depth),
  );
}

/** A removal in a loop that the site is not in is about other entries, unless that loop sweeps. */
function isOnPath(taking: Access, site: Site): boolean {
  const frames = framesOf(site);
  const isElsewhere = (frame: Frame): boolean => frame.kind === "loop" && !frames.includes(frame);
  const { key } = taking;
  const named = key?.unit.symbols.get(key.node);
  const isSwept = key?.node.kind !== "name" || (named?.kind === "variable" && !!named.iterates);
  return !exclude(taking.site, site) && (isSwept || !framesOf(taking.site).some(isElsewhere));
}

/** Whether the run that passes a site also takes something out of a piece: there, in what it calls, or in each caller. */
function alsoRemoves(site: Site, takings: readonly Access[], levels = 2): boolean {
  const here = takings.filter((taking) => taking.site.routine === site.routine && isOnPath(taking, site));
  // "Drop the entry when it is empty" does nothing on a path that took nothing out of the entry.
  const isIdle = (taking: Access): boolean =>
    !taking.depth &&
    testsOf(taking.site, false).slice(0, 1).some(testsEmptiness) &&
    takings.some(({ depth, site: other }) => depth && other.routine === site.routine);
  if (here.some((taking) => !isIdle(taking))) return true;
  const removers = new Set<Routine>(takings.map((taking) => taking.site.routine));
  removers.delete(site.routine);
  const called = site.routine.calls.filter((edge) => !exclude(edge.site, site));
  if (called.some(({ callee }) => [...calleesOf(callee, 2)].some((routine) => removers.has(routine)))) return true;
  const callers = site.routine.callers.filter(({ how, site: from }) => how === "call" && from.routine !== site.routine);
  return levels > 0 && callers.length > 0 && callers.some((edge) => alsoRemoves(edge.site, takings, levels - 1));
}

/** By the function's name, or by the event that its branch is for, as in `type === "session.deleted"`. */
function endsLife(site: Site): boolean {
  const isEnd = (node: Node): boolean => node.kind === "literal" && node.type === "text" && ENDS.isIn(node.value);
  return ENDS.isIn(site.routine.name) || testsOf(site, false).some((test) => contains(test, isEnd));
}

/** It ends an entry's life, and does not just take it out for a while. */
function isEviction({ access, bound, isSweep }: Removal, piece: Piece): boolean {
  if (!bound || access.guess === "among" || (access.does !== "drop" && access.does !== "trim")) return false;
  const putsBack = piece.growths.some(
    ({ site, key }) =>
      site.routine === access.site.routine && site.line > access.site.line && isSame(key?.node, access.key?.node),
  );
  return !putsBack && (isSweep || bound === "cap" || bound === "expiry" || EVICTS.isIn(access.site.routine.name));
}

/** It depends on others to be emptied: it has no cap, expiry or sweep of its own. */
function canLeak(piece: Piece): boolean {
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
  if (piece.removals.some(isOwn)) return false;
  return piece.bound !== "cap" && widest(piece.growths.map(({ origin }) => origin)).range !== "fixed";
}

function leakOf(
  forgotten: Piece,
  evicted: Piece,
  filled: Pair | undefined,
  emptied: Pair | undefined,
): Leak | undefined {
  const isNeverRemoved = !forgotten.removals.some(({ bound }) => bound);
  const { range } = widest(forgotten.growths.map(({ origin }) => origin));
  // One that is emptied elsewhere, and never with the other, has a life of its own.
  if (!emptied && !(isNeverRemoved && isWider(range, "few"))) return undefined;
  const takings = takingsOf(forgotten);
  // What was not filled together does not age together, so then only a sweep for vanished owners counts.
  const eviction = evicted.removals.find(
    (removal) =>
      isEviction(removal, evicted) &&
      (filled || (removal.isSweep && removal.bound === "owner")) &&
      !alsoRemoves(removal.access.site, takings),
  );
  return eviction && { forgotten, evicted, eviction, filled, emptied };
}

/** A function that ends something's life drops it from several collections, and not from one more with the same keys. */
function teardownLeakOf(forgotten: Piece, teardowns: readonly (readonly Touch[])[]): Leak | undefined {
  const takings = takingsOf(forgotten);
  const isBrief = forgotten.growths.some((growth) =>
    takings.some(({ site }) => site.routine === growth.site.routine || site.routine.parent === growth.site.routine),
  );
  if (isBrief || !isWider(widest(forgotten.growths.map(({ origin }) => origin)).range, "unknown")) return undefined;
  const keyName = (access: Access): string => lastName(access.key?.node).toLowerCase();
  const { owner, routine, unit } = forgotten.variable;
  const isBeside = ({ variable }: Piece): boolean =>
    variable.owner === owner && variable.routine === routine && (!!owner || variable.unit === unit);
  for (const touches of teardowns) {
    const same = touches.filter(
      ({ piece, access }) => isBeside(piece) && forgotten.growths.some((growth) => keyName(growth) === keyName(access)),
    );
    const [first] = same;
    if (
      !first ||
      new Set(same.map(({ piece }) => piece)).size < LEAST_IN_TEARDOWN ||
      alsoRemoves(first.access.site, takings)
    )
      continue;
    return { forgotten, evicted: first.piece, eviction: { access: first.access, isSweep: false } };
  }
  return undefined;
}

export const leaksOf = memoised(({ memory }: StateMap): Leak[] => {
  const touches = (pick: (piece: Piece) => readonly Access[]): Touch[] =>
    memory
      .filter(({ life }) => isLasting(life))
      .flatMap((piece) =>
        pick(piece)
          .filter(({ guess }) => guess !== "among")
          .map((access) => ({ piece, access })),
      );
  const filled = pairsOf(touches(({ growths, entries }) => [...growths, ...(entries?.growths ?? [])]));
  const drops = touches((piece) => takingsOf(piece).filter(({ does }) => does === "drop"));
  const emptied = pairsOf(drops);
  const endings = drops.filter(({ access }) => lastName(access.key?.node) && endsLife(access.site));
  const teardowns = [...groupBy(endings, ({ access }) => access.site.routine).values()].filter(
    ({ length }) => length >= LEAST_IN_TEARDOWN,
  );
  return memory.filter(canLeak).flatMap((piece) => {
    const siblings = new Set([...(filled.get(piece)?.keys() ?? []), ...(emptied.get(piece)?.keys() ?? [])]);
    const [leak] = [...siblings].flatMap(
      (other) => leakOf(piece, other, filled.get(piece)?.get(other), emptied.get(piece)?.get(other)) ?? [],
    );
    return leak ?? teardownLeakOf(piece, teardowns) ?? [];
  });
});

function flawOf({ forgotten, evicted, eviction, filled, emptied }: Leak): Flaw {
  const { site, key } = eviction.access;
  const [remover, growth] = [titleOf(site.routine), filled?.[0].access ?? forgotten.growths[0]];
  const otherwise = emptied ? "is elsewhere emptied together with" : "has the same keys as";
  const together = filled ? "is filled together with" : otherwise;
  const evidence = [
    ...(growth ? [shownAt(growth.site, filled ? `is filled together with ${evicted.name}` : "gains an entry")] : []),
    ...(emptied ? [shownAt(emptied[0].access.site, `here it is removed together with ${evicted.name}`)] : []),
    shownAt(site, `removes from ${evicted.name}, and not from ${forgotten.name}`),
  ];
  const doubts = [
    ...doubtsAbout(forgotten, growth),
    ...(emptied || !filled ? [`what else removes from ${forgotten.name} is taken not to come after ${remover}`] : []),
  ];
  return {
    ...about(forgotten, ...evidence),
    severity: forgotten.growths.some(({ origin }) => origin.isFromRequest) && filled && !emptied ? "high" : "med",
    doubts,
    message: `${forgotten.name} ${together} ${evicted.name}, but ${remover} removes only from ${evicted.name}. Each such removal leaves an entry behind.`,
    fix: {
      title: `Remove from both in ${remover}, best through one function that every path calls`,
      code: forgotten.variable.unit.language.phrases.remove(referenceTo(forgotten, site), spelled(key?.node) || "key"),
      tradeOff: "Whatever still reads the entry after that finds none.",
    },
    test: `Add entries and remove them through ${remover}, many times over, and assert that ${forgotten.name} is as small as ${evicted.name}.`,
  };
}

export const evictionLeak: CodeRule = {
  id: "eviction-leak",
  check: "retained-state",
  find: (map) => leaksOf(map).map(flawOf),
};
