import type { Column, Reference, ValueRole } from "../../model/entity.js";
import { TABLE_ROLES, VALUE_ROLES } from "../../model/entity.js";
import { parseColumnDefinition, parseTableConstraint, type TableParts } from "../../sql/schema/index.js";
import type { EntityDraft } from "../draft.js";
import {
  child,
  choiceOf,
  flagOf,
  type Node,
  type Pair,
  pairsOf,
  scalarOf,
  scalarsOf,
  spanOfPair,
  textOf,
  textsOf,
} from "./node.js";
import type { YamlReader } from "./reader.js";

export const RETENTIONS = ["keep", "disposable"] as const;

/** One role, or a list of them. */
export function rolesIn(node: Node | undefined): ValueRole[] | undefined {
  const roles = scalarsOf(node).flatMap((item) => choiceOf(item, VALUE_ROLES) ?? []);
  return roles.length > 0 ? roles : undefined;
}

/** A field whose definition cannot be read is still a column, so that its uses raise no errors of their own. */
function fieldParts(field: Pair, reading: YamlReader): Partial<TableParts> {
  const [name, span] = [field.key.text.trim(), spanOfPair(field)];
  const definition = scalarOf(field.value);
  const parts =
    definition && reading.sql(definition, "schema", (text) => parseColumnDefinition(name, text, definition.spanAt));
  const untyped: Column = { name, span, type: "", kind: "unknown", notNull: false };
  return { ...parts, columns: [{ ...(parts?.column ?? untyped), span }] };
}

/** The parent may be written `users`, `users.id` or `users (id)`. */
function unenforcedReference(pair: Pair): Reference[] {
  const [parent, column] =
    textOf(pair.value)
      ?.split(/[.()]/)
      .map((part) => part.trim()) ?? [];
  const own = { span: spanOfPair(pair), columns: [pair.key.text], parentColumns: column ? [column] : [] };
  return parent ? [{ ...own, parent, onDelete: "unstated", enforced: false }] : [];
}

/** `true` stands for the usual column, and `false` for none. */
function markOf(node: Node | undefined): string | undefined {
  const flag = flagOf(node);
  if (flag === undefined) return textOf(node);
  return flag ? "deleted_at" : "";
}

export function readEntity({ key, value: node }: Pair, reading: YamlReader): EntityDraft {
  const fields = pairsOf(child(node, "fields")).map((field) => fieldParts(field, reading));
  const constraints = scalarsOf(child(node, "constraints")).flatMap(
    (item) => reading.sql(item, "schema", (text) => parseTableConstraint(text, item.spanAt)) ?? [],
  );
  const parts = [...fields, ...constraints];
  const opaque = parts.flatMap((each) => each.opaque ?? []);
  reading.addFailures(
    opaque.map((each) => ({ ...each, guard: { table: key.text.trim(), words: each.words } })),
    "schema",
  );
  const [first, second] = parts.flatMap(({ keys = [] }) => keys).filter(({ kind }) => kind === "primary");
  if (first && second) {
    const mend = `For a key of several columns, put \`primary key (${[...first.columns, ...second.columns].join(", ")})\` under \`constraints\`.`;
    reading.fail(second.span, `\`${key.text}\` has two primary keys`, mend);
  }
  const mark = child(node, "soft_delete");
  return {
    name: key.text.trim(),
    span: key.span,
    columns: parts.flatMap(({ columns = [] }) => columns),
    keys: parts.flatMap(({ keys = [] }) => keys),
    checks: parts.flatMap(({ checks = [] }) => checks),
    exclusions: parts.flatMap(({ exclusions = [] }) => exclusions),
    references: [
      ...parts.flatMap(({ references = [] }) => references),
      ...pairsOf(child(node, "unenforced_references")).flatMap(unenforcedReference),
    ],
    mirrors: pairsOf(child(node, "mirrors")).flatMap((pair) => {
      const query = reading.query(pair.value);
      return query ? [{ span: spanOfPair(pair), column: pair.key.text, query }] : [];
    }),
    monotonic: textsOf(child(node, "monotonic")),
    softDelete: markOf(mark),
    retention: choiceOf(child(node, "retention"), RETENTIONS),
    size: choiceOf(child(node, "size"), ["large"]),
    owner: textOf(child(node, "owner")),
    store: textOf(child(node, "store")),
    fedBy: textOf(child(node, "fed_by")),
    role: choiceOf(child(node, "role"), TABLE_ROLES),
    roles:
      child(node, "roles") &&
      pairsOf(child(node, "roles")).map((pair) => ({ column: pair.key.text.trim(), roles: rolesIn(pair.value) ?? [] })),
  };
}
