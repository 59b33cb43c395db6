import type { StateBound } from "../../model/scan.js";
import type { Facts } from "../facts/index.js";
import {
  type CodeRoutine,
  type CodeSite,
  framesOf,
  hostOf,
  type Type,
  titleOf,
  type Variable,
  type VariableAccess,
} from "../facts/program.js";
import { NUMBER } from "../facts/values.js";
import type { Shape } from "../languages/language.js";
import { lastName, NONE } from "../nodes.js";
import { type Uses, usesOf } from "./aliases.js";
import { removalsOf } from "./find-removals.js";
import { Origins } from "./growth-origins.js";
import { byWidth, isWider, type KeyOrigin, widest } from "./keys/ranges.js";
import { isLasting, type Life } from "./life.js";
import { Lifetimes } from "./lifetimes.js";
import { type Phases, runsAtBirth, SERVICE } from "./phases.js";
import { positionOf, type ReadingPosition } from "./positions.js";
import { isRefusedWhenFull } from "./refusals.js";
import type { Removal, Subject } from "./removal.js";
import { isMeantToLast } from "./signs.js";
import { UnwiredRemovals } from "./unwired-removals.js";

export interface Growth extends VariableAccess {
  readonly origin: KeyOrigin;
}

/** How a collection grows and shrinks, or how its entries do. */
export interface Level {
  /** In service, the widest first. */
  readonly growths: readonly Growth[];
  readonly removals: readonly Removal[];
  readonly bound: StateBound;
  readonly enforcedAt?: CodeSite;
}

/** A collection or a counter in memory. */
export interface MemoryPiece extends Uses, Level {
  readonly variable: Variable;
  readonly name: string;
  readonly shape: Shape;
  readonly type: Type;
  readonly life: Life;
  /** It has a number, a flag or a short text for each numbered row. */
  readonly isLight: boolean;
  /** Its keys are objects, and two that are equal are still two keys. */
  readonly isByIdentity: boolean;
  readonly position?: ReadingPosition;
  /** For a collection of collections. */
  readonly entries?: Level;
}

const OWN_BOUNDS: Partial<Record<Shape, StateBound>> = {
  weak: "owner",
  capped: "cap",
  expiring: "expiry",
  pool: "cap",
};
const BOUND_ORDER: readonly StateBound[] = ["cap", "expiry", "reference-count", "owner", "rebuilt"];
const MOST_TRACED = 24;
const LIGHT = /^(bool|boolean|str|string|time\.Time|datetime|Date)$/;

function holderOf(routine: CodeRoutine): string {
  return (routine.func?.isConstructor && routine.owner?.name) || titleOf(routine);
}

export function nameOf({ name, owner, routine, role }: Variable): string {
  if (owner) return owner.name && !owner.declared?.isAnonymous ? `${owner.name}.${name}` : name;
  return role === "local" && routine && hostOf(routine).func ? `${holderOf(hostOf(routine))}.${name}` : name;
}

/** A record that gains keys by index is a map. */
function shapeOf(type: Type): Shape | undefined {
  if (type.shape !== "record") return type.shape;
  return type.owner?.declared ? undefined : "map";
}

function isByIdentity({ declaredType, unit }: Variable, type: Type): boolean {
  const key = (type.owner?.declared?.underlying ?? declaredType)?.args[0];
  return unit.language.folderScoped ? !!key?.isPointer : !!type.args[0]?.owner?.fields.size;
}

/** Builds the part of the map that is in memory. */
export class Memory {
  private readonly lifetimes: Lifetimes;
  private readonly origins: Origins;
  private readonly unwired: UnwiredRemovals;

  constructor(
    private readonly facts: Facts,
    private readonly phases: Phases,
  ) {
    this.lifetimes = new Lifetimes(facts, phases);
    this.origins = new Origins(facts, phases);
    this.unwired = new UnwiredRemovals(facts);
  }

  private kindOf(variable: Variable): { type?: Type; position?: ReadingPosition } {
    const type = this.facts.values.typeOf(variable);
    const position = variable.role === "local" || type?.owner ? undefined : positionOf(variable);
    // A position may be an id or a time, and start as nothing.
    return { type: position && !type?.shape ? NUMBER : type, position };
  }

  pieceOf(variable: Variable): MemoryPiece | undefined {
    if (!variable.accesses && !variable.holders) return undefined;
    // A local that only takes another's value is a second name for that.
    if (
      variable.role === "local" &&
      variable.values?.every(({ node }) => node.kind === "name" || node.kind === "member")
    )
      return undefined;
    const { type, position } = this.kindOf(variable);
    const shape = type && shapeOf(type);
    const isLocal = variable.role === "local";
    if (!type || !shape || (isLocal && !isLasting(this.lifetimes.of(variable)))) return undefined;
    const uses = usesOf(variable);
    const wanted = shape === "counter" ? ["count", "discount"] : ["grow"];
    const changes = uses.accesses.filter(({ does, guess }) => wanted.includes(does) && guess !== "among");
    if (changes.length === 0 && !OWN_BOUNDS[shape] && !position) return undefined;
    const found = this.lifetimes.of(variable);
    if (found.lifetime === "scratch") return undefined;
    const isUnsure = found.lifetime === "request" && found.isAssumed;
    const life: Life = isUnsure && isMeantToLast(variable, uses.accesses) ? { ...found, lifetime: "component" } : found;
    const { args } = type;
    const isLight =
      args[0]?.shape === "counter" && args.every((type) => type.shape === "counter" || LIGHT.test(type.name));
    const piece = {
      ...uses,
      variable,
      name: nameOf(variable),
      shape,
      type,
      life,
      position,
      isLight,
      isByIdentity: isByIdentity(variable, type),
    };
    if (shape === "counter") return { ...piece, growths: NONE, removals: NONE, bound: "none" };
    // A public function whose callers here are dead code still has others.
    const isOpen = (site: CodeSite): boolean =>
      !this.phases.at(site) && !site.routine.func?.isPrivate && site.routine.callers.length > 0;
    // `createJob` is named like a part of start-up, and its key shows that it is none.
    const isForEachThing = (access: VariableAccess): boolean =>
      !!access.key &&
      isLasting(life) &&
      this.phases.isStartByName(access.site.routine) &&
      (variable.role !== "local" || access.site.routine !== variable.routine) &&
      this.origins.of(access, piece, access.depth).range === "endless";
    const inService = changes.filter(
      (access) =>
        (this.phases.at(access.site) & SERVICE || isOpen(access.site) || isForEachThing(access)) &&
        (variable.isStatic || !runsAtBirth(access.site, variable.owner)),
    );
    // `add` on an entry that is an object is that object's own business.
    const item = args.at(-1);
    const holdsObjects =
      (!!item && !item.shape && !!(item.owner?.methods.size || item.isForeign)) ||
      changes.some(
        ({ value, depth, site }) =>
          !depth && value && OWN_BOUNDS[this.facts.values.of(value, site.routine.unit).type?.shape ?? "map"],
      );
    const entries =
      !holdsObjects && inService.some(({ depth }) => depth === 1) ? this.level(piece, inService, 1) : undefined;
    return { ...piece, ...this.level(piece, inService, 0), entries };
  }

  private level(piece: Omit<MemoryPiece, keyof Level>, changes: readonly VariableAccess[], depth: number): Level {
    const { shape, life } = piece;
    const own = changes.filter((access) => access.depth === depth);
    // Tracing a key is costly, and changes nothing for what ends by itself.
    const isTraced = (at: number): boolean => at < MOST_TRACED && isLasting(life) && !OWN_BOUNDS[shape];
    const growths = own
      .filter((access) => !this.updatesOnly(access, piece))
      .map(
        (access, at): Growth => ({
          ...access,
          origin: isTraced(at) ? this.origins.of(access, piece, depth) : { range: "few" },
        }),
      )
      .sort((a, b) => byWidth(a.origin, b.origin));
    const subject: Subject = {
      ...piece,
      isList: shape === "list",
      hasValues: shape !== "set",
      growths,
      phases: this.phases,
    };
    const removals = [...removalsOf(subject, depth), ...(depth ? NONE : this.unwired.of(piece.variable))];
    const level = { growths, removals };
    const ownBound = OWN_BOUNDS[shape];
    if (ownBound) return { ...level, bound: ownBound };
    const refusal = growths.length > 0 && growths.every((growth) => isRefusedWhenFull(growth, piece.holders));
    if (refusal) return { ...level, bound: "cap", enforcedAt: growths[0]?.site };
    for (const bound of BOUND_ORDER) {
      const removal = removals.find((each) => each.bound === bound);
      if (removal) return { ...level, bound, enforcedAt: removal.access.site };
    }
    if (life.endsAt || !isLasting(life)) return { ...level, bound: "owner", enforcedAt: life.endsAt };
    return {
      ...level,
      bound: isWider(widest(growths.map(({ origin }) => origin)).range, "few") ? "none" : "fixed-keys",
    };
  }

  /** It writes under a key that is there already. */
  private updatesOnly({ site, key, depth }: VariableAccess, { holders, accesses }: Uses): boolean {
    if (!key || depth) return false;
    const named = key.unit.symbols.get(key.node);
    const isOwn = (variable: Variable): boolean =>
      holders.some((holder) => holder.variable === variable && !holder.depth);
    const isLoopKey = named?.kind === "variable" && !!named.iterates;
    return framesOf(site).some((frame) => {
      if (frame.kind === "loop") return isLoopKey && frame.over.some(({ variable }) => isOwn(variable));
      if (frame.kind !== "branch") return false;
      const { test, line } = frame.node;
      const isNegated = test.kind === "operation" && test.operator === "not";
      const asked = isNegated ? test.parts[0] : test;
      const isPresence =
        asked?.kind === "operation" ? asked.operator === "in" : /^(has|ok|exists|found)$/.test(lastName(asked));
      const isAskedHere = accesses.some(
        (other) =>
          other.does === "read" &&
          other.key &&
          other.site.routine === site.routine &&
          line - other.site.line <= 1 &&
          line >= other.site.line,
      );
      return isPresence && isAskedHere && (frame.side === "yes") !== isNegated;
    });
  }
}
