import { Conflicts, familyOf } from "../analysis/access/conflicts.js";
import { footprintOf, resourcesTouched, tablesIn, tablesTouched, tablesWritten } from "../analysis/access/footprint.js";
import { parentsOf, tablesBelow } from "../analysis/access/references.js";
import { flowOf } from "../analysis/dataflow/flow.js";
import { partsOf, type Slot } from "../analysis/dataflow/slots.js";
import type { Term } from "../analysis/dataflow/terms.js";
import type { ValueFlow } from "../analysis/dataflow/tracer.js";
import { type Usage, usageOf } from "../analysis/dataflow/usage.js";
import { type Roles, rolesOf } from "../analysis/roles/roles.js";
import { type DeclaredMirror, mirrorsOf } from "../analysis/state/declared-mirrors.js";
import { groupBy, memoised, remembered, unique } from "../model/collections.js";
import { type Design, type Invariant, named, type Operation } from "../model/design.js";
import type { Column, Entity } from "../model/entity.js";
import { Machine } from "../simulate/machine.js";
import { resourcesRead } from "../sql/scope.js";
import { Allowed } from "./outcome/allowances.js";
import { ReachedSteps } from "./reached-steps.js";
import type { Budget } from "./search/budget.js";
import { type ColumnRange, columnRange } from "./start/data/column-values.js";
import { type Scale, scaleOf } from "./start/limits/lowered-limits.js";
import { isSolvedFor } from "./start/paths/solved-times.js";

/** The part of a design that some operations can reach. A run holds the data of this part alone. */
export interface Scope {
  /** With the consumers and polls that they set off. */
  readonly operations: readonly Operation[];
  readonly tables: readonly string[];
  readonly resources: readonly string[];
  readonly externals: readonly string[];
  readonly invariants: readonly Invariant[];
  readonly mirrors: readonly DeclaredMirror[];
}

/** A design with all that is worked out about it once, for every experiment on it. */
export class Lab {
  readonly usage: Usage;
  readonly roles: Roles;
  readonly allowed = new Allowed();
  readonly reach = new ReachedSteps();
  /** Tables that were given rows although steps insert into them, since no run got that far. */
  readonly madeUp = new Set<string>();
  readonly scale: Scale;
  readonly machine: Machine;
  readonly conflicts: Conflicts;
  /** Polls that change something on every run. Settling leaves them out, or it would never end. */
  readonly restless = new Set<Operation>();
  private readonly invariantsOn: ReadonlyMap<string, readonly { readonly invariant: Invariant }[]>;
  private readonly mirrorsOn: ReadonlyMap<string, readonly { readonly mirror: DeclaredMirror }[]>;
  private readonly ranges = new Map<Column, ColumnRange>();

  constructor(
    readonly design: Design,
    readonly budget: Budget,
  ) {
    this.usage = usageOf(design);
    this.roles = rolesOf(design);
    this.scale = scaleOf(design, this.usage);
    this.machine = new Machine(design, this.scale.step);
    this.conflicts = new Conflicts(design);
    const invariants = design.invariants.map((invariant) => ({
      ...invariant,
      never: this.scale.statement(invariant.never),
    }));
    this.invariantsOn = groupBy(
      invariants.flatMap((invariant) =>
        [...tablesIn(invariant.never, design), ...resourcesRead(invariant.never).map((name) => `resource ${name}`)].map(
          (place) => ({ place, invariant }),
        ),
      ),
      ({ place }) => place,
    );
    const placesOf = (mirror: DeclaredMirror): string[] => [
      ...tablesIn(mirror.query, design),
      "resource" in mirror ? `resource ${mirror.resource.name}` : mirror.entity.name,
    ];
    this.mirrorsOn = groupBy(
      mirrorsOf(design).flatMap((mirror) => placesOf(mirror).map((place) => ({ place, mirror }))),
      ({ place }) => place,
    );
  }

  rangeOf(entity: Entity, column: Column): ColumnRange {
    return remembered(this.ranges, column, () => columnRange(this.usage, entity, column));
  }

  /** These tables and resources, with all that a valid state of them involves: parents, invariants and mirrors. */
  scopeOfData(firstTables: Iterable<string>, firstResources: Iterable<string> = []): Scope {
    const [tables, resources] = [new Set(firstTables), new Set(firstResources)];
    const places = [...[...resources].map((name) => `resource ${name}`), ...tables];
    const invariants = new Set(
      places.flatMap((place) => this.invariantsOn.get(place) ?? []).map(({ invariant }) => invariant),
    );
    const mirrors = new Set(places.flatMap((place) => this.mirrorsOn.get(place) ?? []).map(({ mirror }) => mirror));
    for (const { never } of invariants) {
      for (const table of tablesIn(never, this.design)) tables.add(table);
      for (const resource of resourcesRead(never)) resources.add(resource);
    }
    for (const mirror of mirrors) {
      for (const table of tablesIn(mirror.query, this.design)) tables.add(table);
      if ("resource" in mirror) resources.add(mirror.resource.name);
      else tables.add(mirror.entity.name);
    }
    for (const table of tables) for (const parent of parentsOf(table, this.design)) tables.add(parent);
    return {
      operations: [],
      tables: [...tables],
      resources: [...resources],
      externals: [],
      invariants: [...invariants],
      mirrors: [...mirrors],
    };
  }

  readonly scopeOf = memoised((operation: Operation): Scope => {
    const operations = unique([operation, ...this.conflicts.downstreamOf(operation)]);
    const usedMemory = operations
      .flatMap((member) => resourcesTouched(footprintOf(member, this.design)))
      .filter((name) => named(this.design.resources, name)?.in === "memory");
    const reloads = this.machine
      .operationsOn("startup")
      .filter(
        (startup) =>
          resourcesTouched(footprintOf(startup, this.design)).some((name) => usedMemory.includes(name)) ||
          this.conflicts.collide(startup, operation),
      );
    const footprints = [...operations, ...reloads].map((member) => footprintOf(member, this.design));
    const tables = footprints.flatMap((footprint) => [
      ...tablesTouched(footprint),
      ...tablesBelow(footprint.deletes, this.design),
    ]);
    const externals = footprints.flatMap(({ calls }) =>
      [...calls].flatMap((name) => [name, familyOf(name, this.design) ?? name]),
    );
    return {
      ...this.scopeOfData(tables, footprints.flatMap(resourcesTouched)),
      operations: unique([...operations, ...reloads]),
      externals: unique(externals),
    };
  });

  scopeOfAll(operations: readonly Operation[]): Scope {
    const scopes = unique(operations).map(this.scopeOf);
    if (scopes.length === 1) return scopes[0] as Scope;
    const all = <Item>(pick: (scope: Scope) => readonly Item[]): Item[] => unique(scopes.flatMap(pick));
    return {
      operations: all((scope) => scope.operations),
      tables: all((scope) => scope.tables),
      resources: all((scope) => scope.resources),
      externals: all((scope) => scope.externals),
      invariants: all((scope) => scope.invariants),
      mirrors: all((scope) => scope.mirrors),
    };
  }

  /** Whether the design says of some value in the scope that it never falls. */
  hasMonotonic({ tables, resources }: Scope): boolean {
    return (
      tables.some((table) => named(this.design.entities, table)?.monotonic.length) ||
      resources.some((name) => named(this.design.resources, name)?.monotonic)
    );
  }

  /** Whether the operation or its consumers hold a number against another, or write one in a way that `counts`. */
  private usesNumbers(operation: Operation, counts: (slot: Slot, term: Term) => boolean): boolean {
    const isNumber = ({ slots, counts, traits, reads }: Term): boolean =>
      (counts.length > 0 && !traits.includes("rows")) ||
      slots.some((slot) => isSolvedFor(this.usage, slot)) ||
      reads.some(this.usage.limitsRowCount);
    const uses = ({ tests, assignments }: ValueFlow): boolean =>
      tests.some(({ left, right }) => isNumber(left) || isNumber(right)) ||
      assignments.some(({ slot, term }) => isSolvedFor(this.usage, slot) && counts(slot, term));
    const { invariants, mirrors } = this.scopeOf(operation);
    const flows = this.conflicts.withConsumers(operation).map((member) => flowOf(member, this.design));
    return invariants.length + mirrors.length > 0 || flows.some(uses);
  }

  /** Whether other numbers could change what an operation does, or whether its result is right. */
  readonly weighsNumbers = memoised((operation: Operation): boolean => this.usesNumbers(operation, () => true));

  /** Whether it could come up against a limit. One that only stores or raises numbers which nothing bounds cannot. */
  readonly meetsLimits = memoised((operation: Operation): boolean =>
    this.usesNumbers(operation, (slot, term) => {
      // More parts than a plain sum has may hide a `least` or a `greatest`.
      const isPlain = term.slots.length + term.literals.length <= (term.traits.includes("arithmetic") ? 2 : 1);
      const hasChecks = Boolean(named(this.design.entities, partsOf(slot).owner)?.checks.length);
      return (
        !isPlain ||
        hasChecks ||
        this.usage.isMonotonic(slot) ||
        this.usage.isLowered(slot, new Set(this.conflicts.withConsumers(operation)))
      );
    }),
  );

  /** Whether an operation can change anything that outlasts it. */
  acts(operation: Operation): boolean {
    const footprint = footprintOf(operation, this.design);
    const hasEffect = [...footprint.calls].some((name) => named(this.design.externals, name)?.effect !== "none");
    return (
      hasEffect ||
      tablesWritten(footprint).length + footprint.puts.size + footprint.removes.size + footprint.publishes.size > 0
    );
  }
}
