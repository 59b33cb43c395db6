import type { Note } from "../model/design.js";
import type { Column, Entity } from "../model/entity.js";
import type { Span } from "../model/source.js";
import type { Dialect } from "../model/sql.js";
import { type Amendment, withImpliedFacts } from "./amendment.js";
import { columnDefinition } from "./column.js";
import { emptyParts, type Failure, type Reading, type SpanAt, type TableParts, tableConstraint } from "./constraint.js";
import { Cursor } from "./cursor.js";
import { DdlReader, type EnumType } from "./ddl-reader.js";
import { dialectShown } from "./dialect.js";
import { tokenize } from "./lexer.js";

export { amend } from "./amendment.js";
export type { Failure, SpanAt, TableParts } from "./constraint.js";

export interface Ddl {
  /** With this text's own amendments and enums applied. A table that holds `...` is `sketched`. */
  readonly entities: readonly Entity[];
  /** To tables that this text does not define, in the order written; `amend` applies one. */
  readonly amendments: readonly Amendment[];
  readonly enums: readonly EnumType[];
  /** Undefined when nothing in the text belongs to one dialect alone. */
  readonly dialect?: Dialect;
  readonly warnings: readonly Note[];
  readonly failures: readonly Failure[];
  /** The statements that read or write rows. They are not parsed here. */
  readonly others: readonly Span[];
}

/** Never throws: what cannot be read is a failure, and costs only its own column or statement. */
export function parseDdl(text: string, spanAt: SpanAt, stated?: Dialect): Ddl {
  const tokens = tokenize(text);
  const reader = new DdlReader(text, spanAt);
  reader.read(tokens);
  const amendments = reader.applyAmendments().map((amendment) => reader.linked(amendment));
  const dialect = stated ?? dialectShown(text, tokens);
  const warnings = (dialect === "mysql" ? reader.inline : []).map(({ span, columns, parent }) => ({
    span,
    text: `MySQL 8 ignores REFERENCES written on a column. It is counted here; in the real schema write FOREIGN KEY (${columns.join()}) REFERENCES ${parent} (...).`,
  }));
  const entities = [...reader.tables.values()].map((entity) => reader.linked(entity));
  return {
    entities,
    amendments,
    enums: [...reader.enums.values()],
    dialect,
    warnings,
    failures: reader.failures,
    others: reader.others,
  };
}

/** A definition without the column's name, as in `int not null`. Throws SqlError, also for an unknown option. */
export function parseColumnDefinition(
  name: string,
  text: string,
  spanAt: SpanAt,
): TableParts & { readonly column: Column; readonly failures: readonly Failure[] } {
  const cursor = new Cursor(text);
  const reading: Reading = { spanAt, parts: emptyParts(), failures: [], inline: [] };
  columnDefinition(cursor, { name, start: cursor.peek().start }, reading, () => false);
  cursor.finish("After the type come `not null`, `default`, `primary key`, `unique`, `references` or `check`.");
  const parts = withImpliedFacts(reading.parts);
  return { ...parts, column: parts.columns[0] as Column, failures: reading.failures };
}

/** A key, check or foreign key of a table. Throws SqlError. */
export function parseTableConstraint(text: string, spanAt: SpanAt): TableParts {
  const cursor = new Cursor(text);
  const parts = emptyParts();
  tableConstraint(cursor, { spanAt, parts, failures: [], inline: [] });
  cursor.take("deferrable initially deferred", "deferrable");
  cursor.finish("Remove it, or give each constraint an item of its own.");
  return parts;
}
