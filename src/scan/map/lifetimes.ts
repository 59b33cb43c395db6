import type { CallNode } from "../code.js";
import { isEmpty } from "../facts/accesses.js";
import type { Facts } from "../facts/index.js";
import {
  type CodeRoutine,
  type CodeSite,
  hostOf,
  type Owner,
  type Type,
  type Variable,
  type VariablePath,
} from "../facts/program.js";
import { Vocabulary } from "../words.js";
import { usesOf } from "./aliases.js";
import { outlastsCall } from "./captured-locals.js";
import { isFirstUse } from "./conditions.js";
import { ASSUMED, agreed, isLasting, type Life, longest, PASSING, SCRATCH, UNSURE } from "./life.js";
import {
  BRIEF,
  borrows,
  isClosedBy,
  isNamedToLast,
  isRenewedBy,
  isService,
  isShownToLast,
  isStartedAndStopped,
  LASTING,
  loopsForEver,
  makesMiddleware,
  makesPlugin,
  servesMany,
} from "./lifetime-hints.js";
import {
  EVENT,
  isStartName,
  OPEN,
  PERIODIC,
  type Phases,
  REQUEST,
  runsAtBirth,
  runsAtShutdown,
  SERVICE,
  STARTUP,
} from "./phases.js";

const MAKES = new Vocabulary("create make build new init setup use register start get");
const SETS_UP = new Vocabulary("create make new init setup");
const CURRENT = new Vocabulary("current active last pending next");
const MOST_CREATIONS = 20;
/** That one object is kept says little about a kind of which many more are made and dropped. */
function ofKept(owner: Owner, kept: Life, made: readonly Life[]): Life {
  if (kept.endsAt) return kept;
  const isCommon = !kept.keptIn && made.length > 1 && agreed(made, owner)?.lifetime === "request" && !isService(owner);
  if (BRIEF.ends(owner.name) && (isCommon || (kept.lifetime !== "process" && !isStartedAndStopped(owner))))
    return PASSING;
  return isCommon ? UNSURE : kept;
}

/** For what a function makes that may run once or all the time. */
function ofLooks(owner: Owner, maker: CodeRoutine, phase: number): Life {
  // A function that the program calls to do some work is done with what it made, unless that looks like a service.
  const isInWork = maker.callers.length > 0 && !isStartName(maker);
  if (isService(owner) && !isInWork) return ASSUMED;
  if (isService(owner)) return { ...(isShownToLast(owner) ? ASSUMED : UNSURE), isMadeInWork: !(phase & STARTUP) };
  return isInWork ? PASSING : UNSURE;
}

/** Tells how long a variable lives, from who keeps its owner and when that is made. */
export class Lifetimes {
  private readonly lives = new Map<Owner | CodeRoutine, Life | undefined>();

  constructor(
    private readonly facts: Facts,
    private readonly phases: Phases,
  ) {
    const keep = (variable: Variable, type: Type | undefined, depth: number): void => {
      if (depth > 2 || !type || type.name === "channel") return;
      type.owner?.keepers.push({ variable, depth });
      if (type.shape || type.name === "array") keep(variable, type.args.at(-1), depth + 1);
    };
    for (const variable of facts.variables)
      if (variable.role !== "local") keep(variable, facts.values.typeOf(variable), 0);
  }

  of(variable: Variable): Life {
    if (variable.role === "module" || variable.isStatic) return { lifetime: "process" };
    if (variable.owner) return this.once(variable.owner, (owner) => this.ofOwner(owner)) ?? SCRATCH;
    if (variable.role !== "local" || !variable.routine) return SCRATCH;
    const host = hostOf(variable.routine);
    if (!outlastsCall(variable, host, this.phases)) return SCRATCH;
    if (!host.func) return { lifetime: "process" };
    return this.once(host, (routine) => this.ofClosure(routine)) ?? SCRATCH;
  }

  /** Undefined while it is being worked out, as for a tree whose nodes keep each other. */
  private once<Subject extends Owner | CodeRoutine>(
    subject: Subject,
    work: (subject: Subject) => Life,
  ): Life | undefined {
    if (!this.lives.has(subject)) {
      this.lives.set(subject, undefined);
      this.lives.set(subject, work(subject));
    }
    return this.lives.get(subject);
  }

  private ofClosure(routine: CodeRoutine): Life {
    const phase = this.phases.of(routine);
    if (
      (BRIEF.ends(routine.name) && !isStartName(routine)) ||
      /^(use)?[A-Z]/.test(routine.unit.path.endsWith("x") ? routine.name : "")
    )
      return PASSING;
    if (routine.func?.isConstructor && routine.owner)
      return this.once(routine.owner, (owner) => this.ofOwner(owner)) ?? SCRATCH;
    if (phase & (REQUEST | PERIODIC | EVENT)) return PASSING;
    const isFactory =
      (!routine.owner && MAKES.starts(routine.name)) ||
      (LASTING.ends(routine.name) && (!routine.owner || !!routine.result?.values?.length)) ||
      makesMiddleware(routine) ||
      makesPlugin(routine);
    // What a function makes in the middle of its work ends with that work, unless it is made to serve.
    const isForWork =
      routine.callers.length > 0 &&
      routine.callers.every(({ how, site }) => how === "call" && !isStartName(site.routine));
    if (isForWork && !(phase & STARTUP) && !LASTING.isIn(routine.name) && !makesMiddleware(routine)) return PASSING;
    const serves = routine.calls.some(({ site, how }) => how === "event" || this.phases.at(site) & PERIODIC);
    const isLoop = (phase & STARTUP || routine.callers.length === 0) && loopsForEver(routine);
    if (!isFactory && !isLoop && !(phase & STARTUP && serves)) return PASSING;
    return { lifetime: "component", isAssumed: !(phase & STARTUP) || (isFactory && routine.callers.length === 0) };
  }

  private ofOwner(owner: Owner): Life {
    const family = new Set([owner]);
    for (const each of family) for (const heir of each.heirs) family.add(heir);
    const members = [...family];
    const kept = members.flatMap(({ keepers }) => keepers).flatMap((place) => this.keptBy(place, owner) ?? []);
    const best = longest(kept);
    const isData = members.every(({ methods }) => methods.size === 0);
    const creations = members.flatMap((each) => each.creations);
    const made = creations.slice(0, MOST_CREATIONS).map((site) => this.madeAt(site, owner));
    if (creations.length > 0 && !isService(owner) && creations.every((site) => isClosedBy(site, owner))) return PASSING;
    if (best && isLasting(best)) return ofKept(owner, best, made);
    if (isData && !creations.some(({ routine }) => SETS_UP.starts(routine.name) && !owner.declared))
      return best ?? SCRATCH;
    // Nothing outside can make one, so where nothing here does, it is a zero value in some function.
    const isZeroValue = owner.unit.language.folderScoped && /^[a-z]/.test(owner.name) && !creations.length;
    if (BRIEF.ends(owner.name) || isZeroValue) return PASSING;
    const guess = agreed(made, owner);
    // A part of something brief is brief, whatever it looks like.
    const isPart = best === PASSING && guess?.isAssumed && !isNamedToLast(owner);
    const life = (isPart ? best : guess) ?? best ?? ASSUMED;
    // What is made at start-up and then dropped lasts only if service uses it.
    const serves = members.some(({ methods }) =>
      [...methods.values()].some((each) => this.phases.of(each) & (REQUEST | PERIODIC | EVENT) || loopsForEver(each)),
    );
    if (!isLasting(life) || life.isAssumed || serves || isNamedToLast(owner)) return life;
    // Or if it is handed to a framework, which calls what nothing here does.
    const isCalledFromOutside = [...owner.methods.values()].some((each) => this.phases.of(each) === OPEN);
    return isCalledFromOutside ? ASSUMED : SCRATCH;
  }

  private keptBy({ variable, depth, guess }: VariablePath, owner: Owner): Life | undefined {
    if (guess === "among" || variable.role === "parameter" || variable.role === "result" || variable.owner === owner)
      return undefined;
    if (variable.owner && !variable.isStatic && this.lives.has(variable.owner) && !this.lives.get(variable.owner))
      return undefined;
    if (borrows(variable) && variable.owner?.keepers.some((keeper) => keeper.variable.owner === owner))
      return undefined;
    const life = this.of(variable);
    // What only borrows it says nothing of its end.
    if ((life.endsAt || !isLasting(life)) && borrows(variable)) return undefined;
    // An interface that nothing in sight makes says less than the places that make the object.
    const isDescribed = !!variable.owner?.declared?.isInterface && variable.owner.creations.length === 0;
    if (isDescribed && life.isAssumed && owner.creations.length > 0) return undefined;
    if (!isLasting(life)) return variable.role === "field" && variable.owner?.methods.size ? life : undefined;
    if (life.endsAt) return life;
    const shape = this.facts.values.typeOf(variable)?.shape;
    if (shape === "weak" || shape === "capped" || shape === "expiring" || shape === "pool") return PASSING;
    const { accesses } = usesOf(variable);
    // A constant that stands for "none" keeps nothing.
    const isNone = variable.role === "module" && !!variable.values?.every(({ node }) => isEmpty(node));
    if (depth && isNone && accesses.every(({ does, guess }) => guess || (does !== "grow" && does !== "replace")))
      return undefined;
    const end = accesses.find(({ does, site, depth: at }) => {
      const ends = depth
        ? does === "drop" || does === "trim" || does === "replace"
        : does === "replace" || does === "reset";
      if (!ends || at >= Math.max(depth, 1) || !(this.phases.at(site) & SERVICE) || isFirstUse(site, variable.name))
        return false;
      // A manager for each tenant is dropped with its tenant, and still runs for months. One that is put in the place
      // of another is mostly set up, or set up anew.
      const isTurnedOver =
        (BRIEF.isIn(owner.name) && !servesMany(owner)) ||
        CURRENT.isIn(variable.name) ||
        isRenewedBy(site, owner) ||
        (this.phases.at(site) === PERIODIC && !isService(owner)) ||
        owner.methods.size === 0;
      const isRare = depth ? servesMany(owner) : !isTurnedOver;
      return !isRare && !runsAtBirth(site, variable.owner) && !runsAtShutdown(site.routine);
    });
    if (end) return { lifetime: "component", endsAt: end.site };
    return depth ? { ...life, keptIn: variable, isMadeInWork: false } : life;
  }

  /** A function that returns what it makes is a factory, whose callers decide. */
  private madeAt(site: CodeSite, owner: Owner, depth = 3, call?: CallNode): Life {
    const { routine } = site;
    if (!routine.func && site.frame?.kind === "callback") return SCRATCH;
    const returned = routine.result && this.facts.values.typeOf(routine.result)?.owner;
    const isReturned = routine.result?.values?.some(
      ({ node, unit }) => node === call || this.facts.values.of(node, unit).type?.owner === owner,
    );
    const isFactory = returned === owner || !!returned?.declared?.isInterface || !!isReturned;
    if (isFactory && depth > 0) {
      const handedOver = isService(owner) ? ASSUMED : UNSURE;
      const lives = routine.callers
        .slice(0, 20)
        .map((edge) => (edge.how === "call" ? this.madeAt(edge.site, owner, depth - 1, edge.call) : handedOver));
      const isNamed = !!owner.declared || LASTING.isIn(routine.name) || MAKES.starts(routine.name);
      return agreed(lives, owner) ?? (isNamed && !BRIEF.ends(routine.name) ? ASSUMED : PASSING);
    }
    const phase = this.phases.at(site);
    // A function that works something out is done with what it made, where one that sets the service up is not.
    const isWork = !!routine.result?.values?.length && !isStartName(routine) && !isService(owner);
    if (!(phase & SERVICE)) return phase && !isWork ? { lifetime: "component" } : SCRATCH;
    // Calls that are matched by name spread every phase far, so only a short and sure way from a handler settles it.
    if (this.phases.isForEachRequest(site) || !(phase & (STARTUP | OPEN))) return PASSING;
    return ofLooks(owner, routine, phase);
  }
}
