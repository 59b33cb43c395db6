import type { Span } from "../../model/source.js";
import { attempt, SqlError } from "../error.js";
import { Cursor, type QualifiedName, qualified } from "../parse/cursor.js";
import { kindOfType, parseType } from "../parse/types.js";
import { sameName } from "../walk.js";
import {
  type Alteration,
  changeColumn,
  changeConstraint,
  dropColumn,
  dropPrimaryKey,
  renameColumn,
} from "./alterations.js";
import type { SchemaCatalog, SchemaCommand } from "./catalog.js";
import { caselessUnder, defaultValue, enumValues } from "./column.js";
import { attributes } from "./constraint.js";
import { dropDependents } from "./drop.js";
import { emptyParts, failureAt, type SpanAt } from "./parts.js";
import { splitItems } from "./split.js";
import { tableItem } from "./table.js";
import { tableOptions } from "./table-options.js";

/** One action of ALTER TABLE. */
interface Action {
  readonly cursor: Cursor;
  readonly target: QualifiedName;
  readonly span: Span;
  readonly spanAt: SpanAt;
}

/** They change who owns a table, or how it is stored, found or copied. */
const WITHOUT_EFFECT = [
  ...["owner to", "validate constraint", "cluster on", "replica identity", "set (", "reset (", "set tablespace"],
  ...["set logged", "set unlogged", "set without", "set access method", "enable keys", "disable keys", "order by"],
  ...["enable row level", "disable row level", "force", "no force", "algorithm", "lock", "alter index"],
  ...["detach partition", "add partition", "drop partition", "reorganize partition", "remove partitioning"],
];
const COLUMN_STORAGE = ["set statistics", "set storage", "set compression", "set (", "reset (", "set visible"];
const COUNTER_SETTINGS = ["set invisible", "restart", "set generated", "set increment", "set start", "set cache"];

function altering({ target, span }: Action, alter: Alteration): SchemaCommand {
  return (catalog) => catalog.amend(target, { span, alter });
}

function columnChange(cursor: Cursor): Parameters<typeof changeColumn>[1] {
  const nullness = cursor.take("set not null", "drop not null");
  if (nullness) return { notNull: nullness === "set not null" };
  if (cursor.take("set default")) return { default: undefined, ...defaultValue(cursor, "") };
  if (cursor.take("drop default")) return { default: undefined };
  if (cursor.take("add generated")) return { serial: true };
  if (cursor.take("drop identity")) return { serial: undefined };
  if (cursor.take("drop expression")) return { computed: undefined };
  if (cursor.take(...COLUMN_STORAGE, ...COUNTER_SETTINGS)) return {};
  if (!cursor.take("type", "set data type")) cursor.unsupported("This change to a column");
  const type = parseType(cursor);
  const caseless = cursor.take("collate") && caselessUnder(cursor.qualifiedName("a collation"));
  return { type, kind: kindOfType(type), allowed: enumValues(type), caseless };
}

function alterPart(action: Action): SchemaCommand {
  const { cursor } = action;
  if (!cursor.take("constraint", "check")) {
    cursor.take("column");
    return altering(action, changeColumn(cursor.name("a column's name"), columnChange(cursor)));
  }
  const name = cursor.name("the constraint's name");
  const { idle, deferred } = attributes(cursor);
  const reference = { enforced: !idle, deferred: deferred === "commit" || undefined };
  return altering(
    action,
    changeConstraint(name, {}, (each) => ({ ...each, ...("parent" in each ? reference : { idle }) })),
  );
}

function renamingColumn(catalog: SchemaCatalog, { target, span }: Action, old: string, name: string): void {
  catalog.amend(target, { span, alter: renameColumn(old, name) });
  catalog.mapReferencesTo(target, (reference) => ({
    ...reference,
    parentColumns: reference.parentColumns.map((each) => (sameName(each, old) ? name : each)),
  }));
}

export function renameTable(target: QualifiedName, name: QualifiedName, span: Span): SchemaCommand {
  return (catalog) => {
    if (catalog.find(target).length > 0) return catalog.rename(target, name);
    if (catalog.views.has(target.name.toLowerCase())) return;
    catalog.amend(target, { span, alter: (table) => ({ ...table, name: name.name }) });
  };
}

function rename(action: Action): SchemaCommand {
  const { cursor, target, span } = action;
  const what = cursor.take("column", "constraint", "index", "key");
  if (!what && (cursor.take("to", "as") || cursor.peek(1).key !== "to")) {
    return renameTable(target, qualified(cursor, "the new name"), span);
  }
  const old = cursor.name("a name");
  cursor.expect("to");
  const name = cursor.name("the new name");
  if (!what || what === "column") return (catalog) => renamingColumn(catalog, action, old, name);
  return altering(
    action,
    changeConstraint(old, { sort: what === "constraint" ? "any" : "index" }, (each) => ({ ...each, name })),
  );
}

function drop(action: Action): SchemaCommand {
  const { cursor, target } = action;
  if (cursor.take("primary key")) return altering(action, dropPrimaryKey);
  const what = cursor.take("constraint", "foreign key", "index", "key", "check", "column") ?? "column";
  const ifExists = cursor.take("if exists") !== undefined;
  const name = cursor.name("a name");
  const sorts = {
    constraint: "any",
    check: "any",
    index: "index",
    key: "index",
    "foreign key": "foreign key",
  } as const;
  const alter =
    what === "column" ? dropColumn(name) : changeConstraint(name, { sort: sorts[what], ifExists }, () => []);
  return (catalog) => dropDependents(catalog, target, () => altering(action, alter)(catalog));
}

/** `ADD CONSTRAINT name UNIQUE USING INDEX index` makes a constraint of an index. */
function adoptIndex(action: Action): SchemaCommand {
  const { cursor } = action;
  const given = cursor.take("constraint") && cursor.name("the constraint's name");
  const kind = cursor.take("primary key", "unique") === "unique" ? "unique" : "primary";
  cursor.expect("using index");
  const index = cursor.name("the index's name");
  const change = { kind, name: given ?? index, standalone: undefined, ...attributes(cursor) };
  return altering(
    action,
    changeConstraint(index, { sort: "index" }, (key) => ({ ...key, ...change })),
  );
}

function define(action: Action, verb: "add" | "modify" | "change"): SchemaCommand {
  const { cursor, target, span, spanAt } = action;
  if ([1, 2, 3, 4].some((at) => cursor.peek(at).key === "using" && cursor.peek(at + 1).key === "index")) {
    return adoptIndex(action);
  }
  cursor.take("column");
  const ifAbsent = cursor.take("if not exists");
  const old = verb === "change" ? cursor.name("a column's name") : undefined;
  const parts = emptyParts();
  const rest = cursor.tokens.slice(cursor.position);
  for (const item of cursor.at("(") ? splitItems(rest.slice(1), true) : [rest]) {
    tableItem(new Cursor(cursor.text, item), { spanAt, parts });
  }
  const name = parts.columns[0]?.name;
  const place = rest.at(-1)?.key === "first" || rest.at(-2)?.key === "after" ? rest.at(-1) : undefined;
  const move: Alteration = (table) => {
    const others = table.columns.filter((column) => column.name !== name);
    const at = others.findIndex((column) => sameName(column.name, place?.value)) + 1;
    return { ...table, columns: others.toSpliced(at, 0, ...table.columns.filter((column) => column.name === name)) };
  };
  return (catalog) => {
    const known = catalog.find(target).at(-1)?.table.columns ?? [];
    if (ifAbsent && known.some((column) => sameName(column.name, name))) return;
    if (old !== undefined && name !== undefined && old !== name) renamingColumn(catalog, action, old, name);
    catalog.amend(target, { span, ...parts });
    if (place) altering(action, move)(catalog);
  };
}

function switchTriggers(action: Action, disabled: boolean): SchemaCommand {
  const { cursor } = action;
  const all = cursor.take("all", "user");
  const name = all ? undefined : cursor.name("the trigger's name");
  return altering(action, (table) => ({
    ...table,
    attached: table.attached?.map((each) => (all || sameName(each.name, name) ? { ...each, disabled } : each)),
    // Foreign keys are triggers too.
    references: table.references.map((each) => (all === "all" ? { ...each, enforced: !disabled } : each)),
  }));
}

function commandOf(action: Action): SchemaCommand | [] {
  const { cursor, target, span } = action;
  if (cursor.take(...WITHOUT_EFFECT)) return [];
  const verb = cursor.take("add", "modify", "change");
  if (verb) return define(action, verb);
  if (cursor.take("alter")) return alterPart(action);
  if (cursor.take("drop")) return drop(action);
  if (cursor.take("rename")) return rename(action);
  if (cursor.take("set schema")) return renameTable(target, { ...target, schema: cursor.name("a schema") }, span);
  const switched = cursor.take("enable trigger", "enable always trigger", "disable trigger", "enable replica trigger");
  if (switched) return switchTriggers(action, /disable|replica/.test(switched));
  if (cursor.take("attach partition")) {
    const partition = qualified(cursor, "a table");
    return (catalog) => {
      for (const entry of catalog.find(partition)) entry.partitionOf = target.name;
    };
  }
  return altering(action, tableOptions(cursor));
}

/** Reads what follows ALTER TABLE. An error costs one action alone. */
export function alterTable(whole: Cursor, spanAt: SpanAt): SchemaCommand[] {
  whole.take("if exists");
  whole.take("only");
  const target = qualified(whole, "a table");
  return splitItems(whole.tokens.slice(whole.position), false).flatMap((tokens) => {
    const span = spanAt(tokens[0]?.start ?? 0, tokens.at(-1)?.end ?? 0);
    const command = attempt(() => commandOf({ cursor: new Cursor(whole.text, tokens), target, span, spanAt }));
    if (!(command instanceof SqlError)) return command;
    return (catalog: SchemaCatalog) => catalog.amend(target, { span, opaque: [failureAt(span, command)] });
  });
}
