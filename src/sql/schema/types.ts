/** Enums and domains. */
import type { Column } from "../../model/entity.js";
import type { Span } from "../../model/source.js";
import { compact } from "../build.js";
import { SqlError } from "../error.js";
import type { Cursor } from "../parse/cursor.js";
import { type SchemaCatalog, type SchemaCommand, type SqlDomain, typeName } from "./catalog.js";
import { columnDefinition, defaultValue } from "./column.js";
import { tableConstraint } from "./constraint.js";
import { isNamed } from "./names.js";
import { emptyParts, type SpanAt, type TableParts } from "./parts.js";

/** Any type but an enum holds values that are not looked into. */
export function createType(cursor: Cursor, span: Span): SchemaCommand | [] {
  cursor.take("if not exists");
  const name = cursor.qualifiedName("the type's name");
  if (!cursor.take("as enum")) return [];
  const values = cursor.tokens.filter((token) => token.kind === "string").map((token) => token.value);
  return (catalog) => {
    const known = catalog.enums.get(name.toLowerCase())?.values ?? [];
    const all = [...new Set([...known, ...values])];
    catalog.enums.set(name.toLowerCase(), { name, span, values: all, script: catalog.script });
  };
}

function withChecks(domain: SqlDomain, name: string, { checks, opaque }: TableParts): SqlDomain {
  const count = domain.checks.length + (domain.opaque?.length ?? 0);
  const named = <T extends { readonly name?: string }>(check: T, at: number): T => ({
    ...check,
    name: check.name ?? `${name}_check${count + at || ""}`,
  });
  return {
    ...domain,
    checks: [...domain.checks, ...checks.map(named)],
    opaque: [...(domain.opaque ?? []), ...opaque.map(named)],
  };
}

export function createDomain(cursor: Cursor, span: Span, spanAt: SpanAt): SchemaCommand {
  const name = cursor.qualifiedName("the domain's name");
  cursor.take("as");
  const parts = emptyParts();
  columnDefinition(cursor, { name: "value", start: cursor.peek().start }, { spanAt, parts }, () =>
    cursor.unsupported(`\`${cursor.peek().value.slice(0, 40)}\` in a domain`),
  );
  const domain = withChecks({ column: parts.columns[0] as Column, checks: [] }, name, parts);
  return (catalog) => {
    catalog.domains.set(name.toLowerCase(), domain);
    const instead = "Give each column the domain's type, and its CHECK.";
    if (catalog.dialect === "mysql")
      catalog.refuse({ span, subject: name, cause: "domain", reason: "has no domains", instead });
  };
}

function renameType(catalog: SchemaCatalog, key: string, name: string): void {
  const [values, domain] = [catalog.enums.get(key), catalog.domains.get(key)];
  catalog.enums.delete(key);
  catalog.domains.delete(key);
  if (values) catalog.enums.set(name.toLowerCase(), { ...values, name });
  if (domain) catalog.domains.set(name.toLowerCase(), domain);
  for (const entry of catalog.made) {
    const columns = entry.table.columns.map((each) => (typeName(each.type) === key ? { ...each, type: name } : each));
    entry.table = { ...entry.table, columns };
  }
}

function enumChange(cursor: Cursor): (values: readonly string[]) => string[] {
  const adds = cursor.take("add value if not exists", "add value");
  if (!adds && !cursor.take("rename value")) cursor.unsupported("This ALTER TYPE", "List every value in CREATE TYPE.");
  const [value, word, other] = [cursor.next().value, cursor.next().key, cursor.next().value];
  if (!adds) return (values) => values.map((each) => (each === value ? other : each));
  return (values) => {
    const at = values.includes(other) ? values.indexOf(other) + Number(word === "after") : values.length;
    return values.includes(value) ? [...values] : values.toSpliced(at, 0, value);
  };
}

function domainChange(cursor: Cursor, name: string, spanAt: SpanAt): (domain: SqlDomain) => SqlDomain {
  const having = (change: Partial<Column>) => (domain: SqlDomain) => ({
    ...domain,
    column: compact({ ...domain.column, ...change }),
  });
  const nullness = cursor.take("set not null", "drop not null");
  if (nullness) return having({ notNull: nullness === "set not null" });
  if (cursor.take("set default")) return having(defaultValue(cursor, ""));
  if (cursor.take("drop default")) return having({ default: undefined });
  if (cursor.take("drop constraint if exists", "drop constraint")) {
    const dropped = cursor.name("the constraint's name");
    const stays = (each: { readonly name?: string }): boolean => !isNamed(each, dropped);
    return (domain) => ({ ...domain, checks: domain.checks.filter(stays), opaque: domain.opaque?.filter(stays) });
  }
  if (!cursor.take("add")) cursor.unsupported("This ALTER DOMAIN");
  const parts = emptyParts();
  tableConstraint(cursor, { spanAt, parts });
  return (domain) => withChecks(domain, name, parts);
}

/** Reads what follows ALTER TYPE or ALTER DOMAIN. */
export function alterType(cursor: Cursor, span: Span, spanAt: SpanAt, isDomain: boolean): SchemaCommand | [] {
  const name = cursor.qualifiedName("the type's name");
  const key = name.toLowerCase();
  if (cursor.at("owner to", "set schema", "validate", "add attribute", "drop attribute", "alter attribute")) return [];
  if (cursor.take("rename to")) {
    const renamed = cursor.name("the new name");
    return (catalog) => renameType(catalog, key, renamed);
  }
  if (isDomain) {
    const change = domainChange(cursor, name, spanAt);
    return (catalog) => {
      const domain = catalog.domains.get(key);
      if (domain) catalog.domains.set(key, change(domain));
      else
        catalog.fail(
          span,
          new SqlError("unsupported", `The design does not define ${name}.`, "Include its CREATE DOMAIN.", 0),
        );
    };
  }
  const change = enumChange(cursor);
  return (catalog) => {
    // The type may come from another notation, whose values these are then added to.
    const known = catalog.enums.get(key) ?? { name, span, values: [], script: catalog.script };
    catalog.enums.set(key, { ...known, values: change(known.values) });
  };
}
