import { groupBy, memoised, remembered, unique } from "../model/collections.js";
import { type Design, named, type Operation } from "../model/design.js";
import type { Column, Lifecycle, ValueKind } from "../model/entity.js";
import type { Value } from "../model/sql.js";
import type { Step } from "../model/steps.js";
import { isOrderingOperator, MIRRORED } from "../simulate/expression/operators.js";
import { columnOwners } from "../sql/scope.js";
import { equalitiesOf } from "../sql/walk.js";
import { columnsIn } from "./access/footprint.js";
import { type Assignment, declaredTests, flowOf, type Test } from "./flow.js";
import { ADVISORY_LOCKS, columnSlot, keySlot, partsOf, resourceSlot, type Slot } from "./slots.js";
import { isConstant, type Term, valuesOf } from "./terms.js";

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
}

const KEYS_APART = 10;

export type Written = Assignment & { readonly operation: Operation };

/** A test, with the slot's own side on the left. */
type Tested = Test & { readonly operation?: Operation };

export function isOrdering({ op }: Test): boolean {
  return isOrderingOperator(op);
}

export function takesAway(term: Term): boolean {
  return term.traits.includes("minus") || valuesOf(term).some((value) => Number(value) < 0);
}

function kindOfValue(value: Value): ValueKind {
  if (value === null) return "unknown";
  if (typeof value === "number") return "integer";
  return typeof value === "boolean" ? "boolean" : "text";
}

/** How the whole design uses each column, resource and parameter. */
export class Usage {
  private readonly written: ReadonlyMap<Slot, readonly Written[]>;
  private readonly tested: ReadonlyMap<Slot, readonly { readonly test: Tested }[]>;
  private readonly rowCountTests: ReadonlyMap<Step | undefined, readonly Tested[]>;
  private readonly links = new Map<Slot, Set<Slot>>();
  private readonly terms = new Map<Slot, Term[]>();
  /** One slot of each domain whose values must differ from those of others. */
  private readonly apart: Slot[] = [];
  private readonly domains = new Map<Slot, Domain>();
  /** The values that `params` lists. */
  private readonly given = new Map<Slot, readonly Value[]>();
  /** Every test, once from each side. */
  readonly tests: readonly Tested[];

  constructor(private readonly design: Design) {
    const flows = design.operations.map((operation) => ({ operation, flow: flowOf(operation, design) }));
    const tests = [
      ...flows.flatMap(({ operation, flow }) => flow.tests.map((test) => ({ ...test, operation }))),
      ...declaredTests(design),
    ];
    const writes = flows.flatMap(({ operation, flow }) =>
      flow.assignments.map((assignment) => ({ ...assignment, operation })),
    );
    this.tests = tests.flatMap((test) => [
      test,
      { ...test, left: test.right, op: isOrderingOperator(test.op) ? MIRRORED[test.op] : test.op, right: test.left },
    ]);
    this.rowCountTests = groupBy(
      this.tests.filter(({ left }) => left.traits.includes("rows")),
      ({ left }) => left.reads.at(-1),
    );
    this.written = groupBy(writes, ({ slot }) => slot);
    this.tested = groupBy(
      this.tests.flatMap((test) => test.left.slots.map((slot) => ({ slot, test }))),
      ({ slot }) => slot,
    );
    for (const { operation, flow } of flows) {
      for (const [name, values] of Object.entries(operation.params ?? {}))
        this.given.set(flow.parameters.get(name) ?? "", values);
    }
    for (const { left, right } of tests) this.link([...left.slots, ...right.slots], [left, right]);
    const isGuarding = ({ slot }: Written): boolean => this.namesLock(slot) || this.mirroredKeyOf(slot) !== undefined;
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

  /** It is a part of the key of a mutex, a claim or an advisory lock. */
  namesLock(slot: Slot): boolean {
    const { kind, owner } = partsOf(slot);
    if (kind !== "key") return false;
    const steps = this.writesTo(slot).map(({ step }) => step);
    const isClaim = steps.every((step) => step?.kind === "remove" || (step?.kind === "set" && step.ifAbsent));
    return owner === ADVISORY_LOCKS || isClaim || steps.some((step) => step?.kind === "lock");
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

  writesTo(slot: Slot): readonly Written[] {
    return this.written.get(slot) ?? [];
  }

  testsOf(slot: Slot): Tested[] {
    return (this.tested.get(slot) ?? []).map(({ test }) => test);
  }

  columnAt(slot: Slot): Column | undefined {
    const { kind, owner, name } = partsOf(slot);
    return kind === "column" ? named(named(this.design.entities, owner)?.columns ?? [], name) : undefined;
  }

  /** A number that operations add to or take from. */
  isQuantity(slot: Slot): boolean {
    return this.writesTo(slot).some(
      ({ how, term }) => how === "add" || (term.traits.includes("arithmetic") && term.slots.includes(slot)),
    );
  }

  /** Some step takes from it. */
  isLowered(slot: Slot, by?: ReadonlySet<Operation>): boolean {
    return this.writesTo(slot).some(({ term, operation }) => takesAway(term) && (by?.has(operation) ?? true));
  }

  /** No step makes it more than zero, so what it holds comes from outside the design. */
  isNeverRaised(slot: Slot): boolean {
    return this.writesTo(slot).every(
      ({ term }) => takesAway(term) || (isConstant(term) && valuesOf(term).every((value) => !value)),
    );
  }

  /** A number that is added to or put in order, and names nothing. */
  isAmount(slot: Slot): boolean {
    const { kind, isMeasured, isKey } = this.domainOf(slot);
    const isCounted = (isMeasured && !isKey) || this.isMonotonic(slot) || this.isQuantity(slot);
    return (kind === "integer" || kind === "decimal") && isCounted && !this.lifecycleAt(slot);
  }

  /** Whether the number of rows that a step finds is held against a limit, and not only against none or one. */
  readonly limitsRowCount = memoised((step: Step): boolean =>
    (this.rowCountTests.get(step) ?? []).some(
      ({ right }) => !isConstant(right) || valuesOf(right).some((value) => Number(value) > 1),
    ),
  );

  /** The design says that it never falls. */
  isMonotonic(slot: Slot): boolean {
    const { kind, owner, name } = partsOf(slot);
    if (kind === "column") return named(this.design.entities, owner)?.monotonic.includes(name) === true;
    return kind === "resource" && named(this.design.resources, owner)?.monotonic === true;
  }

  lifecycleAt(slot: Slot): Lifecycle | undefined {
    const { kind, owner, name } = partsOf(slot);
    return kind === "column"
      ? named(this.design.entities, owner)?.lifecycles.find(({ field }) => field === name)
      : undefined;
  }

  /** One for each part of a resource's keys. */
  keySlotsOf(resource: string): Slot[] {
    const slots: Slot[] = [];
    while (this.written.has(keySlot(resource, slots.length))) slots.push(keySlot(resource, slots.length));
    return slots;
  }

  isKeyColumn(slot: Slot): boolean {
    const { kind, owner, name } = partsOf(slot);
    const entity = kind === "column" ? named(this.design.entities, owner) : undefined;
    return [...(entity?.keys.filter((key) => key.kind !== "index") ?? []), ...(entity?.references ?? [])].some(
      ({ columns }) => columns.includes(name),
    );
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
    const tests = slots.flatMap((slot) => this.testsOf(slot));
    const calculations = terms.filter(({ traits }) => traits.includes("arithmetic"));
    const isAdded = slots.some((slot) => this.writesTo(slot).some(({ how }) => how === "add"));
    const isMeasured =
      isAdded || calculations.length > 0 || tests.some(isOrdering) || terms.some(({ counts }) => counts.length > 0);
    const isRanged = tests.some(
      ({ left, op }) => isOrderingOperator(op) && left.slots.some((slot) => partsOf(slot).kind === "parameter"),
    );
    const initials = this.design.resources.flatMap(({ name, initial }) =>
      slots.includes(resourceSlot(name)) ? [initial] : [],
    );
    const kinds: ValueKind[] = [
      ...slots.map((slot) => this.columnAt(slot)?.kind ?? "unknown"),
      ...(terms.some(({ traits }) => traits.includes("now")) ? (["time"] as const) : []),
      ...[...terms.flatMap(valuesOf), ...initials].map(kindOfValue),
      isMeasured || slots.some((slot) => /(^|_)id$/i.test(partsOf(slot).name)) ? "integer" : "text",
    ];
    return {
      slots,
      kind: kinds.find((kind) => kind !== "unknown") ?? "text",
      isKey: slots.some(
        (slot) => partsOf(slot).kind === "key" || (this.isKeyColumn(slot) && (!isRanged || this.namesRows(slot))),
      ),
      isMeasured,
      offset: (this.apart.findIndex((slot) => slots.includes(slot)) + 1) * KEYS_APART,
      literals: unique([
        ...[...tests.map(({ right }) => right), ...calculations].flatMap(valuesOf),
        ...(isMeasured ? slots.flatMap((slot) => this.given.get(slot) ?? []) : []),
      ]),
    };
  }
}

export const usageOf = memoised((design: Design): Usage => new Usage(design));
