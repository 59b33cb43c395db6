import type { Column } from "../../../model/entity.js";
import type { Expr } from "../../../model/sql.js";
import { literal } from "../../../sql/build.js";
import { attempt, SqlError } from "../../../sql/error.js";
import { parseExpression } from "../../../sql/parse.js";
import { kindOfType } from "../../../sql/types.js";
import { allWords, type Field, isPrimary, isType } from "./field.js";

/** A default as SQL means it. A bare word is a text. */
export function defaultOf(written: string): Expr | undefined {
  const text = written
    .replaceAll("`", "")
    .trim()
    .replace(/^"(.*)"$/, "'$1'");
  const parsed = text ? attempt(() => parseExpression(text)) : undefined;
  if (parsed instanceof SqlError || (parsed?.kind === "literal" && parsed.value === null)) return undefined;
  return parsed?.kind === "column" ? literal(parsed.name) : parsed;
}

/** The values of `ENUM('a', 'b')`, or of "a | b | c" beside a status. */
export function allowedOf(field: Field): string[] | undefined {
  const words = allWords(field).replace(/['"]/g, "").slice(0, 1000);
  const union = /(?:["'][^"'|]{1,60}["'] ?\| ?)+["'][^"'|]{1,60}["']/.exec(allWords(field).slice(0, 1000))?.[0];
  const named = /\b(?:enum|in|one of|values)\s*[:([{]\s*([^()[\]{}]+?)\s*(?:[)\]}]|$)/i.exec(words)?.[1];
  const listed = union?.replace(/['"]/g, "") ?? named;
  const isStatus = /stat(?:us|e)$/i.test(field.name);
  const run = isStatus
    ? /(?<![\w-]|[a-z] (?=\w+ ?[|/,] ?\w+ \w))[a-z][\w-]*(?: ?([|/,]) ?[a-z][\w-]*)(?: ?\1 ?[a-z][\w-]*)+(?![\w-]| \w)/i.exec(
        words,
      )?.[0]
    : undefined;
  const values = (listed ?? run)?.split(/[,|/]/).map((value) => value.trim()) ?? [];
  const isWhole = values.length > 1 && values.every((value) => /^[\p{L}][\p{L}\p{N}_ -]*$/u.test(value));
  const isConstraint = (value: string): boolean =>
    isType(value) || /^(?:not|null|required|default|indexed|unique)\b/i.test(value);
  return isWhole && !/\betc\b|\.\.\.|…|e\.g/.test(words) && (listed || !values.some(isConstraint)) ? values : undefined;
}

export function columnOf(field: Field): Column {
  const { name, span, type } = field;
  const words = allWords(field);
  const isRequired =
    /\bnot[ _]?null\b|\bnull(?:able)?: ?false\b|\bnn\b|non-?null|(?<!not )\brequired\b(?! (?:if|when|for|only))|非空|必填|필수|必須/i.test(
      words,
    );
  const written =
    /\bdefaults?(?: to| value)?\s*[:=]?\s*('[^']*'|"[^"]*"|-?[\w.]+(?:\(\))?)(?=\s*(?:$|[,;.)]|not null))/i.exec(
      words,
    )?.[1];
  const [fallback, allowed] = [defaultOf(written ?? ""), allowedOf(field)];
  return {
    ...{ name, span, type, kind: kindOfType(type), notNull: isRequired || isPrimary(field) },
    ...(fallback && { default: fallback }),
    ...(allowed && { allowed }),
    ...(/serial\b|auto[ _-]?inc|\bidentity\b|自增/i.test(words) && { serial: true }),
  };
}
