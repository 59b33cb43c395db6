import { memoised, unique } from "../../model/collections.js";
import { named, type Operation } from "../../model/design.js";
import type { Row, Value } from "../../model/sql.js";
import { allSteps } from "../../model/steps.js";
import { flowOf } from "../flow.js";
import { footprintOf, footprintOfStatement, resourcesTouched, statementsOfStep } from "../footprint.js";
import type { Lab } from "../lab.js";
import { rowOf } from "../search/accesses.js";
import { columnSlot, keySlot, partsOf, resourceSlot, type Slot } from "../slots.js";
import { isMirrorColumn, tablesIn } from "../standards.js";
import { type Domain, isOrdering, valuesOf } from "../usage.js";
import { entriesOf, rowsOf, withEntries, withRows } from "./data.js";
import { isNumeric, LATER_TIMES, namedValues, nth, numberRange, numbersFor, PAST } from "./values.js";
import type { Start } from "./world.js";

/** The ways in which one run of an operation can differ from another. The first choice of each is the usual one. */

export interface ParameterDimension {
  readonly name: string;
  readonly domain: Domain;
  /** `identity` names a row or an entry; `payload` is only stored or passed on. */
  readonly role: "identity" | "payload" | "choice" | "amount";
  /** For an identity: the first thing that exists, the second, and one that does not. */
  values(start: Start): readonly Value[];
  /** For an identity: whether the value names something that exists. */
  names?(start: Start, value: Value): boolean;
}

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

function valuesAt(start: Start, slot: Slot): Value[] {
  const { kind, owner, name } = partsOf(slot);
  if (kind === "column") return rowsOf(start, owner).map((row) => row[name] ?? null);
  if (kind === "key") return entriesOf(start, owner).map(({ key }) => key[Number(name)] ?? null);
  return kind === "resource" ? entriesOf(start, owner).map(({ value }) => value) : [];
}

function identityValues(domain: Domain, slots: readonly Slot[], prefersNew: boolean): ParameterDimension["values"] {
  return (start) => {
    const existing: Value[] = unique(slots.flatMap((slot) => valuesAt(start, slot))).filter((value) => value !== null);
    const unused: Value[] = [];
    for (let index = 0; unused.length < 2; index++) {
      const value = domain.kind === "boolean" ? index === 0 : nth(domain.kind, index);
      if (domain.kind === "boolean" || !existing.includes(value)) unused.push(value);
    }
    const [fresh = null, spare = null] = unused;
    const [first = fresh, second = existing.length > 0 ? fresh : spare] = existing;
    return prefersNew ? [fresh, first, second] : [first, second, fresh];
  };
}

function parameterDimension(lab: Lab, operation: Operation, name: string, slot: Slot): ParameterDimension {
  const { usage, design } = lab;
  const domain = usage.domainOf(slot);
  const fixed = (role: ParameterDimension["role"], values: readonly Value[]): ParameterDimension => ({
    name,
    domain,
    role,
    values: () => values,
  });
  const given = operation.params && Object.hasOwn(operation.params, name) ? operation.params[name] : undefined;
  if (given?.length) return fixed("choice", given);

  const tests = usage.testsOf(slot).filter((test) => test.operation === operation);
  const compared = tests.filter((test) => !isOrdering(test)).flatMap(({ right }) => right.slots);
  const stored = flowOf(operation, design).assignments.filter(({ term }) => term.slots.includes(slot));
  const nulls = tests.some(({ right }) => valuesOf(right).includes(null)) ? [null] : [];
  const spelled = unique([
    ...tests.flatMap(({ right }) => valuesOf(right)),
    ...[...compared, ...stored.map((write) => write.slot)].flatMap((other) => namedValues(usage, other, design)),
  ]).filter((value) => value !== null);

  const isKey = domain.isKey && !stored.some((write) => write.how === "add" || usage.isQuantity(write.slot));
  if (domain.kind === "boolean") return fixed("choice", [true, false, ...nulls]);
  if (domain.kind === "time" && (!isKey || tests.some(isOrdering)))
    return fixed("choice", [...LATER_TIMES, PAST, ...nulls]);
  if (isNumeric(domain.kind) && !isKey && (domain.isMeasured || compared.length === 0)) {
    const numbers = [...numbersFor(domain, [1, 2]).filter((value) => value > 0), ...nulls];
    const refused = tests.some(({ right }) => valuesOf(right).includes(0)) ? [0] : [];
    const overwritten = stored
      .filter(({ how, term }) => how === "update" && !term.traits.includes("arithmetic"))
      .map((write) => write.slot);
    const values = (start: Start): Value[] => {
      // Storing what is already there would show nothing.
      const isStored = (value: Value): number =>
        Number(overwritten.some((other) => valuesAt(start, other)[0] === value));
      return [
        ...compared.map((other) => valuesAt(start, other)[0] ?? 0),
        ...numbers.toSorted((a, b) => isStored(a) - isStored(b)),
        ...refused,
      ];
    };
    return { name, domain, role: "amount", values };
  }
  if (spelled.length > 0 && !isKey) {
    const isOnlyTested = stored.length === 0 && compared.length === 0;
    return fixed("choice", [...spelled, ...(isOnlyTested || spelled.length === 1 ? ["other"] : []), ...nulls]);
  }
  const isLookedUp = domain.slots.some(
    (other) => partsOf(other).kind === "column" && usage.testsOf(other).some(({ right }) => right.slots.length > 0),
  );
  if (!isKey && compared.length === 0 && !isLookedUp) return fixed("payload", ["x", "y", ...nulls]);
  const { tables, resources } = lab.scopeOf(operation);
  const inScope = domain.slots.filter((other) => [...tables, ...resources].includes(partsOf(other).owner));
  const isOwnKey = (other: Slot): boolean => {
    const { owner, name: column } = partsOf(other);
    return (
      usage.isKeyColumn(other) &&
      !named(design.entities, owner)?.references.some(({ columns }) => columns.includes(column))
    );
  };
  const homes = unique([...compared, ...inScope.filter(isOwnKey), ...inScope]);
  const isCreated =
    compared.length === 0 &&
    stored.some(({ how, slot: home }) =>
      how === "insert" ? isOwnKey(home) : how === "update" && !usage.isKeyColumn(home),
    );
  return {
    name,
    domain,
    role: "identity",
    values: identityValues(domain, homes, isCreated),
    names: (start, value) => homes.some((home) => valuesAt(start, home).includes(value)),
  };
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
      return rows.some(changes)
        ? withRows(
            start,
            owner,
            rows.map((row) => (changes(row) ? { ...row, [name]: value } : row)),
          )
        : start;
    };
  return values.length > 0 ? [{ name: slot, changes: values.map(change) }] : [];
}

/** A resource that holds a number, or that only the outside world writes, may hold anything. */
function resourceDimension(lab: Lab, operation: Operation, name: string): DataDimension[] {
  const { usage, design } = lab;
  const slot = resourceSlot(name);
  const resource = named(design.resources, name);
  const domain = usage.domainOf(slot);
  if (!resource || resource.mirrors) return [];
  const isGiven = usage.writesTo(slot).length === 0;
  const isNumber = isNumeric(domain.kind) && domain.isMeasured && !domain.isKey;
  const values = isNumber
    ? numberRange(usage, slot, design, resource.initial).free
    : isGiven
      ? [...namedValues(usage, slot, design), nth(domain.kind, 0)]
      : [];
  const flow = flowOf(operation, design);
  const keyOf = (params: Row): Value[] => {
    const key: Value[] = [];
    for (let index = 0; usage.writesTo(keySlot(name, index)).length > 0; index++) {
      const part = flow.assignments.find((assignment) => assignment.slot === keySlot(name, index))?.term;
      const parameter = [...flow.parameters].find(([, source]) => part?.slots.includes(source))?.[0];
      key.push(
        parameter !== undefined
          ? (params[parameter] ?? null)
          : (part?.literals[0]?.value ?? nth(usage.domainOf(keySlot(name, index)).kind, 0)),
      );
    }
    return key;
  };
  const makesEntries = isGiven || usage.isQuantity(slot);
  const change =
    (value: Value) =>
    (start: Start, params: Row): Start => {
      const existing = entriesOf(start, name);
      if (existing.length > 0)
        return withEntries(
          start,
          name,
          existing.map(({ key }) => ({ key, value })),
        );
      return makesEntries && resource.boundedBy === undefined
        ? withEntries(start, name, [{ key: keyOf(params), value }])
        : start;
    };
  return values.length > 0 ? [{ name: slot, changes: values.map(change) }] : [];
}

/** The columns whose values can steer an operation, or break a rule when it writes. */
function steeringColumns(lab: Lab, operation: Operation): Slot[] {
  const { design, usage } = lab;
  const scope = lab.scopeOf(operation);
  const own = [operation, ...scope.operations.filter(({ trigger }) => trigger.kind === "queue")].map((member) =>
    flowOf(member, design),
  );
  const tested = own.flatMap(({ tests }) => tests.flatMap(({ left, right }) => [...left.slots, ...right.slots]));
  const written = own.flatMap(({ assignments }) =>
    assignments.flatMap(({ slot, term, how }) => (how === "update" ? [slot, ...term.slots] : [])),
  );
  const isMeasured = (slot: Slot): boolean =>
    usage.domainOf(slot).isMeasured ||
    named(design.entities, partsOf(slot).owner)?.monotonic.includes(partsOf(slot).name) === true;
  const isState = (slot: Slot): boolean =>
    named(design.entities, partsOf(slot).owner)?.lifecycles.some(({ field }) => field === partsOf(slot).name) === true;
  const declared = (lab.acts(operation) ? scope.invariants : []).flatMap(({ never }) =>
    [...footprintOfStatement(never, design).reads].flatMap(([table, columns]) =>
      [...columns].map((column) => columnSlot(table, column)),
    ),
  );
  const fed = written.filter((slot) => isMeasured(slot) || isState(slot));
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

/** The tables that no operation inserts into. */
export const givenTables = memoised((lab: Lab): ReadonlySet<string> => {
  const { entities, operations } = lab.design;
  const created = new Set(operations.flatMap((operation) => [...footprintOf(operation, lab.design).inserts]));
  return new Set(
    entities.filter(({ name, fedBy }) => fedBy !== undefined || !created.has(name)).map(({ name }) => name),
  );
});

export function dimensionsOf(lab: Lab, operation: Operation): Dimensions {
  const parameters = [...flowOf(operation, lab.design).parameters].filter(
    ([name]) => name !== "message_id" || operation.trigger.kind !== "queue",
  );
  return {
    parameters: parameters.map(([name, slot]) => parameterDimension(lab, operation, name, slot)),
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
