import type { Bound } from "../../model/scan.js";
import type { Facts } from "../facts/index.js";
import { type Access, framesOf, hostOf, type Site, titleOf, type Variable } from "../facts/program.js";
import type { Shape } from "../languages/language.js";
import { contains, lastName, NONE } from "../nodes.js";
import { Vocabulary } from "../words.js";
import { testsOf, testsSize } from "./conditions.js";
import { isWider, KeyTracer, type Origin, originOfName, widest } from "./keys.js";
import { isLasting, type Life, Lifetimes } from "./lifetimes.js";
import { EVENT, PERIODIC, type Phases, REQUEST, runsAtBirth, SERVICE } from "./phases.js";
import { namesOf, type Removal, removalsOf, type Subject } from "./removals.js";
import { type Uses, usesOf } from "./uses.js";

export interface Growth extends Access {
  readonly origin: Origin;
}

/** How a collection grows and shrinks, or how its entries do. */
export interface Level {
  /** In service, the widest first. */
  readonly growths: readonly Growth[];
  readonly removals: readonly Removal[];
  readonly bound: Bound;
  readonly enforcedAt?: Site;
}

/** A collection or a counter in memory. */
export interface Piece extends Uses, Level {
  readonly variable: Variable;
  readonly name: string;
  readonly shape: Shape;
  readonly life: Life;
  /** It has a number, a flag or a short text for each numbered row. */
  readonly isLight: boolean;
  /** For a collection of collections. */
  readonly entries?: Level;
}

const OWN_BOUNDS: Partial<Record<Shape, Bound>> = { weak: "owner", capped: "cap", expiring: "expiry", pool: "cap" };
const BOUND_ORDER: readonly Bound[] = ["cap", "expiry", "reference-count", "owner", "rebuilt"];
const LIGHT = /^(bool|boolean|str|string|time\.Time|datetime|Date|struct@.*)$/;
const REGISTERS = new Vocabulary(
  "register define declare install mount use with init setup configure provide extend decorator",
);
const ATTACHES = new Vocabulary("add on subscribe attach set before after");
const RECORDS = new Vocabulary(
  "record log track observe append push capture collect emit enqueue queue handle process receive write report audit",
);
const CALLBACKS = new Vocabulary(
  "listener handler hook callback middleware plugin observer subscriber route interceptor option fn cb closer disposable",
);

function nameOf({ name, owner, routine, role }: Variable): string {
  if (owner) return owner.name && !owner.name.startsWith("struct@") ? `${owner.name}.${name}` : name;
  return role === "local" && routine && hostOf(routine).func ? `${titleOf(hostOf(routine))}.${name}` : name;
}

/** A record that gains keys by index is a map. */
function shapeOf(variable: Variable, facts: Facts): Shape | undefined {
  const type = facts.values.typeOf(variable);
  if (type?.shape !== "record") return type?.shape;
  return type.owner?.declared ? undefined : "map";
}

/** Builds the part of the map that is in memory. */
export class Memory {
  private readonly lifetimes: Lifetimes;
  private readonly keys: KeyTracer;

  constructor(
    private readonly facts: Facts,
    private readonly phases: Phases,
  ) {
    this.lifetimes = new Lifetimes(facts, phases);
    this.keys = new KeyTracer(facts);
  }

  pieceOf(variable: Variable): Piece | undefined {
    if (!variable.accesses && !variable.holders) return undefined;
    // A local that only takes another's value is a second name for that.
    if (
      variable.role === "local" &&
      variable.values?.every(({ node }) => node.kind === "name" || node.kind === "member")
    )
      return undefined;
    const shape = shapeOf(variable, this.facts);
    const isLocal = variable.role === "local";
    if (!shape || (isLocal && !isLasting(this.lifetimes.of(variable)))) return undefined;
    const uses = usesOf(variable);
    const wanted = shape === "counter" ? ["count", "discount"] : ["grow"];
    const changes = uses.accesses.filter(({ does, guess }) => wanted.includes(does) && guess !== "among");
    if (changes.length === 0 && !OWN_BOUNDS[shape]) return undefined;
    const life = this.lifetimes.of(variable);
    if (life.lifetime === "scratch") return undefined;
    const args = this.facts.values.typeOf(variable)?.args ?? NONE;
    const isLight =
      args[0]?.shape === "counter" && args.every((type) => type.shape === "counter" || LIGHT.test(type.name));
    const piece = { ...uses, variable, name: nameOf(variable), shape, life, isLight };
    if (shape === "counter") return { ...piece, growths: NONE, removals: NONE, bound: "none" };
    const inService = changes.filter(
      ({ site }) => this.phases.at(site) & SERVICE && !runsAtBirth(site, variable.owner),
    );
    const entries = inService.some(({ depth }) => depth === 1) ? this.level(piece, inService, 1) : undefined;
    return { ...piece, ...this.level(piece, inService, 0), entries };
  }

  private level(piece: Omit<Piece, keyof Level>, changes: readonly Access[], depth: number): Level {
    const { variable, shape, life } = piece;
    // Such a dictionary makes an entry for any key that is asked for.
    const isEager = this.facts.values.typeOf(variable)?.name === "defaultdict";
    const own = changes.filter((access) => access.depth === depth || (isEager && !depth && access.key));
    const growths = own
      .filter((access) => !this.updatesOnly(access, piece))
      .map((access): Growth => ({ ...access, origin: this.originOf(access, piece, depth) }))
      .sort(
        (a, b) => Number(isWider(b.origin.range, a.origin.range)) - Number(isWider(a.origin.range, b.origin.range)),
      );
    const subject: Subject = { ...piece, isList: shape === "list", growths, phases: this.phases };
    const removals = removalsOf(subject, depth);
    const level = { growths, removals };
    const ownBound = OWN_BOUNDS[shape];
    if (ownBound) return { ...level, bound: ownBound };
    const refusal =
      growths.length > 0 && growths.every(({ site }) => testsOf(site).some((test) => testsSize(test, namesOf(piece))));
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
  private updatesOnly({ site, key, depth }: Access, { holders, accesses }: Uses): boolean {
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

  private originOf(access: Access, { variable, shape }: Pick<Piece, "variable" | "shape">, depth: number): Origin {
    const key = depth ? access.innerKey : access.key;
    const { site, value } = access;
    const named = titleOf(site.routine).split(".").at(-1) ?? "";
    // An index into a list overwrites.
    if (key && shape === "list" && !depth) return { range: "fixed" };
    if (!key) return shape === "list" || depth ? this.originOfItems(access, variable, named) : { range: "few" };
    const traced = this.keys.trace(key);
    const isCode = value?.kind === "function" || CALLBACKS.ends(lastName(value));
    if ((REGISTERS.starts(named) || isCode) && traced.range !== "endless" && !traced.isFromRequest)
      return { range: "few" };
    if (traced.range !== "unknown") return traced;
    // `locksBySession` and `sessionLocks` say what their keys are.
    const words = /by(.*)/i.exec(variable.name)?.[1] ?? variable.name.replace(/(_[a-z]+|[A-Z][a-z]+)$/, "");
    const implied = originOfName(words);
    return implied.range === "endless" ? { ...traced, range: "many" } : traced;
  }

  /** A list has no keys: it grows as often as the code runs. */
  private originOfItems({ site, value }: Access, variable: Variable, named: string): Origin {
    const isCode = value?.kind === "function" || CALLBACKS.ends(lastName(value)) || CALLBACKS.ends(variable.name);
    if (isCode || REGISTERS.starts(named)) return { range: "few" };
    const isDistinct = testsOf(site).some((test) =>
      contains(test, (node) => node.kind !== "literal" && lastName(node) === variable.name),
    );
    if (isDistinct && value) return this.keys.trace({ node: value, unit: site.routine.unit });
    const phase = this.phases.at(site);
    if (phase & REQUEST) return { range: "endless", isFromRequest: true };
    const callers = site.routine.callers.map((edge) => edge.site.routine.name);
    if (
      [named, ...callers].some((name) => RECORDS.isIn(name)) ||
      (phase & (PERIODIC | EVENT) && !ATTACHES.starts(named))
    )
      return { range: "endless" };
    return { range: "unknown" };
  }
}
