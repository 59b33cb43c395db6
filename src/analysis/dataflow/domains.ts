import { remembered, unique } from "../../model/collections.js";
import { type Design, named, type Operation } from "../../model/design.js";
import type { Column, ValueKind } from "../../model/entity.js";
import type { Value } from "../../model/sql.js";
import { isOrderingOperator } from "../../simulate/expression/operators.js";
import { listedValues } from "../../simulate/written-times.js";
import { columnOwners } from "../../sql/scope.js";
import { equalitiesOf } from "../../sql/walk.js";
import { columnsIn } from "../access/footprint.js";
import { isOrdering } from "./comparisons.js";
import { flowOf } from "./flow.js";
import { columnSlot, partsOf, resourceSlot, type Slot } from "./slots.js";
import { type Term, valuesOf } from "./terms.js";
import type { SlotAssignment, Test } from "./tracer.js";

/** Slots that exchange values or are compared, and so hold the same sort of thing. */
export interface Domain {
  readonly slots: readonly Slot[];
  readonly kind: ValueKind;
  /** It is a key, or a part of one. */
  readonly isKey: boolean;
  /** Its values are added or put in order, not only told apart. */
  readonly isMeasured: boolean;
  /** How many values its keys skip, to stay apart from those of another domain. */
  readonly offset: number;
  /** The literals that its slots are compared with or calculated with. */
  readonly literals: readonly Value[];
  /** The values that `params` lists for its parameters. */
  readonly listed: readonly Value[];
}

const KEYS_APART = 10;

function kindOfValue(value: Value): ValueKind {
  if (value === null) return "unknown";
  if (typeof value === "number") return "integer";
  return typeof value === "boolean" ? "boolean" : "text";
}

/** What sorting the slots asks about each. */
interface SlotFacts {
  namesLock(slot: Slot): boolean;
  isKeyColumn(slot: Slot): boolean;
  columnAt(slot: Slot): Column | undefined;
  testsOf(slot: Slot): readonly Test[];
  writesTo(slot: Slot): readonly Written[];
}

/** Sorts the slots of a design into domains. */
export class Domains {
  private readonly links = new Map<Slot, Set<Slot>>();
  private readonly terms = new Map<Slot, Term[]>();
  /** One slot of each domain whose values must differ from those of others. */
  private readonly apart: Slot[] = [];
  private readonly domains = new Map<Slot, Domain>();
  /** The values that `params` lists. */
  private readonly given = new Map<Slot, readonly Value[]>();

  constructor(
    private readonly design: Design,
    private readonly usage: SlotFacts,
    tests: readonly Test[],
    writes: readonly Written[],
  ) {
    for (const operation of design.operations) {
      for (const name of Object.keys(operation.params ?? {}))
        this.given.set(flowOf(operation, design).parameters.get(name) ?? "", listedValues(operation, name) ?? []);
    }
    for (const { left, right } of tests) this.link([...left.slots, ...right.slots], [left, right]);
    const isGuarding = ({ slot }: Written): boolean =>
      this.usage.namesLock(slot) || this.mirroredKeyOf(slot) !== undefined;
    for (const { slot, term } of writes.filter((write) => !isGuarding(write))) this.link([slot, ...term.slots], [term]);
    for (const { name, references } of design.entities) {
      for (const { columns, parent, parentColumns } of references) {
        for (const [index, column] of columns.entries())
          this.link([columnSlot(name, column), columnSlot(parent, parentColumns[index] ?? "")], []);
      }
    }
    for (const write of writes.filter(isGuarding)) this.linkKey(write);
  }

  /** The column by which a cache's query finds the row for an entry. */
  private mirroredKeyOf(slot: Slot): Slot | undefined {
    const { kind, owner, name } = partsOf(slot);
    const query = kind === "key" && name === "0" ? named(this.design.resources, owner)?.mirrors?.query : undefined;
    const lookup = equalitiesOf(query?.where).find(({ value }) => value.kind === "variable" && value.name === "key");
    const table = query && lookup && columnOwners(query, columnsIn(this.design.entities)).get(lookup.column);
    return table ? columnSlot(table, lookup.column.name) : undefined;
  }

  /**
   * Columns that have nothing else in common do not become one sort of thing by naming the same lock or cache. They
   * get different values instead, so that the wrong one cannot serve by chance.
   */
  private linkKey({ slot, term }: Written): void {
    const mirrored = this.mirroredKeyOf(slot);
    if (mirrored) this.link([slot, mirrored], []);
    const hasColumn = (slots: ReadonlySet<Slot>): boolean => [...slots].some((one) => partsOf(one).kind === "column");
    for (const source of term.slots) {
      const [own, other] = [this.linkedWith(slot), this.linkedWith(source)];
      if (own.has(source) || !hasColumn(own) || !hasColumn(other)) this.link([slot, source], [term]);
      else if (!this.apart.some((one) => other.has(one))) this.apart.push(source);
    }
  }

  private linkedWith(slot: Slot): Set<Slot> {
    const slots = new Set([slot]);
    for (const member of slots) for (const other of this.links.get(member) ?? []) slots.add(other);
    return slots;
  }

  private link([first, ...rest]: readonly Slot[], terms: readonly Term[]): void {
    if (first === undefined) return;
    const linksOf = (slot: Slot): Set<Slot> => remembered(this.links, slot, () => new Set());
    for (const other of rest) {
      linksOf(first).add(other);
      linksOf(other).add(first);
    }
    remembered(this.terms, first, () => []).push(...terms);
  }

  /** It is a key by itself, or a reference. The other parts of keys may be points on a scale, as an hour is. */
  private namesRows(slot: Slot): boolean {
    const { owner, name } = partsOf(slot);
    const { keys = [], references = [] } = named(this.design.entities, owner) ?? {};
    return (
      keys.some(({ columns }) => columns.join() === name) || references.some(({ columns }) => columns.includes(name))
    );
  }

  domainOf(slot: Slot): Domain {
    const known = this.domains.get(slot);
    if (known) return known;
    const slots = this.linkedWith(slot);
    const domain = this.describe([...slots].sort());
    for (const member of slots) this.domains.set(member, domain);
    return domain;
  }

  private describe(slots: readonly Slot[]): Domain {
    const terms = slots.flatMap((slot) => this.terms.get(slot) ?? []);
    const tests = slots.flatMap((slot) => this.usage.testsOf(slot));
    const calculations = terms.filter(({ traits }) => traits.includes("arithmetic"));
    const isAdded = slots.some((slot) => this.usage.writesTo(slot).some(({ how }) => how === "add"));
    const isMeasured =
      isAdded || calculations.length > 0 || tests.some(isOrdering) || terms.some(({ counts }) => counts.length > 0);
    const isRanged = tests.some(
      ({ left, op }) => isOrderingOperator(op) && left.slots.some((slot) => partsOf(slot).kind === "parameter"),
    );
    const initials = this.design.resources.flatMap(({ name, initial }) =>
      slots.includes(resourceSlot(name)) ? [initial] : [],
    );
    const listed = slots.flatMap((slot) => this.given.get(slot) ?? []);
    const kinds: ValueKind[] = [
      ...slots.map((slot) => this.usage.columnAt(slot)?.kind ?? "unknown"),
      ...(terms.some(({ traits }) => traits.includes("now")) ? (["time"] as const) : []),
      ...[...terms.flatMap(valuesOf), ...initials].map(kindOfValue),
      isMeasured || slots.some((slot) => /(^|_)id$/i.test(partsOf(slot).name)) ? "integer" : "text",
    ];
    return {
      slots,
      kind: kinds.find((kind) => kind !== "unknown") ?? "text",
      isKey: slots.some(
        (slot) => partsOf(slot).kind === "key" || (this.usage.isKeyColumn(slot) && (!isRanged || this.namesRows(slot))),
      ),
      isMeasured,
      offset: (this.apart.findIndex((slot) => slots.includes(slot)) + 1) * KEYS_APART,
      literals: unique([
        ...[...tests.map(({ right }) => right), ...calculations].flatMap(valuesOf),
        ...(isMeasured ? listed : []),
      ]),
      listed,
    };
  }
}

export type Written = SlotAssignment & { readonly operation: Operation };
