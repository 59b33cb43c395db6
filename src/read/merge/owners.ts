import { parse } from "node:path";
import { type Column, type Entity, emptyEntity } from "../../model/entity.js";
import { DEFAULT_STATUS_FIELD, endsInStatus, USUAL_STATUS_FIELDS } from "../../model/status-names.js";
import type { LifecycleDraft, StateList } from "../draft.js";
import { NameIndex, nameKey, spellingKey } from "../names.js";
import { entityNamedIn, onlyQualifies, subjectOf, subjectWords } from "./hints.js";
import type { Ranked } from "./ranked.js";

/** One field that holds states, with everything that the drafts say about it. */
export interface MergedMachine {
  readonly entity: Entity;
  readonly field: string;
  readonly column?: Column;
  /** The spelling keys of the states that it is known to have. */
  readonly known: Set<string>;
  readonly drafts: Ranked<LifecycleDraft>[];
  readonly lists: Ranked<StateList>[];
}

type Claim = LifecycleDraft | StateList;

const ANNOUNCES_MACHINE = /stat|life|fsm|[状狀][态態]|状態|상태|estado/i;
/** Enough to join a machine that nothing names to one with these states. */
const LIKELY = 0.5;
/** Enough even when its heading is about something else. */
const CERTAIN = 0.8;

/** The share of the smaller set that is in both. A single state in common says nothing. */
function likeness(states: ReadonlySet<string>, { known }: MergedMachine): number {
  const shared = [...states].filter((state) => known.has(state)).length;
  const smaller = Math.min(states.size, known.size);
  // Of two machines that hold all these states, the one with fewer others is the closer.
  return shared < Math.min(2, states.size) || !shared ? 0 : shared / smaller + shared / (100 * known.size);
}

function closest(
  machines: Iterable<MergedMachine>,
  states: ReadonlySet<string>,
  floor: number,
): MergedMachine | undefined {
  let best: { machine: MergedMachine; score: number } | undefined;
  for (const machine of machines) {
    const score = likeness(states, machine);
    if (score >= floor && score > (best?.score ?? 0)) best = { machine, score };
  }
  return best?.machine;
}

/** Decides which entity and field each lifecycle and list of states is about. */
export class Owners {
  readonly machines = new Map<Entity, MergedMachine[]>();
  /** Where the last loose lifecycle went. */
  latest?: { readonly machine: MergedMachine; readonly hints?: readonly string[] };
  private readonly index: NameIndex<Entity>;
  /** The first column of each type such as `OrderStatus`, which a heading may name. */
  private readonly byType = new Map<string, Pick<MergedMachine, "entity" | "field">>();

  constructor(entities: readonly Entity[]) {
    this.index = NameIndex.of(entities, nameKey);
    for (const entity of entities) {
      this.machines.set(entity, []);
      for (const { name, type, allowed } of entity.columns) {
        if (allowed) this.machineAt(entity, name);
        if (/\w(?:status|state)$/i.test(type) && !this.byType.has(spellingKey(type)))
          this.byType.set(spellingKey(type), { entity, field: name });
      }
    }
  }

  /** The machine that the claim is about, among those that exist or that its entity could have. */
  find(claim: Claim, states: ReadonlySet<string>, isDeclared: boolean): MergedMachine | undefined {
    if (claim.entity !== undefined) {
      const entity = this.index.get(claim.entity);
      return entity && this.machineOf(entity, claim, states, isDeclared);
    }
    const hints = claim.hints ?? [];
    const typed = this.byType.get(spellingKey(hints[0]?.replace(/`|\s*\benum\b\s*/gi, "") ?? ""));
    if (typed) return this.machineAt(typed.entity, typed.field);
    const subject = hints.find(subjectOf);
    const named = subject === undefined ? undefined : entityNamedIn(subject, this.index);
    const section = this.continued(claim, states);
    if (section) return section;
    const own = named && this.fittingMachine(named, claim, states);
    if (own) return own;
    const hinted = hints.flatMap((hint) => entityNamedIn(hint, this.index) ?? []);
    const mayBe = (machine: MergedMachine): boolean => !this.isOther(machine, claim, states);
    const near = hinted.flatMap((entity) => this.machines.get(entity) ?? []).filter(mayBe);
    const all = [...this.machines.values()].flat().filter((machine) => likeness(states, machine) > 0);
    const floor = named ? CERTAIN : LIKELY;
    const alike = closest(near, states, floor) ?? closest(all.filter(mayBe), states, floor);
    const fitting = alike ?? (hinted[0] && this.fittingMachine(hinted[0], claim, states));
    return fitting && mayBe(fitting) ? fitting : undefined;
  }

  /** A machine on a new entity, named after the claim. */
  create(claim: Claim, states: ReadonlySet<string>): MergedMachine {
    const wanted =
      claim.entity ?? [...(claim.hints ?? []), parse(claim.span.file).name].map(subjectOf).find(Boolean) ?? "machine";
    let name = wanted;
    for (let count = 2; this.index.get(name); count++) name = `${wanted}_${count}`;
    const entity = { ...emptyEntity(name, claim.span), inferred: true };
    this.index.add(name, entity);
    this.machines.set(entity, []);
    return this.machineOf(entity, claim, states, false);
  }

  /** Arrows in one section that meet in a state are parts of one machine. */
  private continued({ hints = [] }: Claim, states: ReadonlySet<string>): MergedMachine | undefined {
    const { machine, hints: earlier = [] } = this.latest ?? {};
    const isSameSection = hints.length > 0 && hints.join("\n") === earlier.join("\n");
    return isSameSection && [...states].some((state) => machine?.known.has(state)) ? machine : undefined;
  }

  /** Machines under "Order states" and "Refund states" stay apart, however alike they are. */
  private isOther({ drafts: [first], known }: MergedMachine, claim: Claim, states: ReadonlySet<string>): boolean {
    const [mine, theirs] = [claim.hints?.find(subjectOf), first?.fact.hints?.find(subjectOf)];
    if (mine === undefined || theirs === undefined) return false;
    const words = new Set(subjectWords(mine).map(nameKey));
    const sharesWord = subjectWords(theirs).some((word) => words.has(nameKey(word)));
    if (sharesWord) return false;
    const announced = [mine, theirs].filter((hint) => ANNOUNCES_MACHINE.test(hint)).length;
    // Two drawings that each have a start, and differ in their states, need only one such heading.
    const areWhole = "transitions" in claim && Boolean(claim.initial?.length && first?.fact.initial?.length);
    const isPart = !("transitions" in claim) || (!areWhole && states.size < known.size);
    if (isPart && [...states].every((state) => known.has(state))) return false;
    return announced === 2 || (announced === 1 && areWhole && states.size !== known.size);
  }

  /** The entity's machine for these states, unless its state field is known to hold quite other ones. */
  private fittingMachine(entity: Entity, claim: Claim, states: ReadonlySet<string>): MergedMachine | undefined {
    const hasStateColumn = entity.columns.some(({ name }) => endsInStatus(name));
    if (!hasStateColumn && onlyQualifies(entity, claim.hints?.find(subjectOf) ?? "")) return undefined;
    const machine = this.machineOf(entity, claim, states, false);
    const knowsNoOthers = [...machine.known].every((state) => states.has(state));
    return knowsNoOthers || likeness(states, machine) > 0 ? machine : undefined;
  }

  private machineOf(entity: Entity, claim: Claim, states: ReadonlySet<string>, isDeclared: boolean): MergedMachine {
    if (claim.field !== undefined) return this.machineAt(entity, claim.field);
    const names = entity.columns.map(({ name }) => name);
    const usual = USUAL_STATUS_FIELDS.find((field) => names.some((name) => name.toLowerCase() === field));
    const alike = isDeclared && usual ? undefined : closest(this.machines.get(entity) ?? [], states, LIKELY);
    const similar = isDeclared ? [] : names.filter((name) => endsInStatus(name));
    const heading = spellingKey(claim.hints?.[0] ?? "");
    const hinted = similar.find((name) => name.toLowerCase() !== usual && heading.includes(spellingKey(name)));
    return alike ?? this.machineAt(entity, hinted ?? usual ?? similar[0] ?? DEFAULT_STATUS_FIELD);
  }

  private machineAt(entity: Entity, field: string): MergedMachine {
    const machines = this.machines.get(entity) ?? [];
    const known = machines.find((machine) => spellingKey(machine.field) === spellingKey(field));
    if (known) return known;
    const column = entity.columns.find(({ name }) => spellingKey(name) === spellingKey(field));
    const allowed = new Set(column?.allowed?.map(spellingKey));
    const machine = { entity, field: column?.name ?? field, column, known: allowed, drafts: [], lists: [] };
    machines.push(machine);
    return machine;
  }
}
