/** Writes tables, columns and constraints into DDL or YAML, whichever has them. */

import { type Design, named } from "../../../model/design.js";
import type { Column, Entity } from "../../../model/entity.js";
import type { Span } from "../../../model/source.js";
import type { Range, TextEdit } from "../../../read/source.js";
import { isBlank, type Pair } from "../../../read/yaml/node.js";
import type { ChangeOf } from "../../changes.js";
import { addedValues } from "../../changes.js";
import { isMap, stated } from "../../data.js";
import { columnDdl, constraintDdl, createIndex, createTable, inCapitals, needsIndex } from "../../ddl.js";
import { entityData } from "../../entity-data.js";
import { type Constraint, inlineText, printColumn, printConstraint } from "../../table-sql.js";
import {
  type FormatValue,
  type Pages,
  type ParsedDesignFile,
  type Patch,
  pageAt,
  type Writing,
} from "../parsed-file.js";
import { reworded } from "../reword.js";
import { holds, insertion, replacement, shifted, textIn } from "../text.js";
import { removeItems, removePair } from "../yaml/edits.js";
import { withinScalar } from "../yaml/values.js";
import { addItem, addStatements, isCreateTable, removeConstraint } from "./ddl-edits.js";
import { addValues, changeColumn, changeReference, enumTypeIn, inCaseOf } from "./sql-text.js";

function sqlPatch(page: ParsedDesignFile, edits: readonly TextEdit[] | undefined): Patch[] | undefined {
  return edits && [{ page, edits: withinScalar(page, edits) }];
}

/** The pair under `key` of an entity in YAML that holds the span: a field, or an unenforced reference. */
function pairUnder(page: ParsedDesignFile, key: string, span: Span): Pair | undefined {
  const holder = page.trailTo(span).find(({ pair }, depth) => depth > 2 && pair?.key.text === key)?.node;
  const pairs = holder?.kind === "mapping" ? [...holder.pairs.values()] : [];
  return pairs.findLast((pair) => pair.key.span.start <= span.start);
}

/** One design's tables, as they are before the change. */
export class SchemaWriter {
  constructor(
    private readonly pages: Pages,
    private readonly design: Design,
    /** False leaves DDL alone, and states every change in the design format. */
    private readonly inPlace: boolean,
  ) {}

  table({ entity }: ChangeOf<"table">): Writing[] {
    const dialect = this.design.database;
    const last = this.design.entities.findLast((each) => this.ddlOf(each));
    const page = last && !entity.inferred && this.ddlOf(last);
    const written = page && sqlPatch(page, addStatements(page, last, createTable(entity, dialect)));
    return (
      written || [
        { path: ["entities", entity.name], value: entityData(entity, dialect, { withFields: !entity.inferred }) },
      ]
    );
  }

  column({ entity, before, after }: ChangeOf<"column">): Writing[] {
    const old = named(this.design.entities, entity.name);
    if (!after || !old) return [];
    const page = this.ddlOf(old);
    const item = columnDdl(after, entity, this.design.database);
    const written = before
      ? this.changeColumn(before, after)
      : page && sqlPatch(page, addItem(page, old, item, "columns"));
    if (written) return written;
    const path = ["entities", entity.name];
    if (!old.inferred) {
      return [{ path: [...path, "fields", after.name], value: printColumn(after, entity, this.design.database) }];
    }
    // Once a table has fields, it has only those.
    const { fields, constraints } = entityData(entity, this.design.database);
    return Object.entries(stated({ fields, constraints })).flatMap(([key, value]): FormatValue[] =>
      isMap(value) ||
      !old.keys.some(({ span }) => pageAt(this.pages, span).trailTo(span).at(-2)?.pair?.key.text === key)
        ? [{ path: [...path, key], value }]
        : [],
    );
  }

  constraint({ entity, before, after }: ChangeOf<"constraint">): Writing[] {
    const old = named(this.design.entities, entity.name);
    if (!old) return [];
    const changed = before && after && this.changeConstraint(before, after);
    if (changed) return changed;
    const removal = (before && this.removeConstraint(old, before)) ?? [];
    // The new one comes in the next round, since both edits may meet at the same place.
    return removal.length || !after ? removal : this.addConstraint(old, after);
  }

  /** The page with the entity's CREATE TABLE. */
  private ddlOf(entity: Entity): ParsedDesignFile | undefined {
    const page = pageAt(this.pages, entity.span);
    return this.inPlace && isCreateTable(page, entity) ? page : undefined;
  }

  /** The SQL that defines a column: an item of CREATE TABLE, or the value of a field. */
  private definitionOf(column: Column): { page: ParsedDesignFile; range: Range } | undefined {
    const page = pageAt(this.pages, column.span);
    const field = pairUnder(page, "fields", column.span)?.value;
    if (field && !isBlank(field)) {
      const quotes = /^["']/.test(textIn(page, field.span)) ? 1 : 0;
      return { page, range: { start: field.span.start + quotes, end: field.span.end - quotes } };
    }
    const owner = this.design.entities.find(({ columns }) => columns.includes(column));
    return owner && this.ddlOf(owner) === page && holds(owner.span, column.span)
      ? { page, range: column.span }
      : undefined;
  }

  private changeColumn(before: Column, after: Column): Patch[] | undefined {
    const definition = this.definitionOf(before);
    const edits = definition && changeColumn(definition.page, definition.range, before, after);
    if (definition && edits) return sqlPatch(definition.page, edits);
    const added = addedValues(before, after);
    for (const page of added.length && this.inPlace ? this.pages.values() : []) {
      const type = enumTypeIn(page, before);
      if (type) return sqlPatch(page, addValues(page, type, added));
    }
    return undefined;
  }

  private isEditable(page: ParsedDesignFile, span: Span): boolean {
    const fence = page.markdown?.all("fence").find((each) => holds(each.span, span));
    const isSql = page.markdown ? /\b(create|alter)\s/i.test(fence?.body.text ?? "") : /\.sql$/i.test(span.file);
    return page.trailTo(span).length > 0 || (this.inPlace && isSql);
  }

  private changeConstraint(before: Constraint, after: Constraint): Patch[] | undefined {
    const { span } = before;
    const page = pageAt(this.pages, span);
    if (!this.isEditable(page, span)) return undefined;
    if ("parent" in before) return "parent" in after ? sqlPatch(page, changeReference(page, before, after)) : undefined;
    const written = textIn(page, span);
    const isListed = page.trailTo(span).at(-2)?.pair?.key.text === "constraints";
    const [old = "", now = ""] = [before, after].map((each) => printConstraint(each, this.design.database));
    const cased = inCaseOf(written, now, inCapitals(now));
    if ("kind" in after && needsIndex(after) && !isListed) {
      const isIndex = /^create\s/i.test(written) && now.startsWith(old);
      return isIndex ? sqlPatch(page, [insertion(span.end, cased.slice(old.length))]) : undefined;
    }
    const edits = reworded(written, old, cased) ?? [replacement({ start: 0, end: written.length }, cased)];
    return sqlPatch(page, shifted(edits, span.start));
  }

  private removeConstraint(entity: Entity, { span }: Constraint): Patch[] | undefined {
    const page = pageAt(this.pages, span);
    const unenforced = pairUnder(page, "unenforced_references", span);
    if (unenforced) return [{ page, edits: removePair(page, unenforced) }];
    const trail = page.trailTo(span);
    const [list, item] = [
      trail.find(({ pair }, depth) => depth > 2 && pair?.key.text === "constraints")?.pair,
      trail.at(-1),
    ];
    if (list && item) return [{ page, edits: removeItems(page, list, new Set([item.node])) }];
    if (
      !this.isEditable(page, span) ||
      !/^(constraint|unique|check|references|foreign|create|key|index)\b/i.test(textIn(page, span))
    ) {
      return undefined;
    }
    const isOnColumn = entity.columns.some((column) => column.span.file === span.file && holds(column.span, span));
    const edit = removeConstraint(page, span, isOnColumn);
    return sqlPatch(page, edit && [edit]);
  }

  private addConstraint(entity: Entity, constraint: Constraint): Writing[] {
    const dialect = this.design.database;
    const page = this.ddlOf(entity);
    const isIndex = "kind" in constraint && needsIndex(constraint);
    const [name, second] = "columns" in constraint && !isIndex ? constraint.columns : [];
    const column = name !== undefined && second === undefined ? named(entity.columns, name) : undefined;
    // MySQL ignores a REFERENCES that is written on a column.
    const home = column && !(page && dialect === "mysql" && "parent" in constraint) && this.definitionOf(column);
    if (home) {
      const words = inlineText(constraint, dialect);
      const cased = page ? inCapitals(words) : inCaseOf(textIn(home.page, home.range), words, inCapitals(words));
      return sqlPatch(home.page, [insertion(home.range.end, ` ${cased}`)]) ?? [];
    }
    const edits =
      page && "kind" in constraint && isIndex
        ? addStatements(page, entity, [createIndex(entity, constraint, dialect)])
        : page && addItem(page, entity, constraintDdl(constraint, dialect), "end");
    const path = ["entities", entity.name, "constraints"];
    return (page && sqlPatch(page, edits)) ?? [{ path, value: [printConstraint(constraint, dialect)], appends: true }];
  }
}
