import {
  footprintOf,
  footprintOfStatement,
  resourcesTouched,
  statementsOfStep,
  tablesIn,
  tablesTouched,
} from "../../../analysis/access/footprint.js";
import { rowOf } from "../../../analysis/access/of-instructions.js";
import { isOrdering } from "../../../analysis/dataflow/comparisons.js";
import { flowOf } from "../../../analysis/dataflow/flow.js";
import { columnSlot, partsOf, resourceSlot, type Slot } from "../../../analysis/dataflow/slots.js";
import { isMirrorColumn } from "../../../analysis/state/declared-mirrors.js";
import { memoised, unique } from "../../../model/collections.js";
import { named, type Operation, type Resource } from "../../../model/design.js";
import { givenLifetimeOf } from "../../../model/lifetimes.js";
import type { Row, Value } from "../../../model/sql.js";
import { allSteps } from "../../../model/steps.js";
import type { Lab } from "../../prepared-design.js";
import { withForms } from "../../symbolic/data-formulas.js";
import type { Tracked } from "../../symbolic/decisions.js";
import { formOf, unknownOf } from "../../symbolic/linear.js";
import { leastOf, namedValues, nth } from "../data/column-values.js";
import { entriesOf, rowsOf, withEntries, withRows } from "../data/data.js";
import { givenTables } from "../data/given-tables.js";
import { partlyNamedKeyOf } from "../data/partial-keys.js";
import { isLoadedStock, keyTimesPassing, timesPassing } from "../data/redis-values.js";
import type { Start } from "../data/world.js";
import type { DataChange, DataDimension, Dimensions } from "./dimensions.js";
import { parameterDimensions } from "./parameter-choices.js";

/** The ways in which one run of an operation can differ from another. The first choice of each is the usual one. */

function columnDimension(lab: Lab, slot: Slot): DataDimension[] {
  const { owner, name } = partsOf(slot);
  const entity = named(lab.design.entities, owner);
  const column = lab.usage.columnAt(slot);
  if (!entity || !column || isMirrorColumn(lab.design, owner, name)) return [];
  const { free, allows } = lab.rangeOf(entity, column);
  const values = lab.usage.isKeyColumn(slot) ? free.filter((value) => value === null) : free;
  const change =
    (value: Value) =>
    (start: Start): Start => {
      const rows = rowsOf(start, owner);
      const changes = (row: Row): boolean => row[name] !== value && allows(row[name] ?? null, value);
      if (!rows.some(changes)) return start;
      return withRows(
        start,
        owner,
        rows.map((row) => (changes(row) ? { ...row, [name]: value } : row)),
      );
    };
  const changes = [...values.map(change), ...firstRowApart(lab, slot)];
  return changes.length > 0 ? [{ name: slot, changes }] : [];
}

/** Given rows are alike. Where a column that nothing writes is held against another row's, the first may differ. */
function firstRowApart(lab: Lab, slot: Slot): DataChange[] {
  const { usage } = lab;
  const { owner, name } = partsOf(slot);
  const { kind, offset, isMeasured } = usage.domainOf(slot);
  const isMatched = usage
    .testsOf(slot)
    .some((test) => !isOrdering(test) && test.right.slots.some((other) => partsOf(other).kind === "column"));
  const isFree = givenTables(lab).has(owner) && usage.writesTo(slot).length === 0 && !usage.isKeyColumn(slot);
  if (!isMatched || !isFree || isMeasured) return [];
  const apart: DataChange = (start) => {
    const [first, ...rest] = rowsOf(start, owner);
    const others = [...namedValues(usage, slot), nth(kind, offset), nth(kind, offset + 1)];
    const value = others.find((other) => other !== first?.[name]) ?? null;
    return first && rest.every((row) => row[name] === first[name])
      ? withRows(start, owner, [{ ...first, [name]: value }, ...rest])
      : start;
  };
  return [apart];
}

/** A number that nothing in the design raises is put there from outside. */
function openNumberIn({ usage }: Lab, resource: Resource): Tracked | undefined {
  const { name, initial } = resource;
  const slot = resourceSlot(name);
  if (
    !usage.isAmount(slot) ||
    !(usage.isNeverRaised(slot) || isLoadedStock(usage, resource)) ||
    (initial && usage.isLowered(slot))
  )
    return undefined;
  const value = typeof initial === "number" && Number.isInteger(initial) && initial > 0 ? initial : 2;
  return { value, form: formOf(unknownOf("stored", value, leastOf(usage, slot))) };
}

/** A resource that only the outside world writes may hold anything. */
function freeValuesOf(lab: Lab, resource: Resource): readonly Tracked[] {
  const { usage } = lab;
  const slot = resourceSlot(resource.name);
  if (resource.mirrors) return [];
  if (usage.isAmount(slot)) return [openNumberIn(lab, resource) ?? []].flat();
  const values =
    usage.writesTo(slot).length === 0 ? [...namedValues(usage, slot), nth(usage.domainOf(slot).kind, 0)] : [];
  return values.map((value) => ({ value }));
}

/** The key by which a request with these parameters first uses a resource. */
function keyUsed({ usage, design }: Lab, operation: Operation, resource: string, params: Row): Value[] {
  const { assignments, parameters } = flowOf(operation, design);
  return usage.keySlotsOf(resource).map((slot) => {
    const part = assignments.find((assignment) => assignment.slot === slot)?.term;
    const parameter = [...parameters].find(([, source]) => part?.slots.includes(source))?.[0];
    if (parameter !== undefined) return params[parameter] ?? null;
    return part?.literals[0]?.value ?? nth(usage.domainOf(slot).kind, 0);
  });
}

/** The data with this value in each of a resource's entries, or in the one that the request uses. */
export function withEntryValue(lab: Lab, operation: Operation, name: string, value: Tracked): DataChange {
  return (start, params) => {
    const existing = entriesOf(start, name).map(({ key }) => key);
    if (existing.length === 0 && named(lab.design.resources, name)?.boundedBy !== undefined) return start;
    const keys = existing.length > 0 ? existing : [keyUsed(lab, operation, name, params)];
    return withEntries(
      start,
      name,
      keys.map((key) => withForms({ key, value: value.value, ...givenLifetimeOf(lab.design, name) }, { value }, name)),
    );
  };
}

function resourceDimension(lab: Lab, operation: Operation, name: string): DataDimension[] {
  const resource = named(lab.design.resources, name);
  const changes = (resource ? freeValuesOf(lab, resource) : []).map((value): DataChange => {
    const change = withEntryValue(lab, operation, name, value);
    // A number is put there once. After that it is what the requests have left of it.
    return (start, params) => (value.form && entriesOf(start, name).length > 0 ? start : change(start, params));
  });
  changes.push(...timesPassing(lab, name), ...keyTimesPassing(lab, name));
  return changes.length > 0 ? [{ name: resourceSlot(name), changes }] : [];
}

/** The columns whose values can steer an operation, or break a rule when it writes. */
function steeringColumns(lab: Lab, operation: Operation): Slot[] {
  const { design, usage } = lab;
  const scope = lab.scopeOf(operation);
  const own = lab.conflicts.withConsumers(operation).map((member) => flowOf(member, design));
  const tested = own.flatMap(({ tests }) => tests.flatMap(({ left, right }) => [...left.slots, ...right.slots]));
  const written = own.flatMap(({ assignments }) =>
    assignments.flatMap(({ slot, term, how }) => (how === "update" ? [slot, ...term.slots] : [])),
  );
  const declared = (lab.acts(operation) ? scope.invariants : []).flatMap(({ never }) =>
    [...footprintOfStatement(never, design).reads].flatMap(([table, columns]) =>
      [...columns].map((column) => columnSlot(table, column)),
    ),
  );
  const fed = written.filter(
    (slot) => usage.domainOf(slot).isMeasured || usage.isMonotonic(slot) || usage.lifecycleAt(slot),
  );
  const feeding = own.flatMap(({ assignments }) =>
    assignments.flatMap(({ slot, term }) => (fed.includes(slot) ? term.slots : [])),
  );
  return unique([...tested, ...fed, ...feeding, ...declared]);
}

/** A table that others fill may have no row for a parent. */
function absenceDimensions(lab: Lab, operation: Operation, given: ReadonlySet<string>): DataDimension[] {
  const { invariants } = lab.scopeOf(operation);
  const read = [
    ...footprintOf(operation, lab.design).reads.keys(),
    ...invariants.flatMap(({ never }) => tablesIn(never, lab.design)),
  ];
  return unique(read)
    .filter((table) => given.has(table) && named(lab.design.entities, table)?.references.length)
    .map((table) => ({
      name: table,
      changes: [(start) => (rowsOf(start, table).length > 0 ? withRows(start, table, []) : start)],
    }));
}

/** Given rows are alike, so a lookup by anything but their key finds two. It may as well find one. */
function singleRowDimensions(lab: Lab, operation: Operation, given: ReadonlySet<string>): DataDimension[] {
  const { design } = lab;
  const searched = allSteps(operation.steps)
    .flatMap(statementsOfStep)
    .filter((statement) => statement.kind !== "insert" && !rowOf(statement, design));
  const tables = unique(
    searched.flatMap((statement) => [...footprintOfStatement(statement, design).reads.keys()]),
  ).filter((table) => given.has(table));
  const firstRow =
    (table: string) =>
    (start: Start): Start =>
      rowsOf(start, table).length > 1 ? withRows(start, table, rowsOf(start, table).slice(0, 1)) : start;
  return tables.map((table) => ({ name: `one of ${table}`, changes: [firstRow(table)] }));
}

/** Given rows differ in the last part of their key. Where a step names it in part, they may differ in another instead. */
function keyPartDimensions(lab: Lab, operation: Operation, given: ReadonlySet<string>): DataDimension[] {
  const tables = tablesTouched(footprintOf(operation, lab.design)).filter((table) => given.has(table));
  return tables.flatMap((table) => {
    const key = partlyNamedKeyOf(lab, table);
    const changes = key.slice(0, -1).map(
      (column): DataChange =>
        (start) => {
          const [first, second, ...rest] = rowsOf(start, table);
          if (!first || !second) return start;
          const { kind, offset } = lab.usage.domainOf(columnSlot(table, column));
          const same = Object.fromEntries(key.map((name) => [name, first[name] ?? null]));
          return withRows(start, table, [first, { ...second, ...same, [column]: nth(kind, offset + 1) }, ...rest]);
        },
    );
    return changes.length > 0 ? [{ name: `key of ${table}`, changes }] : [];
  });
}

const dimensionsIn = memoised((lab: Lab) => memoised((operation: Operation) => allDimensions(lab, operation)));

export function dimensionsOf(lab: Lab, operation: Operation): Dimensions {
  return dimensionsIn(lab)(operation);
}

function allDimensions(lab: Lab, operation: Operation): Dimensions {
  return {
    parameters: parameterDimensions(lab, operation),
    data: [
      ...steeringColumns(lab, operation).flatMap((slot) => columnDimension(lab, slot)),
      ...resourcesTouched(footprintOf(operation, lab.design)).flatMap((name) =>
        resourceDimension(lab, operation, name),
      ),
      ...absenceDimensions(lab, operation, givenTables(lab)),
      ...singleRowDimensions(lab, operation, givenTables(lab)),
      ...keyPartDimensions(lab, operation, givenTables(lab)),
    ],
  };
}
