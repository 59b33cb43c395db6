import { groupBy, memoised, remembered } from "../../model/collections.js";
import { type Design, named, type Operation } from "../../model/design.js";
import type { Column, Lifecycle } from "../../model/entity.js";
import { MIRRORED } from "../../model/sql.js";
import type { Step } from "../../model/steps.js";
import { isOrderingOperator } from "../../simulate/expression/operators.js";
import { type Domain, Domains, type Written } from "./domains.js";
import { declaredTests, flowOf } from "./flow.js";
import { ADVISORY_LOCKS, keySlot, partsOf, type Slot } from "./slots.js";
import { isConstant, type Term, valuesOf } from "./terms.js";
import type { Test } from "./tracer.js";

/** A test, with the slot's own side on the left. */
type Tested = Test & { readonly operation?: Operation };

export function takesAway(term: Term): boolean {
  return term.traits.includes("minus") || valuesOf(term).some((value) => Number(value) < 0);
}

/** How the whole design uses each column, resource and parameter. */
export class Usage {
  private readonly written: ReadonlyMap<Slot, readonly Written[]>;
  private readonly tested: ReadonlyMap<Slot, readonly Tested[]>;
  private readonly rowCountTests: ReadonlyMap<Step | undefined, readonly Tested[]>;
  private readonly domains: Domains;
  /** Every test, once from each side. */
  readonly tests: readonly Tested[];

  constructor(private readonly design: Design) {
    const flows = design.operations.map((operation) => ({ operation, flow: flowOf(operation, design) }));
    const tests = [
      ...flows.flatMap(({ operation, flow }) => flow.tests.map((test) => ({ operation, ...test }))),
      ...declaredTests(design),
    ];
    const writes = flows.flatMap(({ operation, flow }) =>
      flow.assignments.map((assignment) => ({ operation, ...assignment })),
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
    const tested = new Map<Slot, Tested[]>();
    for (const test of this.tests) for (const slot of test.left.slots) remembered(tested, slot, () => []).push(test);
    this.tested = tested;
    this.domains = new Domains(design, this, tests, writes);
  }

  /** It is a part of the key of a mutex, a claim or an advisory lock. */
  namesLock(slot: Slot): boolean {
    const { kind, owner } = partsOf(slot);
    if (kind !== "key") return false;
    const steps = this.writesTo(slot).map(({ step }) => step);
    const isClaim = steps.every((step) => step?.kind === "remove" || (step?.kind === "set" && step.ifAbsent));
    return owner === ADVISORY_LOCKS || isClaim || steps.some((step) => step?.kind === "lock");
  }

  domainOf(slot: Slot): Domain {
    return this.domains.domainOf(slot);
  }

  writesTo(slot: Slot): readonly Written[] {
    return this.written.get(slot) ?? [];
  }

  testsOf(slot: Slot): readonly Tested[] {
    return this.tested.get(slot) ?? [];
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
}

export const usageOf = memoised((design: Design): Usage => new Usage(design));
