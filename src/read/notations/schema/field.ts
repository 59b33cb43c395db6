import type { Span } from "../../../model/source.js";
import { kindOfType } from "../../../sql/types.js";
import type { Passage } from "../../markdown/document.js";
import { wordsOf } from "../../names.js";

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

/** A name in words, alone or before its description: "Order ID", "Date of Birth (required)". */
const WORDED_NAME = /^(?:\p{L}+ (?:id|ID|Id)|\p{Lu}\p{L}*(?: (?:of )?\p{Lu}\p{L}*){1,2})(?=$| ?\()/u;

/** As migrations write a column: `t.string :name`, `integer "age"`. */
const TYPE_FIRST = /^[\s-]*(?:t\.)?(\w+) +[:"](\w+)"?/;

/** "Order ID" as a column's name. */
export const fieldName = (text: string): string =>
  WORDED_NAME.exec(text)?.[0] === text ? wordsOf(text).join("_") : text;
export const isFieldName = (text: string): boolean => FIELD_NAME.test(text);
export const isType = (text: string): boolean => kindOfType(text) !== "unknown" || OTHER_TYPES.test(text);

/** Everything that is said about a field. */
export const allWords = ({ type, marks, remark = "" }: Field): string =>
  `${type} ${marks} ${remark}`.replaceAll("`", "");

export function isPrimary(field: Field): boolean {
  const said =
    /\bpk\b|\bpri\b|primary[ _]?key|@id\b|(?:clave|chave|llave) prim[aá]ria|主键|主鍵|主キー|기본 ?키|khóa chính|🔑/i;
  // "The primary key of the order" describes a reference.
  const remark =
    /\b(?:of|to|references?)\b|→|->|的/i.test(field.remark ?? "") && field.name.toLowerCase() !== "id"
      ? ""
      : field.remark;
  return said.test(allWords({ ...field, remark }));
}

export function isForeign(field: Field): boolean {
  return /\bfk\b|foreign[ _]?key|clave for[aá]nea|chave estrangeira|\breferences \w+ ?\(|外键|外鍵|外部キー|외래 ?키|khóa ngoại/i.test(
    allWords(field),
  );
}

/** A column such as `user_id` whose words say what it refers to. */
export function saysReference(field: Field): boolean {
  return /(?:_id|Id)$/.test(field.name) && /\breferences?\b/i.test(allWords(field));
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

/** "id: UUID (primary key)", "`id` (UUID, PK): the key", "id uuid not null" */
export function fieldOfLine(line: Passage): Field | undefined {
  const text = line.text
    .slice(0, 1000)
    .replaceAll("\n", " ")
    .replaceAll("`", "")
    .replace(WORDED_NAME, fieldName)
    .replace(TYPE_FIRST, (whole, type, name) => (isType(type) ? `${name} ${type}` : whole));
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

export const isIdentifier = ({ name }: Field): boolean => /(?:^|_)id$|[a-z]Id$/.test(name);
