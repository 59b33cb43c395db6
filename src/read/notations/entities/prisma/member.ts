import {
  type ModelDeclarationMember,
  parsePrismaSchema,
  type SchemaAttribute,
  type SchemaExpression,
} from "@loancrate/prisma-schema-parser";
import type { Expr } from "../../../../model/sql.js";
import { literal, NOW, UUID } from "../../../../sql/build.js";
import { withoutCasts } from "../../../../sql/walk.js";
import type { Passage } from "../../../markdown/document.js";
import { sqlIn } from "../schema/code.js";

const MAX_LINE = 1000;
const MAX_BRACKETS = 16;

/** The parser stops at its first error, so it gets one line at a time. */
export function parseMember({ text }: Passage): ModelDeclarationMember | undefined {
  if (text.length > MAX_LINE || (text.match(/[([]/g)?.length ?? 0) > MAX_BRACKETS) return undefined;
  try {
    const [model] = parsePrismaSchema(`model M {\n${text}\n}\n`).declarations;
    const [member, ...others] = model?.kind === "model" ? model.members : [];
    // It takes stray words for fields with no type.
    return others.length > 0 || (member?.kind === "field" && !member.type) ? undefined : member;
  } catch {
    return undefined;
  }
}

export function attributeNamed<T extends SchemaAttribute>(
  attributes: readonly T[] | undefined,
  name: string,
): T | undefined {
  return attributes?.find((attribute) => attribute.path.value.join(".") === name);
}

/** The argument of that name; failing that the first, when it may go without a name. */
export function argumentOf(
  attribute: SchemaAttribute | undefined,
  name: string,
  mayBeFirst = false,
): SchemaExpression | undefined {
  const [first] = attribute?.args ?? [];
  for (const argument of attribute?.args ?? []) {
    if (argument.kind === "namedArgument" && argument.name.value === name) return argument.expression;
  }
  return mayBeFirst && first?.kind !== "namedArgument" ? first : undefined;
}

/** The names in `[a, b(sort: Desc)]`, or the one name or text given. */
export function namesOf(expression: SchemaExpression | undefined): string[] {
  if (!expression) return [];
  if (expression.kind === "array") return expression.items.flatMap(namesOf);
  if (expression.kind === "literal") return [String(expression.value)];
  return (expression.kind === "path" ? expression : expression.path).value.slice(0, 1);
}

export function defaultValue(expression: SchemaExpression | undefined): Expr | undefined {
  if (expression?.kind === "literal") return literal(expression.value);
  const [name] = namesOf(expression);
  if (!name || name === "autoincrement" || expression?.kind === "array") return undefined;
  if (expression?.kind === "path") return literal(name);
  const [written] = name === "dbgenerated" && expression?.kind === "functionCall" ? (expression.args ?? []) : [];
  const given = written?.kind === "literal" ? sqlIn(String(written.value)) : undefined;
  if (given) return withoutCasts(given);
  // Every other function makes a fresh identifier.
  return name === "now" ? NOW : UUID;
}
