import { groupBy, remembered, unique } from "../model/collections.js";
import { type Design, named, type Operation } from "../model/design.js";
import type { Column, Lifecycle, ValueKind } from "../model/entity.js";
import type { Value } from "../model/sql.js";
import { isOrderingOperator, MIRRORED } from "../simulate/expression/operators.js";
import { type Assignment, declaredTests, flowOf, type Test } from "./flow.js";
import { columnSlot, keySlot, partsOf, resourceSlot, type Slot } from "./slots.js";
import { type Term, valuesOf } from "./terms.js";

/** Slots that exchange values or are compared, and so hold the same sort of thing. */
export interface Domain {
  readonly slots: readonly Slot[];
  readonly kind: ValueKind;
  /** It is a key, or a part of one. */
  readonly isKey: boolean;
  /** Its values are added or put in order, not only told apart. */
  readonly isMeasured: boolean;
  /** The literals that its slots are compared with or calculated with. */
  readonly literals: readonly Value[];
}

type Written = Assignment & { readonly operation: Operation };

/** A test, with the slot's own side on the left. */
type Tested = Test & { readonly operation?: Operation };

export function isOrdering({ op }: Test): boolean {
  return isOrderingOperator(op);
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
  private readonly links = new Map<Slot, Set<Slot>>();
  private readonly terms = new Map<Slot, Term[]>();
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
    for (const { slot, term } of writes) this.link([slot, ...term.slots], [term]);
    for (const { name, references } of design.entities) {
      for (const { columns, parent, parentColumns } of references) {
        for (const [index, column] of columns.entries())
          this.link([columnSlot(name, column), columnSlot(parent, parentColumns[index] ?? "")], []);
      }
    }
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

  domainOf(slot: Slot): Domain {
    const known = this.domains.get(slot);
    if (known) return known;
    const slots = new Set([slot]);
    for (const member of slots) for (const other of this.links.get(member) ?? []) slots.add(other);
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
      isKey: slots.some((slot) => partsOf(slot).kind === "key" || this.isKeyColumn(slot)),
      isMeasured,
      literals: unique([
        ...[...tests.map(({ right }) => right), ...calculations].flatMap(valuesOf),
        ...(isMeasured ? slots.flatMap((slot) => this.given.get(slot) ?? []) : []),
      ]),
    };
  }
}
