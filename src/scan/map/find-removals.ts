import type { StateBound } from "../../model/scan.js";
import type { CodeNode } from "../code.js";
import { type CodeRoutine, type CodeSite, framesOf, type Variable, type VariableAccess } from "../facts/program.js";
import { Vocabulary } from "../words.js";
import {
  isAskedFor,
  isFirstUse,
  isForOneGroup,
  isInLoop,
  isMadeWithOther,
  isSame,
  testsAnySize,
  testsLimit,
  testsOf,
  testsReferences,
  testsSize,
  testsTime,
} from "./conditions.js";
import { isForEach, isOnRead } from "./expiry-on-read.js";
import { gapIn } from "./partial-removals.js";
import { isCalled, isStopName, PERIODIC, runsAtBirth, runsAtShutdown, STARTUP } from "./phases.js";
import { calleesOf } from "./reach.js";
import { isPutBackLater, isRefresh } from "./refreshes.js";
import type { Removal, Subject, Weakness } from "./removal.js";
import { isPicked } from "./removal-triggers.js";
import { expiresOnRead, hasDeadline } from "./signs.js";

const ON_DEMAND = new Vocabulary("reset clear invalidate wipe revoke logout forget bust");
const REMOVES = new Vocabulary(
  "remove delete del clear reset cleanup clean sweep prune purge gc evict expire expired reap forget drop discard invalidate unregister trim",
);
const ADDS = new Vocabulary("add register subscribe set put store insert track block acquire open attach");
const UNDOES = new Vocabulary("rollback restore load import deserialize");
const ENDINGS = new Vocabulary(
  "close closed disconnect end finish complete cleared removed deleted done stop unregister handle event",
);
const LAST = new Vocabulary("deregister unregister disconnect destroy dispose teardown shutdown");
const SWEEPS = new Vocabulary("cleanup clean sweep prune purge gc evict expire expired reap stale");

/** The conditions of a site, and those under which its function is called. */
function testsAround(site: CodeSite): CodeNode[] {
  return [site, ...site.routine.callers.slice(0, 5).map((edge) => edge.site)].flatMap((each) => testsOf(each));
}

function isCapping({ site, depth }: VariableAccess, { accesses, holders }: Subject): boolean {
  const isMeasured = accesses.some(
    (other) => other.does === "size" && other.depth === depth && other.site.routine === site.routine,
  );
  return (
    testsAround(site).some((test) => testsSize(test, holders, depth)) || (isMeasured && testsOf(site).some(testsLimit))
  );
}

/** It makes room, and so removes another key than the one that was asked for. */
function isEviction(drop: VariableAccess, subject: Subject): boolean {
  const { site, key, depth } = drop;
  const isOverLimit = testsOf(site, false).some((test) => testsSize(test, subject.holders, depth));
  return isOverLimit && !subject.growths.some((growth) => isSame(growth.key?.node, key?.node));
}

/** Emptying it whole is a bound where that is part of the cycle that fills it. */
function isPartOfCycle({ site }: VariableAccess, { accesses, growths, isList, phases }: Subject): boolean {
  const { routine } = site;
  const isCommand = ({ name }: CodeRoutine): boolean => ON_DEMAND.starts(name);
  const isOnDemand = isCommand(routine) && routine.callers.every((edge) => isCommand(edge.site.routine));
  if ((isList && !isOnDemand) || phases.at(site) & PERIODIC) return true;
  const isTaken = ({ does, site: other, key, depth }: VariableAccess): boolean =>
    other.routine === routine &&
    other.line <= site.line &&
    !depth &&
    (does === "each" || (does === "read" && !key && other.line < site.line));
  if (accesses.some(isTaken) && !ON_DEMAND.starts(routine.name)) return true;
  const near = [routine, ...routine.callers.slice(0, 8).map((edge) => edge.site.routine)];
  const fills = near.some((each) => {
    const reached = calleesOf(each, 2);
    return growths.some((growth) => reached.has(growth.site.routine));
  });
  if (!fills && LAST.starts(routine.name)) return false;
  return fills || !near.some(({ name }) => ON_DEMAND.isIn(name) || /config|reload/i.test(name));
}

function isUncalled({ site, does }: VariableAccess, { phases, growths, variable, isList, accesses }: Subject): boolean {
  const { routine } = site;
  const isOpen = phases.of(routine) !== 0;
  // A function that is not there to remove, such as a handler of events, is an entry point that others call.
  if (isCalled(routine) || (isOpen && !REMOVES.isIn(routine.name))) return !phases.at(site);
  // Callers outside the scan who add an entry will remove it too, but not one that is made for them on the side.
  const isForOthers =
    isOpen &&
    growths.some(
      (growth) =>
        !isCalled(growth.site.routine) && (ADDS.starts(growth.site.routine.name) || !isAskedFor(growth, accesses)),
    );
  const isOwnEnd = runsAtShutdown(routine) && routine.owner !== variable.owner;
  const isInPlace = growths.some((growth) => growth.site.routine === routine);
  const isHook = !!routine.owner?.declared?.bases.length && !ON_DEMAND.starts(routine.name);
  return !(isInPlace || isOwnEnd || isHook || (isForOthers && (does !== "reset" || isList)));
}

function weaknessOf(access: VariableAccess, subject: Subject, isSweep: boolean): Weakness | undefined {
  const { site, does } = access;
  const { phases } = subject;
  const isWhole = does === "reset" || does === "replace";
  const isRegular =
    isSweep &&
    phases.at(site) & PERIODIC &&
    (!isStopName(site.routine.name) || site.routine.owner !== subject.variable.owner);
  if ((isWhole || isSweep) && runsAtShutdown(site.routine) && !isRegular) return "shutdown";
  if (isUncalled(access, subject)) return "uncalled";
  if (
    does === "replace" &&
    UNDOES.starts(site.routine.name) &&
    !subject.growths.every((growth) => growth.site.routine === site.routine) &&
    !(phases.at(site) & PERIODIC)
  )
    return "on-demand";
  if (does === "reset")
    return access.depth > 0 || isCapping(access, subject) || isPartOfCycle(access, subject) ? undefined : "on-demand";
  if (does !== "drop" || isSweep || isEviction(access, subject)) return undefined;
  if (isRefresh(access, subject)) return "refresh";
  if (isOnRead(access, subject)) return "on-read";
  return isPutBackLater(access, subject) ? "refresh" : undefined;
}

function boundOf(access: VariableAccess, subject: Subject, isSweep: boolean): StateBound {
  const { site, does } = access;
  if (isCapping(access, subject) || (isPicked(access) && testsOf(site, false).slice(0, 1).some(testsAnySize)))
    return "cap";
  if (does === "reset" || does === "replace") return "rebuilt";
  const isTimed = site.routine.callers.some(({ how }) => how === "timer");
  if (isTimed || (testsOf(site).some(testsTime) && (isSweep || does === "trim"))) return "expiry";
  if (testsOf(site, false).slice(0, 1).some(testsReferences)) return "reference-count";
  if (does === "trim" && !access.key) return access.value?.kind === "index" ? "cap" : "rebuilt";
  return isSweep && SWEEPS.isIn(site.routine.name) && subject.phases.at(site) & PERIODIC ? "expiry" : "owner";
}

/** It is not part of what fills the collection, nor of the end of what an entry belongs to. */
function isOnRequest({ site, does }: VariableAccess, subject: Subject): boolean {
  const { growths, phases } = subject;
  const { routine } = site;
  if (ON_DEMAND.isIn(routine.name)) return true;
  const isBeside = growths.some(
    ({ site: { routine: filler } }) => filler === routine.parent || calleesOf(filler, 2).has(routine),
  );
  return (
    does === "drop" &&
    !!routine.name &&
    !isBeside &&
    !isInLoop(site) &&
    phases.at(site) !== PERIODIC &&
    !SWEEPS.isIn(routine.name) &&
    !ENDINGS.isIn(routine.name) &&
    !isForEach(routine, subject)
  );
}

/** A local is given its value by the function that declares it, where no loop comes back to that. */
function isFirstValue(site: CodeSite, { line, routine }: Variable): boolean {
  const isRepeated = framesOf(site).some(({ kind }) => kind === "loop" || kind === "callback");
  return site.line === line || (site.routine === routine && !isRepeated);
}

/** Everything that takes entries out at a depth, or above it, each with the bound that it gives or why it gives none. */
export function removalsOf(subject: Subject, depth: number): Removal[] {
  const { variable, accesses, phases, holders } = subject;
  const own = new Set(holders.map((place) => place.variable));
  const removes = ({ does, site, depth: at, guess, value }: VariableAccess): boolean => {
    if (at > depth || !["drop", "trim", "reset", "replace"].includes(does)) return false;
    if (does === "drop" || does === "trim") return true;
    if (variable.role === "local" && !at && isFirstValue(site, variable)) return false;
    if (guess === "among" && does === "replace") return false;
    // An entry that is made where it is missing is not emptied.
    const isConditional = site.frame?.kind === "branch" && !site.frame.isPast;
    if (at > 0 && (value?.kind === "make" || does === "reset") && isConditional) return false;
    const isMade = value?.kind !== "literal" && (isFirstUse(site, variable.name) || isMadeWithOther(site));
    return !isMade && !runsAtBirth(site, variable.owner) && !!(phases.at(site) & ~STARTUP);
  };
  const found = accesses.filter(removes).map((access): Removal => {
    const loops = framesOf(access.site).filter((frame) => frame.kind === "loop" && !frame.endless);
    const goesThrough = accesses.some(({ does, site }) => does === "each" && site.routine === access.site.routine);
    const isSweep =
      !isForOneGroup(access) &&
      loops.some(
        (frame) => frame.kind === "loop" && (goesThrough || frame.over.some((place) => own.has(place.variable))),
      );
    const isEarly =
      phases.at(access.site) === STARTUP &&
      isCalled(access.site.routine) &&
      !access.site.routine.callers.some(({ site }) => framesOf(site).some(({ kind }) => kind === "callback"));
    const weakness = weaknessOf(access, subject, isSweep) ?? (isEarly && isSweep ? "startup" : undefined);
    return { access, isSweep, weakness, bound: weakness ? undefined : boundOf(access, subject, isSweep) };
  });
  const gap = depth
    ? undefined
    : gapIn(
        found.filter(({ bound }) => bound),
        subject,
      );
  if (gap) return found.map((removal) => (removal.bound ? { ...removal, bound: undefined, ...gap } : removal));
  // Entries that expire are meant to go by themselves, so removal on request does not make up for the missing sweep.
  const expires =
    found.some(({ weakness }) => weakness === "on-read") ||
    (found.length > 0 &&
      !depth &&
      subject.hasValues &&
      (subject.growths.some(hasDeadline) || expiresOnRead(variable, accesses)));
  if (!expires) return found;
  return found.map((removal) =>
    removal.bound === "owner" && !removal.isSweep && isOnRequest(removal.access, subject)
      ? { ...removal, bound: undefined, weakness: "on-demand" }
      : removal,
  );
}
