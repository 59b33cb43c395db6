import type { CodeNode } from "../code.js";
import {
  type CodeRoutine,
  type CodeSite,
  framesOf,
  titleOf,
  type Variable,
  type VariableAccess,
} from "../facts/program.js";
import { exclude, isInLoop, isSame, testsOf } from "../map/conditions.js";
import type { StateMap } from "../map/index.js";
import { isLasting } from "../map/life.js";
import type { MemoryPiece } from "../map/memory.js";
import { runsAtBirth, runsAtShutdown } from "../map/phases.js";
import { flowOf } from "../map/reach.js";
import { type Swallowing, swallowingOf } from "../map/swallowed-failures.js";
import { contains, lastName, spelled } from "../nodes.js";
import { Vocabulary } from "../words.js";
import { about, doubtsAbout, LEDGERS, referenceTo } from "./memory-wording.js";
import { isDurable } from "./phantoms/storage.js";
import { batchesOf, isPutBack, takesBatch, takesEach } from "./resets/batches.js";
import {
  type Handover,
  handoversAfter,
  handoversIn,
  outletsAfter,
  swallowingAbove,
  swallowingAt,
} from "./resets/handovers.js";
import { type CodeFlaw, type CodeRule, shownAt } from "./rule.js";

const FLUSHES = new Vocabulary("flush persist save drain harvest ship upload export");
const SENDS = new Vocabulary("send write sync report publish");
/** A gap in these is commonly put up with. */
const BEST_EFFORT = new Vocabulary("metric telemetry analytics trace span stat progress presence typing heartbeat");

function flawOf(
  piece: MemoryPiece,
  reset: CodeSite,
  { site, store }: Handover,
  how: "early" | Swallowing | undefined,
): CodeFlaw {
  const isLedger = LEDGERS.isIn(`${piece.name} ${titleOf(store.site.routine)}`);
  const isByName = store.place === "storage" || store.place === "service";
  const failure = how && how !== "early" ? [shownAt(how, "a failure ends here, and nothing is put back")] : [];
  const steps = [
    shownAt(reset, "is cleared"),
    shownAt(site, how === "early" ? "is stored, empty by now" : "is stored, which can fail"),
    ...failure,
  ];
  const { phrases } = piece.variable.unit.language;
  const entry = piece.accesses.find(({ does, site: at, depth }) => does === "reset" && at === reset && depth);
  const reference = referenceTo(piece, reset) + (entry ? `[${spelled(entry.key?.node) || "key"}]` : "");
  const otherwise =
    store.place === "service" && !isLedger && (!isFlush(piece, reset) || BEST_EFFORT.isIn(piece.name)) ? "low" : "med";
  return {
    ...about(piece, ...(reset.routine === site.routine ? steps.sort((a, b) => a.line - b.line) : steps)),
    severity: how === "early" || (isLedger && how) ? "high" : otherwise,
    doubts: [
      ...(isByName ? [`${lastName(store.call)} is taken by its name to write to storage`] : []),
      ...(how !== "early" && isLedger
        ? [`${piece.name} is taken by the names around it to be billed or rationed`]
        : []),
      ...doubtsAbout(piece),
    ],
    message:
      how === "early"
        ? `${titleOf(reset.routine)} clears ${piece.name} before it stores it, so what was gathered is lost.`
        : `${titleOf(reset.routine)} clears ${piece.name}, and nothing puts it back when storing it fails. Each failure loses what was gathered.`,
    fix: {
      title: `Take a batch from ${piece.name}, and put it back when storing it fails`,
      code: phrases.putBack(reference, (entry && piece.type.args.at(-1)?.shape) ?? piece.shape),
      tradeOff:
        "A write that failed only in part is repeated, so it must be safe to repeat; and a long outage needs a cap.",
    },
    test: `Add to ${piece.name}, make the store fail once, run ${titleOf(site.routine)} twice, and assert that everything was stored once.`,
  };
}

/** It is stored itself, with no batch taken from it. */
function ofDirect(piece: MemoryPiece, reset: CodeSite): CodeFlaw | undefined {
  const [handover] = handoversIn(reset.routine, [piece.variable]).filter(({ site }) => !exclude(site, reset));
  if (!handover || isPutBack(piece, handover.site.line > reset.line ? reset : handover.site)) return undefined;
  // Storing the empty value is how a reset that is meant is made to last.
  if (handover.site.line > reset.line)
    return /reset|clear|wipe/i.test(reset.routine.name) || batchesOf(piece, reset).size > 0
      ? undefined
      : flawOf(piece, reset, handover, "early");
  const swallowing = swallowingOf(handover.site);
  const isOnSuccess = framesOf(reset).some(
    (frame) => frame.kind === "attempt" && frame.part === "body" && frame.node.line === swallowing?.line,
  );
  const isInFinally = framesOf(reset).some((frame) => frame.kind === "attempt" && frame.part === "always");
  const isDespiteFailure = isInFinally || (swallowing && !isOnSuccess && !swallowing.leaves);
  return isDespiteFailure ? flawOf(piece, reset, handover, swallowing) : undefined;
}

/** A loop stores it entry by entry and passes over a failure, and then all of it is cleared. */
function ofLoop(piece: MemoryPiece, reset: CodeSite): CodeFlaw | undefined {
  const { routine } = reset;
  const loop = routine.func?.body.findLast(
    (node) =>
      node.kind === "loop" &&
      node.line < reset.line &&
      !!node.over &&
      contains(node.over, (part) => lastName(part) === piece.variable.name),
  );
  if (!loop || isInLoop(reset) || testsOf(reset).some((test) => isSetIn(loop, test))) return undefined;
  const entries = batchesOf(piece, reset).get(routine) ?? [];
  const isInside = ({ call }: Handover): boolean => contains(loop, (node) => node === call);
  const handover =
    handoversIn(routine, entries).find(isInside) ??
    (isFlush(piece, reset) ? outletsAfter({ routine, line: 0 }, entries).find(isInside) : undefined);
  const swallowing = handover && swallowingOf(handover.site);
  if (!handover || !swallowing?.onlySkips || isPutBack(piece, handover.site)) return undefined;
  return flawOf(piece, reset, handover, swallowing);
}

/** The loop sets something that the condition asks about, such as a count of failures. */
function isSetIn(loop: CodeNode, test: CodeNode): boolean {
  return contains(loop, (node) => node.kind === "assign" && contains(test, (part) => isSame(part, node.target)));
}

/** The first of these writes can fail, and then nothing keeps the batch. */
function ofFailure(piece: MemoryPiece, reset: CodeSite, handovers: readonly Handover[]): CodeFlaw | undefined {
  const [handover] = handovers;
  const isSpooled = handovers.some(({ site }) =>
    framesOf(site).some((frame) => frame.kind === "attempt" && frame.part === "rescue"),
  );
  if (!handover || isSpooled || isPutBack(piece, handover.site)) return undefined;
  const swallowing = swallowingAt(handover) ?? swallowingAbove(piece, handover.site.routine);
  // Nobody waits for a flush that a timer runs, so nobody hears that it failed.
  const isLost = isFlush(piece, reset) && isDurable(handover.store) && isTimed(reset.routine);
  return swallowing || isLost || LEDGERS.isIn(piece.name) ? flawOf(piece, reset, handover, swallowing) : undefined;
}

function isTimed({ callers }: CodeRoutine, depth = 2): boolean {
  const isLooping = (site: CodeSite): boolean => framesOf(site).some((frame) => frame.kind === "loop" && frame.endless);
  return callers.some(
    ({ how, site }) => how === "timer" || isLooping(site) || (depth > 0 && isTimed(site.routine, depth - 1)),
  );
}

function isFlush({ life }: MemoryPiece, { routine }: CodeSite): boolean {
  // A timer shows that it gathers over time, however brief its owner's name sounds.
  const isNamed = FLUSHES.isIn(routine.name);
  return (isNamed && isLasting(life)) || ((isNamed || SENDS.isIn(routine.name)) && isTimed(routine));
}

function ofBatch(piece: MemoryPiece, reset: CodeSite): CodeFlaw | undefined {
  const batches = batchesOf(piece, reset);
  for (const [routine, batch] of batches) {
    const handovers = handoversIn(routine, batch).filter(
      ({ site }) => routine !== reset.routine || site.line >= reset.line,
    );
    const flaw = ofFailure(piece, reset, handovers);
    if (flaw) return flaw;
  }
  // What a flush writes after it has taken a batch is that batch, by whatever way it gets there.
  const batch = batches.get(reset.routine);
  return batch && isFlush(piece, reset) ? ofFlush(piece, reset, batch) : undefined;
}

function ofFlush(piece: MemoryPiece, reset: CodeSite, batch: readonly Variable[]): CodeFlaw | undefined {
  const writes = handoversAfter(reset);
  return ofFailure(piece, reset, writes.length ? writes : outletsAfter(reset, batch));
}

function flawAt(piece: MemoryPiece, access: VariableAccess): CodeFlaw | undefined {
  const { does, depth, site, guess } = access;
  const isEntry = !!piece.entries?.removals.some((removal) => removal.access === access);
  if (does === "reset" && guess !== "among" && (!depth || isEntry))
    return ofBatch(piece, site) ?? ofDirect(piece, site) ?? ofLoop(piece, site);
  if (takesBatch(piece, access)) return ofBatch(piece, site);
  if (!takesEach(piece, access) || !isFlush(piece, site)) return undefined;
  const taken = [...flowOf([piece.variable], "feeds", 2)].filter(({ routine }) => routine === site.routine);
  return ofFlush(piece, site, taken);
}

function flawsOf(piece: MemoryPiece, { phases }: StateMap): CodeFlaw[] {
  if (piece.shape !== "counter" && piece.growths.length === 0 && !piece.entries) return [];
  const isInService = ({ site }: VariableAccess): boolean =>
    !!phases.at(site) &&
    (site.line !== piece.variable.line || site.routine !== piece.variable.routine) &&
    !runsAtBirth(site, piece.variable.owner) &&
    !runsAtShutdown(site.routine);
  return piece.accesses
    .filter((each) => ["reset", "trim", "drop"].includes(each.does) && isInService(each))
    .flatMap((each) => flawAt(piece, each) ?? [])
    .slice(0, 1);
}

export const silentReset: CodeRule = {
  id: "silent-reset",
  check: "ghost-state",
  find: (map) => map.memory.flatMap((piece) => flawsOf(piece, map)),
};
