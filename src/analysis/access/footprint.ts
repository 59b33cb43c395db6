import { memoised, unique } from "../../model/collections.js";
import { type Design, named, type Operation } from "../../model/design.js";
import type { Entity } from "../../model/entity.js";
import type { Select, Statement } from "../../model/sql.js";
import { allSteps, expressionsOfStep, type Step, statementOf } from "../../model/steps.js";
import { columnsNamedIn, joinedUpdatesOf } from "../../sql/columns.js";
import type { ColumnsOf } from "../../sql/output-names.js";
import { columnOwners, resourcesRead, tablesRead } from "../../sql/scope.js";
import { fieldsSetBy, fieldsUsedBy, statementsOfTriggers, triggersFiredBy } from "../../sql/triggered.js";
import { itemsOf, queriesOf, rowUpdateOf, sourceNames, statementsIn } from "../../sql/walk.js";
import { referrersOf } from "./references.js";

/** What steps can touch, with their triggers. What foreign keys add is in `conflicts.ts`. */
export interface Footprint {
  /** By table, the columns read or tested. A table with none is read only for which rows it has. */
  readonly reads: ReadonlyMap<string, ReadonlySet<string>>;
  /** By table, the columns that an UPDATE or an upsert sets. */
  readonly updates: ReadonlyMap<string, ReadonlySet<string>>;
  readonly inserts: ReadonlySet<string>;
  readonly deletes: ReadonlySet<string>;
  /** Tables read with FOR UPDATE or FOR SHARE. */
  readonly rowLocks: ReadonlySet<string>;
  /** Resources, by how they are used: `get` and `for`; `set` and `add`; `remove` and `clear`; `lock`. */
  readonly gets: ReadonlySet<string>;
  readonly puts: ReadonlySet<string>;
  readonly removes: ReadonlySet<string>;
  readonly mutexes: ReadonlySet<string>;
  readonly publishes: ReadonlySet<string>;
  readonly calls: ReadonlySet<string>;
}

type Schema = Pick<Design, "entities">;

class Collector implements Footprint {
  readonly reads = new Map<string, Set<string>>();
  readonly updates = new Map<string, Set<string>>();
  readonly inserts = new Set<string>();
  readonly deletes = new Set<string>();
  readonly rowLocks = new Set<string>();
  readonly gets = new Set<string>();
  readonly puts = new Set<string>();
  readonly removes = new Set<string>();
  readonly mutexes = new Set<string>();
  readonly publishes = new Set<string>();
  readonly calls = new Set<string>();
}

export const columnsIn = memoised(
  (entities: readonly Entity[]): ColumnsOf =>
    (table) =>
      named(entities, table)?.columns.map(({ name }) => name),
);

function note(columns: Map<string, Set<string>>, table: string, names: readonly string[] = []): void {
  const known = columns.get(table) ?? new Set();
  for (const name of names) known.add(name);
  columns.set(table, known);
}

/** What one statement does by itself, without those nested in it. */
function collectPart(part: Statement, columnsOf: ColumnsOf, into: Collector): void {
  const tables = part.kind === "select" ? sourceNames(part).filter(columnsOf) : [part.table];
  if (itemsOf(part).some((item) => item.kind === "all")) {
    for (const table of tables) note(into.reads, table, columnsOf(table));
  }
  if (part.kind !== "select") collectWrite(part, into);
  else if (part.entries) into.gets.add(part.entries.resource);
  else if (part.lock) for (const table of tables) into.rowLocks.add(table);
}

function collectWrite(write: Exclude<Statement, { kind: "select" }>, into: Collector): void {
  if (write.kind !== "insert" || write.onConflict) note(into.reads, write.table);
  if (write.kind === "insert") into.inserts.add(write.table);
  if (write.kind === "insert" && write.onConflict?.replaces) into.deletes.add(write.table);
  if (write.kind === "delete") into.deletes.add(write.table);
  const columns = rowUpdateOf(write)?.set?.map(({ column }) => column);
  if (columns) note(into.updates, write.table, columns);
  for (const { table, column } of joinedUpdatesOf(write)) note(into.updates, table, [column]);
}

/** What the database does by itself when columns change: generated columns, and `ON UPDATE` of both kinds. */
function collectImplied(entities: readonly Entity[], into: Collector): void {
  for (const [table, columns] of into.updates) {
    for (const { name, computed, stamped } of named(entities, table)?.columns ?? []) {
      if (stamped || (computed && columnsNamedIn(computed).some((each) => columns.has(each)))) columns.add(name);
    }
    for (const { child, reference } of referrersOf(table, { entities })) {
      if (reference.onUpdate && reference.parentColumns.some((each) => columns.has(each)))
        note(into.updates, child.name, reference.columns);
    }
  }
}

function collectStatement(statement: Statement, { entities }: Schema, into: Collector): void {
  const triggers = triggersFiredBy(statement, entities);
  for (const [trigger, { name }] of triggers) note(into.reads, name, fieldsUsedBy(trigger));
  for (const [trigger, { name }] of triggers)
    if (fieldsSetBy(trigger).length > 0) note(into.updates, name, fieldsSetBy(trigger));
  for (const each of [statement, ...statementsOfTriggers([...triggers.keys()])])
    collectOwn(each, columnsIn(entities), into);
  collectImplied(entities, into);
}

function collectOwn(statement: Statement, columnsOf: ColumnsOf, into: Collector): void {
  for (const table of tablesRead(statement)) note(into.reads, table);
  for (const [{ name }, table] of columnOwners(statement, columnsOf)) note(into.reads, table, [name]);
  for (const part of statementsIn(statement)) collectPart(part, columnsOf, into);
}

/** A step's statement, or the subqueries of its expressions. */
export function statementsOfStep(step: Step): Statement[] {
  const statement = statementOf(step);
  return statement ? [statement] : expressionsOfStep(step).flatMap(queriesOf);
}

function collectStep(step: Step, schema: Schema, into: Collector): void {
  for (const statement of statementsOfStep(step)) collectStatement(statement, schema, into);
  if (step.kind === "get" || (step.kind === "set" && step.ifAbsent) || (step.kind === "add" && step.result))
    into.gets.add(step.place.resource);
  if (step.kind === "control" && step.control.kind === "lock tables") {
    for (const { table } of step.control.locks) into.rowLocks.add(table);
  }
  if (step.redis?.result !== undefined && "place" in step) into.gets.add(step.place.resource);
  if (step.kind === "forEntries") into.gets.add(step.resource);
  if (step.kind === "set" || step.kind === "add" || step.kind === "expire") into.puts.add(step.place.resource);
  if (step.kind === "remove") into.removes.add(step.place.resource);
  if (step.kind === "clear") into.removes.add(step.resource);
  if (step.kind === "lock") into.mutexes.add(step.place.resource);
  if (step.kind === "publish" || step.kind === "cancel") into.publishes.add(step.queue);
  if (step.kind === "call") into.calls.add(step.external);
}

function footprintCache<Subject extends object>(
  collect: (subject: Subject, schema: Schema, into: Collector) => void,
): (subject: Subject, schema: Schema) => Footprint {
  const bySchema = memoised((entities: readonly Entity[]) =>
    memoised((subject: Subject): Footprint => {
      const collector = new Collector();
      collect(subject, { entities }, collector);
      return collector;
    }),
  );
  return (subject, { entities }) => bySchema(entities)(subject);
}

export const footprintOfStatement = footprintCache(collectStatement);

/** Of the step itself, without its blocks. */
export const footprintOfStep = footprintCache(collectStep);

export const footprintOf = footprintCache((operation: Operation, schema, into) => {
  for (const step of allSteps(operation.steps)) collectStep(step, schema, into);
});

export function tablesWritten({ inserts, updates, deletes }: Footprint): string[] {
  return unique([...inserts, ...updates.keys(), ...deletes]);
}

export function tablesTouched(footprint: Footprint): string[] {
  return unique([...footprint.reads.keys(), ...tablesWritten(footprint)]);
}

export function resourcesWritten({ puts, removes }: Footprint): string[] {
  return unique([...puts, ...removes]);
}

export function resourcesTouched(footprint: Footprint): string[] {
  return unique([...footprint.gets, ...resourcesWritten(footprint)]);
}

export function tablesIn(query: Select, design: Design): string[] {
  return [...footprintOfStatement(query, design).reads.keys()];
}

/** The tables and the resources that a rule's query reads. */
export function subjectsIn(query: Select, design: Design): string[] {
  return [...tablesIn(query, design), ...resourcesRead(query)];
}
