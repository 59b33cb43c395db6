import { isWrite, statementsOf, stepsOf, type TableWrite, writesTo } from "../../analysis/access/of-tables.js";
import { isLive } from "../../analysis/relations/soft-deletes.js";
import { isSameSet } from "../../analysis/relations/unique-keys.js";
import type { Design } from "../../model/design.js";
import type { Edit } from "../../model/edit.js";
import type { Entity, Key } from "../../model/entity.js";
import type { Expr, Insert, OnConflict, Statement } from "../../model/sql.js";
import { isOutwardStep } from "../../model/steps.js";
import { column } from "../../sql/build.js";
import { keyLimitedTo } from "../../sql/refusals/index.js";
import { andAll } from "../../sql/walk.js";
import { editSteps, withStatements } from "./steps.js";

export function withPartialKeys(entity: Entity, keys: readonly Key[], { database }: Design): Entity {
  const narrowed = (key: Key): Key => keyLimitedTo(key, isLive(entity), database);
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

/** Does nothing on a conflict. MySQL's `INSERT IGNORE` would also swallow a missing parent, a NULL or a cut text. */
export function doingNothing({ database }: Design, key: Pick<Key, "columns" | "where">): OnConflict {
  const [name = ""] = key.columns;
  return database === "mysql"
    ? { target: [], set: [{ column: name, value: column(name) }] }
    : { target: key.columns, ...(key.where && { targetWhere: key.where }) };
}

/** Whether the request can go on as if it had inserted: it does nothing else, and needs nothing back. */
function canIgnoreRepeat({ operation, statement }: TableWrite): boolean {
  const hasEffects = stepsOf(operation).some((step) => isOutwardStep(step) || "place" in step);
  return !hasEffects && statement.returning.length === 0 && statementsOf(operation).filter(isWrite).length === 1;
}

export function addUniqueKey(design: Design, entity: Entity, columns: readonly string[]): Edit {
  const where: Expr | undefined = entity.softDelete === undefined ? undefined : isLive(entity);
  const key = keyLimitedTo({ kind: "unique", span: entity.span, columns }, where, design.database);
  const inserts = writesTo(design, entity.name).filter(
    (write) => isPlainInsert(write.statement, entity.name) && canIgnoreRepeat(write),
  );
  const ignoreRepeat = (statement: Statement): Statement =>
    isPlainInsert(statement, entity.name)
      ? { ...statement, onConflict: design.database === "mysql" ? doingNothing(design, key) : { target: [] } }
      : statement;
  return {
    entities: [{ ...entity, keys: [...entity.keys, key] }],
    operations: editSteps(inserts, (step) => [withStatements(step, ignoreRepeat)]),
  };
}
