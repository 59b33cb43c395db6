import { unique } from "../../model/collections.js";
import { named, type Operation, type Resource } from "../../model/design.js";
import type { Row, Value } from "../../model/sql.js";
import { allSteps } from "../../model/steps.js";
import { footprintOf, footprintOfStatement, resourcesTouched, statementsOfStep } from "../access/footprint.js";
import { rowOf } from "../access/of-instructions.js";
import { isMirrorColumn, tablesIn } from "../declared-rules.js";
import { flowOf } from "../flow.js";
import type { Lab } from "../lab.js";
import { columnSlot, partsOf, resourceSlot, type Slot } from "../slots.js";
import { entriesOf, rowsOf, withEntries, withRows } from "./data.js";
import { type ParameterDimension, parameterDimensions } from "./parameters.js";
import { givenTables } from "./seed.js";
import { isNumeric, namedValues, nth, numberRange } from "./values.js";
import type { Start } from "./world.js";

/** The ways in which one run of an operation can differ from another. The first choice of each is the usual one. */

/** A change to the start data that needs no operation's doing. */
interface DataDimension {
  readonly name: string;
  /** The choices after the first, which leaves the data as it is. */
  readonly changes: readonly ((start: Start, params: Row) => Start)[];
}

export interface Dimensions {
  readonly parameters: readonly ParameterDimension[];
  readonly data: readonly DataDimension[];
}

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
  return values.length > 0 ? [{ name: slot, changes: values.map(change) }] : [];
}

/** A resource that holds a number, or that only the outside world writes, may hold anything. */
function freeValuesOf({ usage }: Lab, { name, mirrors, initial }: Resource): readonly Value[] {
  const slot = resourceSlot(name);
  const { kind, isMeasured, isKey } = usage.domainOf(slot);
  if (mirrors) return [];
  if (isNumeric(kind) && isMeasured && !isKey) return numberRange(usage, slot, initial).free;
  return usage.writesTo(slot).length === 0 ? [...namedValues(usage, slot), nth(kind, 0)] : [];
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

function resourceDimension(lab: Lab, operation: Operation, name: string): DataDimension[] {
  const { usage, design } = lab;
  const slot = resourceSlot(name);
  const resource = named(design.resources, name);
  const values = resource ? freeValuesOf(lab, resource) : [];
  const makesEntries =
    (usage.writesTo(slot).length === 0 || usage.isQuantity(slot)) && resource?.boundedBy === undefined;
  const change =
    (value: Value) =>
    (start: Start, params: Row): Start => {
      const existing = entriesOf(start, name).map(({ key }) => ({ key, value }));
      if (existing.length > 0) return withEntries(start, name, existing);
      return makesEntries ? withEntries(start, name, [{ key: keyUsed(lab, operation, name, params), value }]) : start;
    };
  return values.length > 0 ? [{ name: slot, changes: values.map(change) }] : [];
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

export function dimensionsOf(lab: Lab, operation: Operation): Dimensions {
  return {
    parameters: parameterDimensions(lab, operation),
    data: [
      ...steeringColumns(lab, operation).flatMap((slot) => columnDimension(lab, slot)),
      ...resourcesTouched(footprintOf(operation, lab.design)).flatMap((name) =>
        resourceDimension(lab, operation, name),
      ),
      ...absenceDimensions(lab, operation, givenTables(lab)),
      ...singleRowDimensions(lab, operation, givenTables(lab)),
    ],
  };
}
