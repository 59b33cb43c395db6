import type { BlockAttribute, FieldDeclaration } from "@loancrate/prisma-schema-parser";
import type { Unread } from "../../../model/design.js";
import type { Column, Key, Reference } from "../../../model/entity.js";
import type { Span } from "../../../model/source.js";
import { NOW } from "../../../sql/build.js";
import { kindOfType } from "../../../sql/types.js";
import type { Draft, EntityDraft, EnumDraft } from "../../draft.js";
import type { Passage } from "../../markdown/document.js";
import { type Declaration, declarationsOf, isEllipsis } from "../schema/braces.js";
import { deletePolicyOf } from "../schema/reference.js";
import { unreadPart } from "../unread.js";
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
}

const HEAD = /^(model|enum|type|view|datasource|generator)\s+(\w+)\s*\{?$/;
const SCALAR = /^(?:String|Boolean|Int|BigInt|Float|Decimal|DateTime|Json|Bytes|)$/;
const KEY_KINDS = [
  ["id", "primary"],
  ["unique", "unique"],
  ["index", "index"],
] as const;

function modelOf(name: string, { span, members }: Declaration, unread: Unread[]): Model {
  const [fields, attributes]: [Placed<FieldDeclaration>[], Placed<BlockAttribute>[]] = [[], []];
  for (const line of members.filter((member) => !isEllipsis(member))) {
    const member = parseMember(line);
    if (member?.kind === "field") fields.push({ ...member, span: line.span });
    else if (member?.kind === "blockAttribute") attributes.push({ ...member, span: line.span });
    else unread.push(unreadPart(line, "schema", `this line of model ${name} is not valid Prisma`));
  }
  const [table = name] = namesOf(argumentOf(attributeNamed(attributes, "map"), "name", true));
  const hasKey = attributeNamed(attributes, "id") ?? fields.find((field) => attributeNamed(field.attributes, "id"));
  const isPartial = !hasKey || fields.length + attributes.length < members.length;
  return { name, table, span, fields, attributes, isPartial };
}

function typeOf({ type }: FieldDeclaration): string {
  const base = "type" in type && type.kind !== "unsupported" ? type.type : type;
  return base.kind === "typeId" ? base.name.value : "";
}

function columnName(model: Model | undefined, name: string): string {
  const field = model?.fields.find((each) => each.name.value === name);
  return namesOf(argumentOf(attributeNamed(field?.attributes, "map"), "name", true))[0] ?? name;
}

function columnOf(field: Placed<FieldDeclaration>, model: Model): Column {
  const type = typeOf(field) + (field.type.kind === "list" ? "[]" : "");
  const written = argumentOf(attributeNamed(field.attributes, "default"), "value", true);
  const stamp = attributeNamed(field.attributes, "updatedAt") && NOW;
  const fallback = defaultValue(written) ?? stamp;
  return {
    ...{ name: columnName(model, field.name.value), span: field.span, type, kind: kindOfType(type) },
    notNull: field.type.kind !== "optional" && field.type.kind !== "list",
    ...(fallback && { default: fallback }),
    ...(namesOf(written)[0] === "autoincrement" && { serial: true }),
  };
}

function keysOf(model: Model): Key[] {
  return KEY_KINDS.flatMap(([attribute, kind]) => [
    ...model.fields
      .filter((field) => attributeNamed(field.attributes, attribute))
      .map(({ name, span }) => ({ kind, span, columns: [columnName(model, name.value)] })),
    ...model.attributes
      .filter((each) => attributeNamed([each], attribute))
      .map((each) => ({
        kind,
        span: each.span,
        columns: namesOf(argumentOf(each, "fields", true)).map((name) => columnName(model, name)),
      })),
  ]);
}

function entityOf(
  model: Model,
  models: ReadonlyMap<string, Model>,
  enums: ReadonlySet<string>,
  enforced: boolean,
): EntityDraft {
  const isColumn = (field: FieldDeclaration): boolean =>
    SCALAR.test(typeOf(field)) ||
    enums.has(typeOf(field)) ||
    (!models.has(typeOf(field)) &&
      (Boolean(attributeNamed(field.attributes, "default")) || /(?:status|state|type|role)$/i.test(typeOf(field))));
  const references = model.fields.flatMap((field): Reference[] => {
    const relation = attributeNamed(field.attributes, "relation");
    const parent = models.get(typeOf(field));
    const columns = namesOf(argumentOf(relation, "fields")).map((name) => columnName(model, name));
    const parentColumns = namesOf(argumentOf(relation, "references")).map((name) => columnName(parent, name));
    const onDelete = deletePolicyOf(namesOf(argumentOf(relation, "onDelete")).join());
    const reference = {
      span: field.span,
      columns,
      parent: parent?.table ?? typeOf(field),
      parentColumns,
      onDelete,
      enforced,
    };
    return columns.length > 0 ? [reference] : [];
  });
  const columns = model.fields.filter(isColumn).map((field) => columnOf(field, model));
  return {
    name: model.table,
    span: model.span,
    columns,
    keys: keysOf(model),
    references,
    ...(model.isPartial && { sketched: true }),
  };
}

function enumOf(name: string, { span, members }: Declaration): EnumDraft {
  const values = members.flatMap(({ text }) =>
    text.startsWith("@@") ? [] : (text.replace(/@.*/, "").match(/\w+/g) ?? []),
  );
  return { name, span, values };
}

/** A schema may come in several parts, which refer to each other. */
export function readPrisma(parts: readonly Passage[]): Draft {
  const [models, enums, unread]: [Model[], EnumDraft[], Unread[]] = [[], [], []];
  let datasource = "";
  for (const declaration of parts.flatMap((part) => declarationsOf(part, HEAD))) {
    const [, keyword, name = ""] = HEAD.exec(declaration.head.text) ?? [];
    if (keyword === "model") models.push(modelOf(name, declaration, unread));
    else if (keyword === "enum") enums.push(enumOf(name, declaration));
    else if (keyword === "datasource") datasource = declaration.members.map(({ text }) => text).join("\n");
    else if (!keyword && !isEllipsis(declaration.head)) {
      unread.push(unreadPart(declaration.head, "schema", "this Prisma line stands outside any model"));
    }
  }
  const byName = new Map(models.toReversed().map((model) => [model.name, model]));
  const enumNames = new Set(enums.map(({ name }) => name));
  const enforced = !/relationMode\s*=\s*"prisma"/.test(datasource);
  const database = (["mysql", "postgres"] as const).find((name) => datasource.includes(`"${name}`));
  const entities = models.map((model) => entityOf(model, byName, enumNames, enforced));
  return { rank: "exact", entities, enums, unread, ...(database && { settings: { database } }) };
}
