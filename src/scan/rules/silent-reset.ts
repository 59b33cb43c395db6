import type { CallNode, CodeNode } from "../code.js";
import { isEmpty } from "../facts/accesses.js";
import {
  type CodeRoutine,
  type CodeSite,
  framesOf,
  hostOf,
  type Store,
  titleOf,
  type Variable,
  type VariableAccess,
} from "../facts/program.js";
import { exclude } from "../map/conditions.js";
import type { StateMap } from "../map/index.js";
import type { MemoryPiece } from "../map/memory.js";
import { runsAtBirth, runsAtShutdown } from "../map/phases.js";
import { calleesOf, flowOf, storesAmong, writeIn } from "../map/reach.js";
import { type Swallowing, swallowingOf } from "../map/swallowed-failures.js";
import { contains, lastName, NONE, spelled } from "../nodes.js";
import { about, doubtsAbout, LEDGERS, referenceTo } from "./memory-wording.js";
import { type CodeFlaw, type CodeRule, shownAt } from "./rule.js";

/** A call that hands what was gathered to storage, and the write that it ends in. */
interface Handover {
  readonly site: CodeSite;
  readonly store: Store;
}

const STEPS = 10;

function handoversIn(routine: CodeRoutine, carriers: readonly Variable[]): Handover[] {
  const names = new Set(carriers.map(({ name }) => name));
  const isCarried = (part: CodeNode): boolean =>
    (part.kind === "name" || part.kind === "member") && names.has(part.name);
  const carries = (call: CallNode): boolean => contains(call, isCarried);
  const reached = storesAmong(flowOf(carriers, "feeds", STEPS)).filter(({ writes }) => writes);
  const direct = routine.stores
    .filter((store) => reached.includes(store) && carries(store.call))
    .map((store) => ({ site: store.site, store }));
  const through = routine.calls.flatMap(({ site, call, callee }) => {
    const store = call && carries(call) ? writeIn(callee) : undefined;
    const below = store && calleesOf(callee, 3);
    return store && reached.some((each) => below?.has(each.site.routine)) ? [{ site, store }] : [];
  });
  return [...direct, ...through].sort((a, b) => a.site.line - b.site.line);
}

function isPutBack({ accesses }: MemoryPiece, { routine, line }: CodeSite): boolean {
  const later = routine.calls
    .filter(({ site, how }) => site.line >= line || how !== "call")
    .flatMap(({ callee }) => [...calleesOf(callee, 2)]);
  const adds = ({ does, value, site }: VariableAccess): boolean =>
    !isEmpty(value) &&
    (does === "grow" || does === "count" || does === "replace" || (does === "trim" && site.line !== line));
  const isAfter = (site: CodeSite): boolean =>
    site.line >= line || framesOf(site).some((frame) => frame.kind === "attempt" && frame.part === "always");
  return accesses.some(
    (access) =>
      adds(access) && (access.site.routine === routine ? isAfter(access.site) : later.includes(access.site.routine)),
  );
}

/** The lists that a loop fills with what it takes out. */
function gatheredBy(variable: Variable, site: CodeSite): Variable[] {
  const loop = framesOf(site).find((frame) => frame.kind === "loop" && !frame.endless);
  const isFilled = ({ accesses = [], line }: Variable): boolean =>
    !!loop &&
    "line" in loop &&
    line < loop.line &&
    accesses.some(({ does, site: at }) => does === "grow" && framesOf(at).includes(loop));
  const isLocal = ({ role }: Variable): boolean => role === "local";
  return loop ? [...flowOf([variable], "feeds", 4, isLocal)].filter((each) => isLocal(each) && isFilled(each)) : [];
}

/** What was taken out before the reset, and each function that holds it then: this one, or a caller that it is returned to. */
function batchesOf({ variable }: MemoryPiece, reset: CodeSite): Map<CodeRoutine, Variable[]> {
  const { routine, line } = reset;
  const isOwn = (each: Variable): boolean =>
    each.role === "local" && !!each.routine && hostOf(each.routine) === routine;
  const copies = (variable.feeds ?? NONE).filter((each) => isOwn(each) && each.line <= line);
  const batches = new Map<CodeRoutine, Variable[]>();
  for (const each of flowOf(
    [...copies, ...gatheredBy(variable, reset)],
    "feeds",
    5,
    (next) => next.role === "local" || next === routine.result,
  )) {
    const host = each.role === "local" && each.routine ? hostOf(each.routine) : undefined;
    if (host) batches.set(host, [...(batches.get(host) ?? NONE), each]);
  }
  return batches;
}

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
  // What keeps only the latest value for each key is made good by the next one.
  const isLatest =
    piece.shape === "map" &&
    !piece.entries &&
    !piece.accesses.some(({ does, depth }) => depth && does !== "read" && does !== "replace");
  const otherwise = (store.place === "service" || isLatest) && !isLedger ? "low" : "med";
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

/** What it calls keeps the failure to itself, and tells nothing. */
function swallowingBelow({ site, store }: Handover): Swallowing | undefined {
  const { routine } = store.site;
  if (routine === site.routine || routine.result?.values?.length) return undefined;
  const isDirect = site.routine.calls.some((edge) => edge.callee === routine && !edge.isGuess);
  return isDirect ? swallowingOf(store.site) : undefined;
}

/** It moves items into a batch: `splice(0, 100)`, or a loop that pops them into a list. */
function takesBatch({ variable }: MemoryPiece, { does, depth, site, guess }: VariableAccess): boolean {
  if (does !== "trim" || depth || guess) return false;
  if (gatheredBy(variable, site).length > 0) return true;
  return (variable.feeds ?? NONE).some(
    ({ role, values = NONE, accesses = NONE }) =>
      role === "local" &&
      (values.some(({ node }) => node.kind === "call" && node.line === site.line && lastName(node) === "splice") ||
        accesses.some(
          (each) => each.does === "grow" && each.site.routine === site.routine && each.site.line === site.line,
        )),
  );
}

/** The function passes the failure on, to a caller that only notes it. */
function swallowingAbove(piece: MemoryPiece, { callers }: CodeRoutine): Swallowing | undefined {
  const calls = callers.filter(({ how, isGuess, site }) => how === "call" && !isGuess && !runsAtShutdown(site.routine));
  return calls
    .slice(0, 8)
    .flatMap(({ site }) => (isPutBack(piece, { ...site, line: site.line + 1 }) ? [] : (swallowingOf(site) ?? [])))[0];
}

function ofBatch(piece: MemoryPiece, reset: CodeSite): CodeFlaw | undefined {
  for (const [routine, batch] of batchesOf(piece, reset)) {
    const handovers = handoversIn(routine, batch).filter(
      ({ site }) => routine !== reset.routine || site.line >= reset.line,
    );
    const [handover] = handovers;
    const isSpooled = handovers.some(({ site }) =>
      framesOf(site).some((frame) => frame.kind === "attempt" && frame.part === "rescue"),
    );
    if (!handover || isSpooled || isPutBack(piece, handover.site)) continue;
    const swallowing =
      swallowingOf(handover.site) ?? swallowingBelow(handover) ?? swallowingAbove(piece, handover.site.routine);
    // Where the failure reaches the caller it is not silent, and only what is billed must not be lost even so.
    if (swallowing || LEDGERS.isIn(piece.name)) return flawOf(piece, reset, handover, swallowing);
  }
  return undefined;
}

function flawsOf(piece: MemoryPiece, { phases }: StateMap): CodeFlaw[] {
  if (piece.shape !== "counter" && piece.growths.length === 0 && !piece.entries) return [];
  const isReset = (each: VariableAccess): boolean =>
    each.does === "reset" &&
    each.guess !== "among" &&
    (!each.depth || !!piece.entries?.removals.some(({ access }) => access === each));
  const isInService = ({ site }: VariableAccess): boolean =>
    !!phases.at(site) &&
    (site.line !== piece.variable.line || site.routine !== piece.variable.routine) &&
    !runsAtBirth(site, piece.variable.owner) &&
    !runsAtShutdown(site.routine);
  return piece.accesses
    .filter((each) => (isReset(each) || takesBatch(piece, each)) && isInService(each))
    .flatMap(({ does, site }) => ofBatch(piece, site) ?? (does === "reset" ? ofDirect(piece, site) : undefined) ?? [])
    .slice(0, 1);
}

export const silentReset: CodeRule = {
  id: "silent-reset",
  check: "ghost-state",
  find: (map) => map.memory.flatMap((piece) => flawsOf(piece, map)),
};
