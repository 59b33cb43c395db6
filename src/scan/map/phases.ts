import type { FunctionNode } from "../code.js";
import { isForExit, isHandedOver, isHandler, isScheduled } from "../facts/callbacks.js";
import {
  type CodeProgram,
  type CodeRoutine,
  type CodeSite,
  type Edge,
  type Enclosure,
  framesOf,
  type Owner,
} from "../facts/program.js";
import { contains, lastName, NONE } from "../nodes.js";
import { Vocabulary, wordsOf } from "../words.js";

/** When code runs. `OPEN` is for what code outside the scan may call at any time. */
export const [STARTUP, SHUTDOWN, REQUEST, PERIODIC, EVENT, OPEN] = [1, 2, 4, 8, 16, 32];
export const SERVICE = REQUEST | PERIODIC | EVENT | OPEN;

const STARTS = new Vocabulary("main init initialize initialise setup bootstrap configure new must lifespan startup");
const RUNS = /^_*(start|run|serve|listen|listenandserve|boot|activate)$/i;
const SETS_UP = new Vocabulary("ctx context config cfg options opts port host addr listener args stop done wg");
const MAKES = new Vocabulary("create make build");
const STOPS = new Vocabulary(
  "shutdown stop close dispose destroy teardown terminate exit aexit aclose deactivate quit",
);
const ALL = new Vocabulary("all graceful gracefully on async server service before application module");
const TIDIES = new Vocabulary("cleanup clean sweep sweeper prune purge gc evict reap janitor reset clear");
const MOST_CALLS = 4;
const MOST_IN_CYCLE = 200;
const TEST_HOOKS = /(_test|Test)(s|ing)?$|^_*(test|mock)/;

/** `Close` and `stopAll`, but not `closeSession`. */
export function isStopName(name: string): boolean {
  const words = wordsOf(name).filter((word) => !ALL.has(word));
  return words.length === 1 && STOPS.has(words[0]);
}

function isStopping({ name, func, callers }: CodeRoutine): boolean {
  return (
    isStopName(name) ||
    !!func?.decorators.some(isForExit) ||
    (callers.length > 0 && callers.every(({ how }) => how === "shutdown"))
  );
}

function isInService(site: CodeSite): boolean {
  return framesOf(site).some((frame) => frame.kind === "loop" && frame.endless);
}

export function isStartName({ name, func, owner }: CodeRoutine): boolean {
  // `run(job)` does one piece of work, where `run()` starts the service.
  const isForAll = (each: FunctionNode | undefined): boolean =>
    (each?.parameters ?? NONE).every((given) => SETS_UP.isIn(given.name) || /^(timeout|_)/.test(given.name));
  const runsAll =
    RUNS.test(name) &&
    (!owner || (isForAll(func) && isForAll((owner.methods.get("stop") ?? owner.methods.get("Stop"))?.func)));
  return (
    !func ||
    !!func.isConstructor ||
    STARTS.starts(name) ||
    /[a-z](Init|_init)$/.test(name) ||
    runsAll ||
    (!owner && MAKES.starts(name))
  );
}

/** A class that its own file tries out under `if __name__ == "__main__"` is still there for others. */
function isExample({ site, callee }: Edge): boolean {
  const isGuard = (frame: Enclosure): boolean =>
    frame.kind === "branch" && contains(frame.node.test, (node) => lastName(node) === "__name__");
  const isUnderGuard = (each: CodeSite): boolean => !each.routine.func && framesOf(each).some(isGuard);
  if (!callee.owner || site.routine.unit !== callee.unit || site.routine.owner) return false;
  const { callers } = site.routine;
  return isUnderGuard(site) || (callers.length > 0 && callers.every((edge) => isUnderGuard(edge.site)));
}

function ownPhase(routine: CodeRoutine): number {
  const { func, callers } = routine;
  if (func && isHandler(func)) return REQUEST;
  if (func && isScheduled(func)) return PERIODIC;
  const isCaller = (edge: Edge): boolean => edge.site.routine !== routine && !edge.isGuess && !isExample(edge);
  return callers.some(isCaller) || routine.host ? 0 : phaseAsEntry(routine);
}

function phaseAsEntry(routine: CodeRoutine): number {
  const { func, name } = routine;
  if (/^run$/i.test(name) && /(Job|Task|Cron)$/.test(routine.owner?.name ?? "")) return PERIODIC;
  if (isStartName(routine)) return STARTUP;
  if (isStopping(routine)) return SHUTDOWN;
  if (func && isHandedOver(func)) return EVENT;
  // A private method may still be a hook of its base class.
  const isHidden = func?.isPrivate && !routine.owner?.declared?.bases.length;
  return isHidden || TEST_HOOKS.test(name) ? 0 : OPEN;
}

/** Every way to it starts at itself. */
function isOnlyInCycle(routine: CodeRoutine): boolean {
  const above = new Set(routine.callers.map(({ site }) => site.routine));
  for (const each of above) {
    if (!each.callers.length || above.size > MOST_IN_CYCLE) return false;
    for (const { site } of each.callers) above.add(site.routine);
  }
  return above.has(routine);
}

/** Works out when each function runs, from the entry points down the call graph. */
export class Phases {
  private readonly phases = new Map<CodeRoutine, number>();
  /** Code that was not read calls these, though they have callers here. */
  readonly entriesOfCycles: ReadonlySet<CodeRoutine>;

  constructor({ routines }: CodeProgram) {
    for (const routine of routines) this.phases.set(routine, ownPhase(routine));
    this.spread(routines.filter((routine) => this.of(routine)));
    // Functions that only call each other are entered from outside, by those of them that are public.
    const entries = routines.filter(
      (routine) => !this.of(routine) && routine.name && !routine.parent?.func && isOnlyInCycle(routine),
    );
    for (const routine of entries) this.phases.set(routine, phaseAsEntry(routine));
    this.entriesOfCycles = new Set(entries.filter((routine) => this.of(routine)));
    this.spread([...this.entriesOfCycles]);
  }

  private spread(queue: CodeRoutine[]): void {
    for (const routine of queue) {
      for (const edge of routine.calls) {
        const [before, passed] = [this.of(edge.callee), this.passedBy(edge)];
        if ((before | passed) === before) continue;

        this.phases.set(edge.callee, before | passed);
        queue.push(edge.callee);
      }
    }
  }

  private passedBy({ site, how, callee }: Edge): number {
    if (how === "timer") return PERIODIC;
    if (how === "call") return this.at(site);
    if (how === "shutdown" || isStopName(callee.name)) return SHUTDOWN;
    if (how === "event") return EVENT;
    if (this.at(site) & PERIODIC && isInService(site)) return PERIODIC | OPEN;
    return callee.name && isStartName(callee) ? this.at(site) : OPEN;
  }

  of(routine: CodeRoutine): number {
    return this.phases.get(routine) ?? 0;
  }

  at(site: CodeSite): number {
    const own = this.of(site.routine);
    return own && own !== SHUTDOWN && isInService(site) ? (own & ~STARTUP) | PERIODIC : own;
  }

  /** Only a name says that it runs at start-up: no way leads to it from `main`, a constructor or the top level. */
  isStartByName(routine: CodeRoutine, depth = 3): boolean {
    const { func, name, callers } = routine;
    if (!func || func.isConstructor || /^(main|init)$/.test(name) || this.of(routine) !== STARTUP) return false;
    return depth > 0 && callers.every(({ site }) => this.isStartByName(site.routine, depth - 1));
  }

  /** It stands at the top level of a file or in `main`, outside any loop or callback. */
  isOnlyAtLaunch(site: CodeSite): boolean {
    const { func, name } = site.routine;
    return (
      (!func || /^(main|init)$/.test(name)) &&
      framesOf(site).every(({ kind }) => kind === "branch") &&
      this.at(site) === STARTUP
    );
  }

  isForEachRequest({ routine }: CodeSite): boolean {
    return !!this.handlerOf(routine);
  }

  /** A handler that leads to it in a few calls, none of them a guess, and none into what sets something up. */
  handlerOf(routine: CodeRoutine, depth = MOST_CALLS): CodeRoutine | undefined {
    if (!(this.of(routine) & REQUEST)) return undefined;
    if (routine.func && isHandler(routine.func)) return routine;
    if (depth === 0 || isStartName(routine)) return undefined;
    for (const { how, isGuess, site } of routine.callers.slice(0, 8)) {
      const handler = how === "call" && !isGuess ? this.handlerOf(site.routine, depth - 1) : undefined;
      if (handler) return handler;
    }
    return undefined;
  }
}

/** Whether a function is of some kind, or is called only by such functions. */
function onlyUnder(routine: CodeRoutine, isKind: (routine: CodeRoutine) => boolean, depth = 3): boolean {
  if (isKind(routine)) return true;
  const callers = routine.callers.filter(({ site }) => site.routine !== routine);
  const isUnder = ({ how, site }: Edge): boolean =>
    how === "call" &&
    (!isInService(site) || isStopName(site.routine.name)) &&
    onlyUnder(site.routine, isKind, depth - 1);
  return (
    depth > 0 && callers.length > 0 && callers.length < 8 && callers.every((edge) => !isExample(edge) && isUnder(edge))
  );
}

export function runsAtShutdown(routine: CodeRoutine): boolean {
  return onlyUnder(routine, isStopping);
}

/** Whether a statement runs only while this object is made. */
export function runsAtBirth(site: CodeSite, owner: Owner | undefined): boolean {
  if (!owner || isInService(site)) return false;
  const makers = new Set(owner.creations.map(({ routine }) => routine));
  const isFamily = (other: Owner | undefined): boolean => other === owner || !!other?.bases.length;
  return onlyUnder(site.routine, (each) =>
    each.func?.isConstructor ? isFamily(each.owner) : makers.has(each) && isStartName(each),
  );
}

export function isCalled(routine: CodeRoutine, depth = 3): boolean {
  const { func, callers, owner, name } = routine;
  if (!func || isHandler(func) || isHandedOver(func) || /^(main|init)$/.test(name) || RUNS.test(name)) return true;
  // A framework calls its hooks.
  if (owner && /^_*(on[A-Z_]|__\w+__$)/.test(name)) return true;
  // A clean-up that nothing calls does not call its helpers either.
  const isLive = (caller: CodeRoutine): boolean =>
    depth === 0 || (!!caller.name && !TIDIES.isIn(caller.name)) || isCalled(caller, depth - 1);
  const isForTests = (caller: CodeRoutine): boolean => TEST_HOOKS.test(caller.name) && caller.callers.length === 0;
  return callers.some(({ site }) => site.routine !== routine && !isForTests(site.routine) && isLive(site.routine));
}
