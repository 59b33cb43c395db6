/** Which store a statement goes to, and how it finds its rows there. */

import { type Design, named } from "../model/design.js";
import type { EngineFacts } from "../model/engines/facts.js";
import { ENGINES, engineOf } from "../model/engines/index.js";
import { type Entity, primaryKeyOf } from "../model/entity.js";
import type { Dialect, Expr, Insert, Select, Statement } from "../model/sql.js";
import { allSteps, expressionsOfStep, type Step, type Steps, statementOf } from "../model/steps.js";
import { isGiven } from "./known-values.js";
import { tablesRead } from "./scope.js";
import { conjuncts, equalitiesOf, queriesOf, statementsIn } from "./walk.js";

export type Stored = Pick<Design, "database" | "stores" | "entities">;

/** The table that it writes, or else the first that it reads. It decides the store. */
export function leadingTable(statement: Statement): string | undefined {
  return statement.kind === "select" ? tablesRead(statement)[0] : statement.table;
}

export function engineOfTable(design: Stored, table: string | undefined): Dialect {
  return engineOf(design, design.stores && named(design.entities, table ?? ""));
}

export function engineOfStatement(design: Stored, statement: Statement): Dialect {
  return engineOfTable(design, design.stores && leadingTable(statement));
}

/** The dialect in which a design's steps are written: one for all, or that of each statement's store. */
export type Spelling = Dialect | ((statement: Statement | undefined) => Dialect);

export function spellingOf(design: Stored): Spelling {
  return (statement) => (statement ? engineOfStatement(design, statement) : design.database);
}

export function factsOfStatement(design: Stored, statement: Statement): EngineFacts {
  return ENGINES[engineOfStatement(design, statement)];
}

/** A step's statement, or the queries in its expressions. */
export function sentBy(step: Step): Statement[] {
  return [statementOf(step) ?? [], expressionsOfStep(step).flatMap(queriesOf)].flat();
}

/** The table that decides where a step goes. A BEGIN or a savepoint goes where the next statement does. */
export function tableOfStep(steps: Steps, step: Step): string | undefined {
  const all = allSteps(steps);
  const at = all.indexOf(step);
  const nearest = [...all.slice(at), ...all.slice(0, at).reverse()];
  return nearest.flatMap(sentBy).flatMap((statement) => leadingTable(statement) ?? [])[0];
}

export function engineOfStep(design: Stored, steps: Steps, step: Step): Dialect {
  return engineOfTable(design, design.stores && tableOfStep(steps, step));
}

/** What a condition holds the column equal to, where that is known before any row is read. */
export function givenValueOf(where: Expr | undefined, column: string): Expr | undefined {
  return equalitiesOf(where).find((each) => each.column.name === column && isGiven(each.value))?.value;
}

export function pinsPrimaryKey(where: Expr | undefined, entity: Entity): boolean {
  const key = primaryKeyOf(entity);
  return key.length > 0 && key.every((column) => givenValueOf(where, column));
}

/** The columns that a query looks its rows up by, where those do not include the first of the table's key. */
export function secondaryLookup({ where }: Select, entity: Entity): string[] {
  const [first] = primaryKeyOf(entity);
  const isListed = (part: Expr): boolean =>
    part.kind === "in" && part.operand.kind === "column" && part.operand.name === first;
  if (first === undefined || givenValueOf(where, first) || conjuncts(where).some(isListed)) return [];
  return equalitiesOf(where).map(({ column }) => column.name);
}

/** Whether a query outside a transaction may be answered from an older state. A secondary index always lags. */
export function mayLag(design: Stored, statement: Statement): boolean {
  if (statement.kind !== "select" || !factsOfStatement(design, statement).readsMayLag) return false;
  return statementsIn(statement).some((part) => {
    const table = part.kind === "select" && part.from[0]?.from;
    const entity = typeof table === "string" ? named(design.entities, table) : undefined;
    return part.kind === "select" && entity && (!part.consistent || secondaryLookup(part, entity).length > 0);
  });
}

/** The columns by which an upsert looks for its row, on an engine where they need be no key. */
export function filterOfUpsert(design: Stored, insert: Insert): readonly string[] {
  return (factsOfStatement(design, insert).upsertsByFilter && insert.onConflict?.target) || [];
}

/** The columns that an upsert names, where no unique key is on just those. */
export function keylessTarget({ onConflict }: Insert, entity: Entity | undefined): readonly string[] {
  const target = onConflict?.target ?? [];
  const isKey = entity?.keys.some(
    ({ kind, columns }) => kind !== "index" && columns.toSorted().join() === target.toSorted().join(),
  );
  return isKey ? [] : target;
}
