/** The way of a batch to storage, and where a failure on that way ends. */
import type { CallNode, CodeNode } from "../../code.js";
import type { CodeRoutine, CodeSite, Store, Variable } from "../../facts/program.js";
import { exclude } from "../../map/conditions.js";
import type { MemoryPiece } from "../../map/memory.js";
import { runsAtShutdown } from "../../map/phases.js";
import { calleesOf, flowOf, storesAmong, writeIn } from "../../map/reach.js";
import { ignoringOf, type Swallowing, swallowingOf } from "../../map/swallowed-failures.js";
import { contains } from "../../nodes.js";
import { isPutBack } from "./batches.js";
import { outletsIn } from "./outlets.js";

/** A call that hands what was gathered to storage, and the write that it ends in. */
export interface Handover {
  readonly site: CodeSite;
  readonly store: Store;
  readonly call?: CallNode;
  /** The function that it goes through, where the call is not the write itself. */
  readonly callee?: CodeRoutine;
}

const STEPS = 10;
const MOST_CALLERS = 8;

/** Every write of a function, its own or that of what it calls, in the order of their lines. */
function writesIn({ stores, calls }: CodeRoutine): Handover[] {
  const direct = stores.filter(({ writes }) => writes).map((store) => ({ site: store.site, call: store.call, store }));
  const through = calls.flatMap(({ site, call, callee, how }) => {
    const store = how === "call" || how === "value" ? writeIn(callee) : undefined;
    return store && callee !== site.routine ? [{ site, call, callee, store }] : [];
  });
  return [...direct, ...through].sort((a, b) => a.site.line - b.site.line);
}

/** The writes that these variables flow into. */
export function handoversIn(routine: CodeRoutine, carriers: readonly Variable[]): Handover[] {
  const names = new Set(carriers.map(({ name }) => name));
  const isCarried = (part: CodeNode): boolean =>
    (part.kind === "name" || part.kind === "member") && names.has(part.name);
  const reached = storesAmong(flowOf(carriers, "feeds", STEPS)).filter(({ writes }) => writes);
  if (reached.length === 0) return [];
  return writesIn(routine).filter(({ call, callee, store }) => {
    if (!call || !contains(call, isCarried)) return false;
    const below = callee && calleesOf(callee, 3);
    return reached.some((each) => (below ? below.has(each.site.routine) : each === store));
  });
}

/** The calls after a site that take these variables out of sight. */
export function outletsAfter({ routine, line }: CodeSite, carriers: readonly Variable[]): Handover[] {
  const names = new Set(carriers.map(({ name }) => name));
  const isGiven = ({ args, named }: CallNode): boolean =>
    [...args, ...named.map(({ value }) => value)].some((arg) =>
      contains(arg, (part) => part.kind === "name" && names.has(part.name)),
    );
  // A method of its own that passes nothing on is no way out.
  const isInward = (call: CallNode): boolean => {
    const callees = routine.calls.filter((edge) => edge.call === call && !edge.isGuess).map(({ callee }) => callee);
    const isOwn = (callee: CodeRoutine): boolean => !!routine.owner && callee.owner === routine.owner;
    return callees.length > 0 && callees.every((each) => isOwn(each) && outletsIn(each, () => true).length === 0);
  };
  return outletsIn(routine, (call) => call.line >= line && isGiven(call) && !isInward(call)).map((store) => ({
    site: store.site,
    call: store.call,
    store,
    callee: routine.calls.find(({ call, isGuess }) => call === store.call && !isGuess)?.callee,
  }));
}

/** The writes that follow a site in its function. */
export function handoversAfter(reset: CodeSite): Handover[] {
  return writesIn(reset.routine).filter(({ site }) => site.line >= reset.line && !exclude(site, reset));
}

/** Where a failure ends: at the call, or further down in a function that tells nothing of it. */
export function swallowingAt({ site, call, callee }: Handover, depth = 3): Swallowing | undefined {
  const isMute = !!callee && !callee.result?.values?.length;
  const here = swallowingOf(site) ?? (call && !isMute ? ignoringOf(site, call) : undefined);
  if (here || !isMute || depth === 0) return here;
  const [first] = writesIn(callee);
  return first && swallowingAt(first, depth - 1);
}

/** The function passes the failure on, to a caller that only notes it. */
export function swallowingAbove(piece: MemoryPiece, routine: CodeRoutine, depth = 2): Swallowing | undefined {
  const calls = routine.callers.filter(
    ({ how, isGuess, site }) => how === "call" && !isGuess && !runsAtShutdown(site.routine),
  );
  for (const { site, call } of calls.slice(0, MOST_CALLERS)) {
    if (isPutBack(piece, { ...site, line: site.line + 1 })) continue;
    const found =
      swallowingOf(site) ??
      (call && routine.func?.result ? ignoringOf(site, call) : undefined) ??
      (depth > 1 ? swallowingAbove(piece, site.routine, depth - 1) : undefined);
    if (found) return found;
  }
  return undefined;
}
