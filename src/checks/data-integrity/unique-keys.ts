import { type Design, named } from "../../model/design.js";
import type { Edit } from "../../model/edit.js";
import { type Entity, type Key, primaryKeyOf } from "../../model/entity.js";
import type { Expr, Insert, Statement } from "../../model/sql.js";
import { allExpressions, andAll } from "../../sql/walk.js";
import { isWrite, statementsOf, stepsOf, type Write, writesTo } from "../statements.js";
import { editSteps, withStatements } from "../step-edits.js";
import { isLive } from "./marks.js";
import { relationsTo } from "./relations.js";

function isSameSet(a: readonly string[], b: readonly string[]): boolean {
  return a.length === b.length && a.every((name) => b.includes(name));
}

/** Nobody wants a generated value back, and a key that others refer to has to cover every row. */
function isMeantForEver(design: Design, entity: Entity, { columns }: Key): boolean {
  const primary = primaryKeyOf(entity);
  const isGenerated = (name: string): boolean => {
    const column = named(entity.columns, name);
    return column?.serial === true || column?.default?.kind === "call" || /uuid|token|idempotency/i.test(name);
  };
  return (
    (primary.length > 0 && primary.every((name) => columns.includes(name))) ||
    columns.some(isGenerated) ||
    relationsTo(design, entity.name).some(({ reference }) => isSameSet(reference.parentColumns, columns))
  );
}

/** The unique keys under which a soft-deleted row still blocks a new one. */
export function keysOverDeletedRows(design: Design, entity: Entity): Key[] {
  const mark = entity.softDelete;
  if (mark === undefined) return [];
  const namesMark = ({ columns, where }: Key): boolean =>
    columns.includes(mark) ||
    (where !== undefined && allExpressions(where).some((expr) => expr.kind === "column" && expr.name === mark));
  // An upsert that clears the mark brings the old row back, and needs the key as it is.
  const isRevived = ({ columns }: Key): boolean =>
    writesTo(design, entity.name).some(({ statement }) => {
      const conflict = statement.kind === "insert" ? statement.onConflict : undefined;
      const isOnKey = conflict?.target.length === 0 || isSameSet(conflict?.target ?? [], columns);
      return isOnKey && conflict?.set?.some(({ column }) => column === mark);
    });
  return entity.keys.filter(
    (key) => key.kind === "unique" && !namesMark(key) && !isMeantForEver(design, entity, key) && !isRevived(key),
  );
}

export function withPartialKeys(entity: Entity, keys: readonly Key[]): Entity {
  const narrowed = (key: Key): Key => ({ ...key, where: andAll([key.where, isLive(entity)]) });
  return { ...entity, keys: entity.keys.map((key) => (keys.includes(key) ? narrowed(key) : key)) };
}

/** An upsert finds a partial index only by naming its condition. */
export function aimAtPartialKeys(statement: Statement, entity: Entity, keys: readonly Key[]): Statement {
  if (statement.kind !== "insert" || statement.table !== entity.name || !statement.onConflict) return statement;
  const { onConflict } = statement;
  if (!keys.some(({ columns }) => isSameSet(columns, onConflict.target))) return statement;
  return { ...statement, onConflict: { ...onConflict, targetWhere: andAll([onConflict.targetWhere, isLive(entity)]) } };
}

function isPlainInsert(statement: Statement, table: string): statement is Insert {
  return statement.kind === "insert" && statement.table === table && !statement.onConflict;
}

/** Whether the request can go on as if it had inserted: it does nothing else, and needs nothing back. */
function canIgnoreRepeat({ operation, statement }: Write): boolean {
  const hasEffects = stepsOf(operation).some(
    (step) => step.kind === "call" || step.kind === "publish" || "place" in step,
  );
  return !hasEffects && statement.returning.length === 0 && statementsOf(operation).filter(isWrite).length === 1;
}

export function addUniqueKey(design: Design, entity: Entity, columns: readonly string[]): Edit {
  const where: Expr | undefined = entity.softDelete === undefined ? undefined : isLive(entity);
  const key: Key = { kind: "unique", span: entity.span, columns, ...(where && { where }) };
  const inserts = writesTo(design, entity.name).filter(
    (write) => isPlainInsert(write.statement, entity.name) && canIgnoreRepeat(write),
  );
  const ignoreRepeat = (statement: Statement): Statement =>
    isPlainInsert(statement, entity.name) ? { ...statement, onConflict: { target: [] } } : statement;
  return {
    entities: [{ ...entity, keys: [...entity.keys, key] }],
    operations: editSteps(inserts, (step) => [withStatements(step, ignoreRepeat)]),
  };
}
