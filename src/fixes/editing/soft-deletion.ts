import { readsOf, type StatementUse, writesTo } from "../../analysis/access/of-tables.js";
import { isLive, markDeleted, readingLiveRows } from "../../analysis/relations/soft-deletes.js";
import { keysOverDeletedRows } from "../../analysis/relations/unique-keys.js";
import { type Design, named } from "../../model/design.js";
import type { Edit } from "../../model/edit.js";
import type { Column, Entity, Relation } from "../../model/entity.js";
import type { Statement } from "../../model/sql.js";
import { andAll } from "../../sql/walk.js";
import { setPolicies } from "./relations.js";
import { editSteps, withStatements } from "./steps.js";
import { aimAtPartialKeys, withPartialKeys } from "./unique-keys.js";

const MARK = "deleted_at";

function marked(entity: Entity): Entity {
  const mark: Column = { name: MARK, span: entity.span, type: "timestamp", kind: "time", notNull: false };
  const columns = named(entity.columns, MARK) ? entity.columns : [...entity.columns, mark];
  return { ...entity, columns, softDelete: MARK };
}

function hidingDeleted(statement: Statement, entity: Entity): Statement {
  if (statement.kind === "select") return readingLiveRows(statement, entity);
  if (statement.kind === "insert" || statement.table !== entity.name) return statement;
  const label = statement.from.length > 0 ? (statement.alias ?? entity.name) : undefined;
  const where = andAll([statement.where, isLive(entity, label)]);
  return statement.kind === "update"
    ? { ...statement, where }
    : { ...statement, kind: "update", set: [markDeleted(entity)], where };
}

/**
 * Makes deleting a parent set a mark. Its queries and unique keys leave marked rows out, and the relations refuse a
 * real delete. Undefined where the parent's fields are not known, or it has a mark already.
 */
export function softDeleteParent(design: Design, relations: readonly Relation[]): Edit | undefined {
  const name = relations[0]?.reference.parent ?? "";
  const children = setPolicies(relations, () => "restrict").entities ?? [];
  const original = named(children, name) ?? named(design.entities, name);
  if (!original || original.inferred || original.softDelete !== undefined) return undefined;
  const parent = marked(original);
  const keys = keysOverDeletedRows(design, parent);
  const writes = writesTo(design, name).filter(({ statement }) => statement.kind !== "insert" || statement.onConflict);
  const change = (statement: Statement): Statement => aimAtPartialKeys(hidingDeleted(statement, parent), parent, keys);
  return {
    entities: [withPartialKeys(parent, keys, design), ...children.filter((child) => child.name !== name)],
    operations: editSteps([...writes, ...readsOf(design, name)], (step) => [withStatements(step, change)]),
  };
}

export function filterGhosts(entity: Entity, reads: readonly StatementUse[]): Edit {
  return { operations: editSteps(reads, (step) => [withStatements(step, (each) => readingLiveRows(each, entity))]) };
}
