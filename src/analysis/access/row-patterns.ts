/** The rows, entries and lanes that the steps of an operation can touch, in terms of its variables. */

import { memoised } from "../../model/collections.js";
import { type Design, named } from "../../model/design.js";
import { ENGINES, engineOf, enginesOf } from "../../model/engines/index.js";
import type { Entity } from "../../model/entity.js";
import type { Expr, Statement } from "../../model/sql.js";
import type { Step } from "../../model/steps.js";
import type { Machine } from "../../simulate/machine.js";
import type { Program } from "../../simulate/program/types.js";
import { lockFunction } from "../../sql/functions.js";
import { factsOfStatement } from "../../sql/stores.js";
import { allExpressions, equalitiesOf, sourcesOf, statementsIn } from "../../sql/walk.js";
import { orderedFamilyOf, overlaps } from "./conflicts.js";
import { type Footprint, footprintOf, footprintOfStatement, footprintOfStep, tablesWritten } from "./footprint.js";
import { tablesBelow } from "./references.js";
import { needsWriteLock, writeLockOf } from "./write-locks.js";

/** A part of one table, resource, queue or external, as the steps name it. */
interface Pattern {
  readonly name: string;
  readonly writes: boolean;
  /** What the values that divide it must equal; undefined for one that is left open. */
  readonly pins: readonly (Expr | undefined)[];
}

function whole(name: string, writes: boolean): Pattern {
  return { name, writes, pins: [] };
}

const updatedIn = memoised((design: Design): ReadonlySet<string> => {
  const updates = design.operations.flatMap((operation) => [...footprintOf(operation, design).updates]);
  return new Set(updates.flatMap(([table, columns]) => [...columns].map((column) => `${table}.${column}`)));
});

/** Rows that differ in one of these never meet: it does not change, and no unique key spans two of its values. */
function dividingColumns(entity: Entity, design: Design): string[] {
  const { name: table, columns, keys, references, exclusions, triggers } = entity;
  // InnoDB also locks the gaps between rows, and a filter can name any column.
  const { locksGaps, upsertsByFilter } = ENGINES[engineOf(design, entity)];
  if (locksGaps || upsertsByFilter || exclusions || triggers) return [];
  const unique = keys.filter(({ kind }) => kind !== "index");
  if (unique.some(({ parts }) => parts)) return [];
  const chosen = unique.filter((key) => !key.columns.some((name) => named(columns, name)?.serial));
  const isCleared = (name: string): boolean =>
    references.some((reference) => reference.onDelete.startsWith("set") && reference.columns.includes(name));
  return columns
    .filter(({ kind, computed }) => !computed && kind !== "time" && kind !== "boolean")
    .map(({ name }) => name)
    .filter((name) => !updatedIn(design).has(`${table}.${name}`) && !isCleared(name))
    .filter((name) => chosen.every((key) => key.columns.includes(name)));
}

/** The variable that gets the serial key of the row which a statement adds. */
export function newKeyOf(statement: Statement, { columns }: Entity): { name: string; column: string } | undefined {
  if (statement.kind !== "insert" || statement.onConflict || statement.values.length !== 1) return undefined;
  if (statement.columns.length === 0 || statement.columns.some((name) => named(columns, name)?.serial))
    return undefined;
  for (const item of statement.returning) {
    if (item.kind === "value" && item.expr.kind === "column" && named(columns, item.expr.name)?.serial)
      return { name: item.alias ?? item.expr.name, column: item.expr.name };
  }
  return undefined;
}

/** What each column must equal in every row that a statement on this table alone touches. */
function valuesIn(statement: Statement, entity: Entity): ((column: string) => Expr | undefined) | undefined {
  if (statementsIn(statement).length > 1) return undefined;
  if (statement.kind !== "insert") {
    const equalities = equalitiesOf(statement.where);
    if (sourcesOf(statement).length > Number(statement.kind === "select")) return undefined;
    return (name) => equalities.find(({ column }) => column.name === name)?.value;
  }
  const { columns, values } = statement;
  if (values.length !== 1 || columns.length === 0 || columns.some((name) => named(entity.columns, name)?.serial))
    return undefined;
  const made = newKeyOf(statement, entity);
  return (name) => (name === made?.column ? { kind: "variable", name: made.name } : values[0]?.[columns.indexOf(name)]);
}

/** The tables in which something that runs or is asked later can see which row came first. */
const judgedTables = memoised((design: Design): ReadonlySet<string> => {
  const queries = [
    ...design.invariants.map(({ never }) => never),
    ...design.entities.flatMap(({ mirrors }) => mirrors.map(({ query }) => query)),
    ...design.resources.flatMap(({ mirrors }) => mirrors?.query ?? []),
  ];
  const footprints = [
    ...queries.map((query) => footprintOfStatement(query, design)),
    ...design.operations.filter(({ trigger }) => trigger.kind === "poll").map((poll) => footprintOf(poll, design)),
  ];
  return new Set(footprints.flatMap(({ reads }) => [...reads.keys()]));
});

/** A rule that must always hold looks at the states on the way, so it ties all who can change its answer. */
function invariantsMovedBy({ inserts, deletes, updates }: Footprint, design: Design): Pattern[] {
  const filled = new Set([...inserts, ...deletes, ...tablesBelow(deletes, design)]);
  const isMoved = ([table, columns]: [string, ReadonlySet<string>]): boolean =>
    filled.has(table) || overlaps(updates.get(table) ?? new Set(), columns);
  return design.invariants
    .filter(({ when, never }) => when === "always" && [...footprintOfStatement(never, design).reads].some(isMoved))
    .map(({ name }) => whole(`invariant ${name}`, true));
}

/** What foreign keys look at and change. In PostgreSQL, their check of a parent ignores its other columns. */
function keyPatterns({ inserts, deletes, updates, rowLocks }: Footprint, design: Design): Pattern[] {
  const isKey = (table: string, column: string): boolean =>
    named(design.entities, table)?.keys.some(({ columns }) => columns.includes(column)) === true;
  const rekeyed = [...updates]
    .filter(([table, columns]) => [...columns].some((column) => isKey(table, column)))
    .map(([table]) => table);
  const checked = enginesOf(design).some((engine) => ENGINES[engine].locksGaps) ? "table" : "keys";
  return [
    ...[...inserts, ...updates.keys(), ...deletes]
      .flatMap((table) => named(design.entities, table)?.references.filter(({ enforced }) => enforced) ?? [])
      .map(({ parent }) => whole(`${checked} ${parent}`, false)),
    ...tablesBelow([...deletes, ...rekeyed], design).flatMap((child) => [
      whole(`table ${child}`, true),
      whole(`keys ${child}`, true),
    ]),
  ].concat(
    [...inserts, ...deletes, ...rekeyed, ...rowLocks].flatMap((table) =>
      tablesBelow([table], design).length > 0 ? whole(`keys ${table}`, true) : [],
    ),
  );
}

function statementPatterns(statement: Statement, design: Design): Pattern[] {
  const footprint = footprintOfStatement(statement, design);
  const written = tablesWritten(footprint);
  const tables = new Set([...footprint.reads.keys(), ...written]);
  const locksReads = factsOfStatement(design, statement).locksGaps === true && written.length > 0;
  const writer = writeLockOf(statement, design);
  const onTable = (table: string): Pattern => {
    const entity = tables.size === 1 ? named(design.entities, table) : undefined;
    const equals = entity && valuesIn(statement, entity);
    const writes = locksReads || written.includes(table) || footprint.rowLocks.has(table);
    return { name: `table ${table}`, writes, pins: equals ? dividingColumns(entity, design).map(equals) : [] };
  };
  const isNumbered = (table: string): boolean =>
    judgedTables(design).has(table) && named(design.entities, table)?.columns.some(({ serial }) => serial) === true;
  const isAdvisory = allExpressions(statement).some((expr) => expr.kind === "call" && lockFunction(expr.name));
  return [
    ...[...tables].map(onTable),
    ...keyPatterns(footprint, design),
    ...(writer ? [whole(writer, needsWriteLock(statement))] : []),
    ...[...footprint.inserts].filter(isNumbered).map((table) => whole(`serial ${table}`, true)),
    ...invariantsMovedBy(footprint, design),
    ...(isAdvisory ? [whole("advisory locks", true)] : []),
  ];
}

function lanePattern(design: Design, queue: string, fieldOf: (name: string) => Expr | undefined): Pattern[] {
  const { ordered, orderedBy } = named(design.queues, queue) ?? {};
  if (!ordered && orderedBy === undefined) return [];
  return [{ name: `queue ${queue}`, writes: true, pins: orderedBy === undefined ? [] : [fieldOf(orderedBy)] }];
}

function stepPatterns(step: Step, design: Design): Pattern[] {
  if (step.kind === "publish") return lanePattern(design, step.queue, (name) => named(step.fields, name)?.value);
  if (step.kind === "control")
    return [...footprintOfStep(step, design).rowLocks].flatMap((table) => [
      whole(`table ${table}`, true),
      whole(`keys ${table}`, true),
    ]);
  if ("resource" in step) return [whole(`resource ${step.resource}`, step.kind === "clear")];
  if ("place" in step) {
    const { resource, key } = step.place;
    return [{ name: `resource ${resource}`, writes: step.kind !== "get", pins: key.length === 1 ? key : [] }];
  }
  if (step.kind !== "call") return [];
  const family = orderedFamilyOf(step.external, design);
  return [
    ...(step.key ? [{ name: `keys of ${step.external}`, writes: true, pins: [step.key] }] : []),
    ...(family ? [{ name: `external ${family}`, writes: true, pins: step.args.slice(0, 1) }] : []),
  ];
}

export const patternsIn = memoised(({ design }: Machine) =>
  memoised(({ instructions, operation: { trigger } }: Program): Pattern[] => [
    ...(trigger.kind === "queue" ? lanePattern(design, trigger.queue, (name) => ({ kind: "variable", name })) : []),
    ...instructions.flatMap(({ statement, step }) => [
      ...(statement ? statementPatterns(statement, design) : []),
      ...(step ? stepPatterns(step, design) : []),
    ]),
  ]),
);
