import type { BlockAttribute, FieldDeclaration, SchemaAttribute } from "@loancrate/prisma-schema-parser";
import type { Unread } from "../../../../model/design.js";
import { DIALECTS } from "../../../../model/engines/index.js";
import type { Column, Key, Reference } from "../../../../model/entity.js";
import type { Span } from "../../../../model/source.js";
import { compact, literal, NOW } from "../../../../sql/build.js";
import { kindOfType } from "../../../../sql/parse/types.js";
import type { Draft, EntityDraft, EnumDraft } from "../../../draft.js";
import type { Passage } from "../../../markdown/document.js";
import { type Line, unreadPart } from "../../blocks.js";
import {
  actionsOf,
  type Declaration,
  declarationsOf,
  isEllipsis,
  nameAmongOthers,
  unreadGuard,
} from "../schema/code.js";
import { conditionOf, takeConditions } from "./conditions.js";
import { argumentOf, attributeNamed, defaultValue, namesOf, parseMember } from "./member.js";

type Placed<T> = T & { readonly span: Span };

interface Model {
  readonly name: string;
  readonly table: string;
  readonly span: Span;
  readonly fields: readonly Placed<FieldDeclaration>[];
  readonly attributes: readonly Placed<BlockAttribute>[];
  /** Some of it is left out or was not read. */
  readonly isPartial: boolean;
  readonly schema?: string;
}

const HEAD = /^(model|enum|type|view|datasource|generator)\s+(\w+)\s*\{?$/;
const SCALAR = /^(?:String|Boolean|Int|BigInt|Float|Decimal|DateTime|Json|Bytes|)$/;
const KEY_KINDS = [
  ["id", "primary"],
  ["unique", "unique"],
  ["index", "index"],
] as const;

/** Those that are read, and those that change nothing in the database. */
const KNOWN = /^(?:id|unique|index|fulltext|default|map|schema|relation|updatedAt|ignore|shardKey|db\.\w+)$/;
/** The native types that change what a column takes or how it compares. */
const NATIVE = /^db\.(?:Unsigned(\w+)|(Decimal|Citext|Date|Uuid))$/;

/** For each enum, its values as the database has them. */
type Enums = ReadonlyMap<string, ReadonlyMap<string, string>>;

interface Whole {
  readonly models: ReadonlyMap<string, Model>;
  readonly enums: Enums;
  readonly conditions: readonly Line[];
  readonly enforced: boolean;
  readonly unread: Unread[];
}

function modelOf(name: string, { span, members }: Declaration, unread: Unread[]): Model {
  const [fields, attributes]: [Placed<FieldDeclaration>[], Placed<BlockAttribute>[]] = [[], []];
  for (const line of members.filter((member) => !isEllipsis(member))) {
    const member = parseMember(line);
    if (member?.kind === "field") fields.push({ ...member, span: line.span });
    else if (member?.kind === "blockAttribute") attributes.push({ ...member, span: line.span });
    else unread.push(unreadPart(line, "schema", `this line of model ${name} is not valid Prisma`));
  }
  const [table = name] = namesOf(argumentOf(attributeNamed(attributes, "map"), "name", true));
  const [schema] = namesOf(argumentOf(attributeNamed(attributes, "schema"), "name", true));
  const marked = [...fields, ...attributes.map((each) => ({ span: each.span, attributes: [each], name: undefined }))];
  for (const { span, attributes: own = [], name: field } of marked) {
    const unknown = own.map(({ path }) => path.value.join(".")).find((each) => !KNOWN.test(each));
    const text = members.find((line) => line.span.start === span.start)?.text ?? "";
    if (unknown) unread.push(unreadGuard({ span, text }, table, `@${unknown} is not read`, field ? [field.value] : []));
  }
  const hasKey = attributeNamed(attributes, "id") ?? fields.find((field) => attributeNamed(field.attributes, "id"));
  const isPartial = !hasKey || fields.length + attributes.length < members.length;
  return { name, table, span, fields, attributes, isPartial, schema };
}

function typeOf({ type }: FieldDeclaration): string {
  const base = "type" in type && type.kind !== "unsupported" ? type.type : type;
  return base.kind === "typeId" ? base.name.value : "";
}

function columnName(model: Model | undefined, name: string): string {
  const field = model?.fields.find((each) => each.name.value === name);
  return namesOf(argumentOf(attributeNamed(field?.attributes, "map"), "name", true))[0] ?? name;
}

function nativeTypeOf({ attributes = [] }: FieldDeclaration): string | undefined {
  const native = attributes.find(({ path }) => NATIVE.test(path.value.join(".")));
  const [, unsigned, name] = NATIVE.exec(native?.path.value.join(".") ?? "") ?? [];
  const sizes = native?.args?.flatMap((each) => (each.kind === "literal" ? String(each.value) : [])) ?? [];
  return unsigned ? `${unsigned} unsigned` : name && name + (sizes.length > 0 ? `(${sizes.join(", ")})` : "");
}

function columnOf(field: Placed<FieldDeclaration>, model: Model, enums: Enums): Column {
  const type = (nativeTypeOf(field) ?? typeOf(field)) + (field.type.kind === "list" ? "[]" : "");
  const written = argumentOf(attributeNamed(field.attributes, "default"), "value", true);
  const stamp = attributeNamed(field.attributes, "updatedAt") && NOW;
  const mapped = enums.get(type)?.get(namesOf(written)[0] ?? "");
  const fallback = mapped === undefined ? (defaultValue(written) ?? stamp) : literal(mapped);
  return {
    ...{ name: columnName(model, field.name.value), span: field.span, type, kind: kindOfType(type) },
    notNull: field.type.kind !== "optional" && field.type.kind !== "list",
    ...(fallback && { default: fallback }),
    ...(namesOf(written)[0] === "autoincrement" && { serial: true }),
  };
}

function keysOf(model: Model, { conditions, enums, unread }: Whole): Key[] {
  const stored = (name: string, value: string): [string, string] => {
    const field = model.fields.find((each) => each.name.value === name);
    return [columnName(model, name), (field && enums.get(typeOf(field))?.get(value)) ?? value];
  };
  const keyOf = (kind: Key["kind"], span: Span, attribute: SchemaAttribute, fields: readonly string[]): Key[] => {
    const columns = fields.map((name) => columnName(model, name));
    const condition = conditions.find(
      (each) => each.span.file === span.file && each.span.start >= span.start && each.span.start < span.end,
    );
    const where = condition && conditionOf(condition, stored);
    if (!condition || where)
      return [compact({ kind, span, columns, where, name: namesOf(argumentOf(attribute, "map"))[0] })];
    if (kind !== "index")
      unread.push(unreadGuard(condition, model.table, "the condition of this key is not read", columns));
    return [];
  };
  return KEY_KINDS.flatMap(([name, kind]) => [
    ...model.fields.flatMap((field) => {
      const attribute = attributeNamed(field.attributes, name);
      return attribute ? keyOf(kind, field.span, attribute, [field.name.value]) : [];
    }),
    ...model.attributes
      .filter((each) => attributeNamed([each], name))
      .flatMap((each) => keyOf(kind, each.span, each, namesOf(argumentOf(each, "fields", true)))),
  ]);
}

function entityOf(model: Model, whole: Whole): EntityDraft {
  const { models, enums, enforced } = whole;
  const isColumn = (field: FieldDeclaration): boolean =>
    SCALAR.test(typeOf(field)) ||
    enums.has(typeOf(field)) ||
    (!models.has(typeOf(field)) &&
      field.type.kind !== "list" &&
      (Boolean(attributeNamed(field.attributes, "default")) || /(?:status|state|type|role)$/i.test(typeOf(field))));
  const references = model.fields.flatMap((field): Reference[] => {
    const relation = attributeNamed(field.attributes, "relation");
    const parent = models.get(typeOf(field));
    const columns = namesOf(argumentOf(relation, "fields")).map((name) => columnName(model, name));
    const parentColumns = namesOf(argumentOf(relation, "references")).map((name) => columnName(parent, name));
    const action = (name: string): string => namesOf(argumentOf(relation, name)).join();
    const actions = actionsOf(action("onDelete"), enforced ? action("onUpdate") || "cascade" : "");
    const ends = { columns, parent: parent?.table ?? typeOf(field), parentColumns };
    return columns.length > 0 ? [{ span: field.span, ...ends, ...actions, enforced }] : [];
  });
  const columns = model.fields.filter(isColumn).map((field) => columnOf(field, model, enums));
  const { table: name, span, isPartial } = model;
  return { name, span, columns, keys: keysOf(model, whole), references, ...(isPartial && { sketched: true }) };
}

function valuesOf({ members }: Declaration): Map<string, string> {
  const pairs = members.flatMap(({ text }) => {
    const mapped = /(?<!@)@map\(\s*(?:name:\s*)?"([^"]*)"/.exec(text)?.[1];
    const names = text.startsWith("@@") ? [] : (text.replace(/@.*/, "").match(/\w+/g) ?? []);
    return names.map((name, at): [string, string] => [name, (at === names.length - 1 && mapped) || name]);
  });
  return new Map(pairs);
}

/** A schema may come in several parts, which refer to each other. */
export function readPrisma(written: readonly Passage[]): Draft {
  const parts = written.map(takeConditions);
  const [found, enums, unread]: [Model[], EnumDraft[], Unread[]] = [[], [], []];
  const values = new Map<string, Map<string, string>>();
  let datasource = "";
  for (const declaration of parts.flatMap(({ rest }) => declarationsOf(rest, HEAD))) {
    const [, keyword, name = ""] = HEAD.exec(declaration.head.text) ?? [];
    if (keyword === "model") found.push(modelOf(name, declaration, unread));
    else if (keyword === "enum") {
      values.set(name, valuesOf(declaration));
      enums.push({ name, span: declaration.span, values: [...valuesOf(declaration).values()] });
    } else if (keyword === "datasource") datasource = declaration.members.map(({ text }) => text).join("\n");
    else if (!keyword && !isEllipsis(declaration.head)) {
      unread.push(unreadPart(declaration.head, "schema", "this Prisma line stands outside any model"));
    }
  }
  const names = found.map(({ table }) => table);
  const models = found.map((model) => ({ ...model, table: nameAmongOthers(model.table, model.schema, names) }));
  const whole = {
    models: new Map(models.toReversed().map((model) => [model.name, model])),
    conditions: parts.flatMap(({ conditions }) => conditions),
    ...{ enums: values, unread, enforced: !/relationMode\s*=\s*"prisma"|"mongodb"/.test(datasource) },
  };
  const database = DIALECTS.find((name) => datasource.includes(`"${name}`));
  const entities = models.map((model) => entityOf(model, whole));
  return { rank: "exact", entities, enums, unread, ...(database && { settings: { database } }) };
}
