/** The patterns that make a repeat, a late message or a crash harmless, as far as their shape shows. */

import { isWrite, readsOf, statementsOf, stepsOf, type TableWrite, writesTo } from "../../analysis/access/of-tables.js";
import { isPeriodic } from "../../analysis/resources.js";
import { ordersWrites } from "../../analysis/roles/version.js";
import { columnNamesIn, insertedInto } from "../../analysis/statements.js";
import { isInTransaction, isMadeAfresh } from "../../analysis/steps.js";
import { listed } from "../../analysis/wording.js";
import { unique } from "../../model/collections.js";
import { type Design, named, type Operation } from "../../model/design.js";
import type { Entity } from "../../model/entity.js";
import type { Safeguard } from "../../model/report.js";
import type { Expr, Statement } from "../../model/sql.js";
import { allExpressions, rowUpdateOf } from "../../sql/walk.js";

function calls(node: Expr | Statement, name: string): boolean {
  return allExpressions(node).some((expr) => expr.kind === "call" && expr.name === name);
}

/** A key that is made afresh on each attempt keeps nothing from happening twice. */
function keyedCalls(operation: Operation): string[] {
  return stepsOf(operation).flatMap((step) =>
    step.kind === "call" && step.key && !isMadeAfresh(operation, step.key)
      ? [`idempotency key on ${step.external}`]
      : [],
  );
}

/** The first write of a transaction stores the message's or request's own key, under a unique key. */
function receipts(design: Design, operation: Operation): string[] {
  const [first, ...rest] = statementsOf(operation).filter(isWrite);
  const entity = first && named(design.entities, first.statement.table);
  const insert = first?.statement;
  if (!entity || insert?.kind !== "insert" || insert.onConflict?.set || rest.length === 0 || !isInTransaction(first))
    return [];
  const isGiven = (column: string): boolean => insertedInto(entity, insert, column)[0]?.kind === "variable";
  const key = entity.keys.find(({ kind, columns }) => kind !== "index" && columns.every(isGiven));
  if (key && operation.trigger.kind === "queue") return [`inbox in ${entity.name}`];
  return key?.columns.some((name) => /idempoten|request|key/i.test(name)) ? [`idempotency key in ${entity.name}`] : [];
}

function versionGuards(entity: Entity, { statement }: TableWrite): string[] {
  const { set = [], where } = rowUpdateOf(statement) ?? {};

  return set
    .filter(({ column }) => ordersWrites(entity, column) && columnNamesIn(where).includes(column))
    .map(({ column }) => `version guard on ${entity.name}.${column}`);
}

/** A time that one operation sets when it takes a row, and a periodic one compares with the clock to take it back. */
function leases(design: Design, entity: Entity): Safeguard[] {
  const writes = writesTo(design, entity.name);
  const stamped = writes.flatMap(({ statement }) =>
    statement.kind === "update"
      ? statement.set.filter(({ value }) => calls(value, "now")).map(({ column }) => column)
      : [],
  );
  const updaters = new Set(writes.filter(({ statement }) => statement.kind === "update").map((use) => use.operation));
  const sweepers = [...writes, ...readsOf(design, entity.name)].filter(({ operation, statement }) => {
    const where = statement.kind === "insert" ? undefined : statement.where;
    const comparesStamp = where && calls(where, "now") && columnNamesIn(where).some((name) => stamped.includes(name));
    return comparesStamp && isPeriodic(operation) && updaters.has(operation);
  });
  const names = unique(sweepers.map(({ operation }) => operation.name));
  return names.length > 0 ? [{ subject: entity.name, technique: `lease with a sweeper (${listed(names)})` }] : [];
}

function techniquesOf(design: Design, operation: Operation): string[] {
  const guards = statementsOf(operation)
    .filter(isWrite)
    .flatMap((write) => {
      const entity = named(design.entities, write.statement.table);
      return entity ? versionGuards(entity, write) : [];
    });
  return [...keyedCalls(operation), ...receipts(design, operation), ...guards];
}

export function consistencySafeguards(design: Design): Safeguard[] {
  return [
    ...design.operations.flatMap((operation) =>
      techniquesOf(design, operation).map((technique) => ({ subject: operation.name, technique })),
    ),
    ...design.queues.flatMap(({ name, deadLetter }) =>
      deadLetter ? { subject: name, technique: `dead-letter queue (${deadLetter})` } : [],
    ),
    ...design.entities.flatMap((entity) => leases(design, entity)),
  ];
}
