/** The column that marks a soft-deleted row: a time or a flag. */

import { type Design, named } from "../../model/design.js";
import type { Entity } from "../../model/entity.js";
import type { Assignment, Expr, FromItem, Statement } from "../../model/sql.js";
import { column, literal, NOW } from "../../sql/build.js";
import { equals, isNull } from "../../sql/compose.js";
import { andAll, labelOf } from "../../sql/walk.js";
import { type TableWrite, writesTo } from "../access/of-tables.js";
import { assignedTo } from "../statements.js";

const LIVE_FLAG = /^(is_?)?(active|enabled|visible|live)$/i;

/** The flag's value in a live row; undefined when the mark is a time. */
function liveValue({ columns, softDelete = "" }: Entity): boolean | number | undefined {
  const mark = named(columns, softDelete);
  const isLiveFlag = LIVE_FLAG.test(softDelete);
  if (mark?.kind === "integer" && (mark.notNull || mark.default)) return Number(isLiveFlag);
  return mark?.kind === "boolean" || /^is_?/i.test(softDelete) ? isLiveFlag : undefined;
}

export function isLive(entity: Entity, label?: string): Expr {
  const mark = column(entity.softDelete ?? "", label);
  const value = liveValue(entity);
  return value === undefined ? isNull(mark) : equals(mark, literal(value));
}

export function markDeleted(entity: Entity): Assignment {
  const live = liveValue(entity);
  const flipped = typeof live === "number" ? 1 - live : !live;
  return { column: entity.softDelete ?? "", value: live === undefined ? NOW : literal(flipped) };
}

/** The updates that set the mark, rather than clear it. */
export function softDeletesOf(design: Design, entity: Entity): TableWrite[] {
  return writesTo(design, entity.name).filter(({ statement }) => {
    const value = statement.kind === "update" ? assignedTo(statement, entity.softDelete ?? "") : undefined;
    return value && !(value.kind === "literal" && value.value === (liveValue(entity) ?? null));
  });
}

/** The statement reading only the entity's live rows. A left join keeps the rows on its left. */
export function readingLiveRows(statement: Statement, entity: Entity): Statement {
  if (statement.kind !== "select") return statement;
  const filter = (source: FromItem): Expr => isLive(entity, statement.from.length > 1 ? labelOf(source) : undefined);
  const own = statement.from.filter(({ from }) => from === entity.name);
  const from = statement.from.map((source) =>
    own.includes(source) && source.join === "left" ? { ...source, on: andAll([source.on, filter(source)]) } : source,
  );
  const filters = own.filter(({ join }) => join === "inner").map(filter);
  return { ...statement, from, where: andAll([statement.where, ...filters]) };
}
