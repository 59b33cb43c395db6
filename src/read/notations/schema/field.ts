import type { Column, DeletePolicy } from "../../../model/entity.js";
import type { Span } from "../../../model/source.js";
import type { Expr } from "../../../model/sql.js";
import { attempt, parseExpression, SqlError } from "../../../sql/parse.js";
import { kindOfType } from "../../../sql/types.js";
import type { Passage } from "../../markdown/document.js";
import { nameKey } from "../../names.js";

/** A column as a table, list or diagram describes it in words. */
export interface Field {
  readonly name: string;
  readonly span: Span;
  readonly type: string;
  /** Constraints, as in "PK, not null". */
  readonly marks: string;
  /** Free text, in which only unmistakable phrases count. */
  readonly remark?: string;
}

const FIELD_NAME = /^[\p{L}_][\p{L}\p{N}_]*$/u;
const OTHER_TYPES =
  /^(?:jsonb?|object|array|list|map|dict|blob|bytea|bytes|binary|inet|url|email|vector|interval|duration|id|foreignkey|\w+field)\b|\[\]/i;
const POLICY = "(cascade|restrict|set[ _]?null|set[ _]?default|no[ _]?action|protect)";
const ON_DELETE = new RegExp(
  `on[ _]?delete\\W{0,4}(?:models\\.)?${POLICY}|(?<!update\\W{1,3})\\b${POLICY}s?\\b(?! (?:on )?update)|(级联删除)`,
  "i",
);

export const isFieldName = (text: string): boolean => FIELD_NAME.test(text);
export const isType = (text: string): boolean => kindOfType(text) !== "unknown" || OTHER_TYPES.test(text);

const wordsOf = ({ type, marks, remark = "" }: Field): string => `${type} ${marks} ${remark}`.replaceAll("`", "");

export function isPrimary(field: Field): boolean {
  const said =
    /\bpk\b|\bpri\b|primary[ _]?key|@id\b|(?:clave|chave|llave) prim[aá]ria|主键|主鍵|主キー|기본 ?키|khóa chính|🔑/i;
  // "The primary key of the order" describes a reference.
  const remark =
    /\b(?:of|to|references?)\b|→|->|的/i.test(field.remark ?? "") && field.name.toLowerCase() !== "id"
      ? ""
      : field.remark;
  return said.test(wordsOf({ ...field, remark }));
}

export function isForeign(field: Field): boolean {
  return /\bfk\b|foreign[ _]?key|clave for[aá]nea|chave estrangeira|\breferences \w+ ?\(|外键|外鍵|外部キー|외래 ?키|khóa ngoại/i.test(
    wordsOf(field),
  );
}

/** A column such as `user_id` whose words say what it refers to. */
export function saysReference(field: Field): boolean {
  return /(?:_id|Id)$/.test(field.name) && /\breferences?\b/i.test(wordsOf(field));
}

export function isUnique({ marks, type, remark = "" }: Field): boolean {
  const isQualified =
    /unique\W{0,2}(?:per|within|with|for|together|among|when|where|if|in|by|across)\b|\b(?:composite|not|non)[ -]unique|unique ?\([^()]*,|[联组复]合唯一|内唯一/i;
  if (isQualified.test(`${marks} ${remark}`)) return false;
  const said =
    /\b(?:unique|uk|uq|uni|únic[oa])\b(?! (?:id|identifier|key for|name|code|number|reference|token)\b)|唯一(?!标识)|유니크|ユニーク/i;
  return (
    said.test(`${type} ${marks}`) ||
    /(?:^|[(,;.] ?|be )unique(?:$|[),;.])|唯一(?:$|[索约，)）])/i.test(remark.replaceAll("`", ""))
  );
}

export function deletePolicyOf(text: string): DeletePolicy {
  const [, stated, bare, cascades] = ON_DELETE.exec(text) ?? [];
  const policy = (stated ?? bare ?? /(cascade|restrict|null)OnDelete/.exec(text)?.[1]?.replace("null", "set null"))
    ?.toLowerCase()
    .replace(/^(set|no)[ _]?/, "$1 ");
  if (cascades) return "cascade";
  return policy === "protect" ? "restrict" : ((policy as DeletePolicy | undefined) ?? "unstated");
}

export function policyOfField(field: Field): DeletePolicy {
  return deletePolicyOf(wordsOf(field));
}

export interface Target {
  readonly table: string;
  readonly column?: string;
  /** Written so that it can only be a table, even one that the document does not define. */
  readonly isCertain?: boolean;
}

const POINTER =
  /(\b(?:references?|refs?|fk|foreign[ _]?key|links?|points)\b|→|->|外键|关联|参照)((?:\W{0,4}(?:to|the|a|an|of|on|references?|referencing)\b){0,2}[\s:：=>→(（"'-]{0,6})((?:public|auth|dbo)\.)?(?=([\p{L}_][\p{L}\p{N}_]*)(?:\.(\w+)| ?\((\w*(?:id|code|key))\)|( [A-Z]?[a-z]+))?)/giu;

function targetsIn(field: Field, match: RegExpMatchArray): Target[] {
  const [, pointer = "", link = "", schema, table = "", dotted, bracketed, nextWord] = match;
  // In `Inventory.Copy` the first name is a module.
  if (dotted && /^[A-Z][a-z]/.test(dotted) && !/(?:id|code|key)$/i.test(dotted))
    return [{ table: dotted, isCertain: true }];
  const column = dotted ?? bracketed;
  const isKeyWord = /^(?:fk|foreign|references$)/i.test(pointer);
  const isPointedAt =
    isKeyWord && (/→|[-=]>/.test(link) || (/to\s*$/.test(link) && /^[A-Z]|_|s$/.test(table) && !nextWord));
  const isSql =
    /^references$/i.test(pointer) && link === " " && /^[a-z_]+s$/.test(table) && /^(?: on)?$/i.test(nextWord ?? "");
  const isNamesake = saysReference(field) && nameKey(field.name) === `${nameKey(table)}id`;
  const isCertain =
    Boolean(schema) || isNamesake || isSql || isPointedAt || (column !== undefined && (isKeyWord || column === "id"));
  return [...(nextWord ? [{ table: table + nextWord }] : []), { table, column, isCertain }];
}

/** The tables, with their columns, that a field's words point to: "FK -> users.id", "references orders(id)". */
export function targetsOf(field: Field): Target[] {
  const words = wordsOf(field).replace(/(?<=^|[\s(,;])(?=\w+\.(?:id|uuid)\b)/g, "→ ");
  return [...words.matchAll(POINTER)].flatMap((match) => targetsIn(field, match));
}

/** A default as SQL means it. A bare word is a text. */
export function defaultOf(written: string): Expr | undefined {
  const text = written
    .replaceAll("`", "")
    .trim()
    .replace(/^"(.*)"$/, "'$1'");
  const parsed = text ? attempt(() => parseExpression(text)) : undefined;
  if (parsed instanceof SqlError || (parsed?.kind === "literal" && parsed.value === null)) return undefined;
  return parsed?.kind === "column" ? { kind: "literal", value: parsed.name } : parsed;
}

/** The values of `ENUM('a', 'b')`, or of "a | b | c" beside a status. */
export function allowedOf(field: Field): string[] | undefined {
  const words = wordsOf(field).replace(/['"]/g, "").slice(0, 1000);
  const union = /(?:["'][^"'|]{1,60}["'] ?\| ?)+["'][^"'|]{1,60}["']/.exec(wordsOf(field).slice(0, 1000))?.[0];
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
  const words = wordsOf(field);
  const isRequired =
    /\bnot[ _]?null\b|\bnn\b|non-?null|(?<!not )\brequired\b(?! (?:if|when|for|only))|非空|必填|필수|必須/i.test(words);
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

/** "id: UUID (primary key)", "`id` (UUID, PK): the key", "id uuid not null" */
export function fieldOfLine(line: Passage): Field | undefined {
  const text = line.text
    .slice(0, 1000)
    .replaceAll("\n", " ")
    .replaceAll("`", "")
    .replace(/^(\p{L}+) id$/iu, "$1_id");
  const [, name, rest = ""] = /^[\s│├└─|*+#•-]*"?([\p{L}_][\p{L}\p{N}_]*)"?\??(?=$|[\s:：(（,])(.*)$/u.exec(text) ?? [];
  if (!name) return undefined;
  const described = rest.replace(/^[\s:：(（[—–-]+/, "");
  const word = /^[\w.]+(?:\(\d[\d, ]*\)|<[^<>]*>|\[\])?/.exec(described)?.[0] ?? "";
  const type =
    isType(word) &&
    !/^(?:id|url|email|list|map|number|date|time|text|long|short) [a-z]{2}(?!t null|imary|ique|fault)/i.test(described)
      ? word
      : "";
  if (!type && /^\s+[\p{L}\p{N}]/u.test(rest) && !/^\s+(?:PK|FK|UK)\b/.test(rest) && !line.text.startsWith("`"))
    return undefined;
  const [marks = "", ...remark] = described.slice(type.length).split(/\s[—–-]{1,2}\s|\/\/|\s#|(?<=\)):/);
  return { name, span: line.trim().span, type, marks, remark: remark.join(" ") };
}
