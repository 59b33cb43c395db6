/** A field in words, and the column that it stands for. */
import type { Column } from "../../../../model/entity.js";
import type { Span } from "../../../../model/source.js";
import type { Expr } from "../../../../model/sql.js";
import { endsInStatus } from "../../../../model/status-names.js";
import { literal } from "../../../../sql/build.js";
import { attempt, SqlError } from "../../../../sql/error.js";
import { parseExpression } from "../../../../sql/parse/index.js";
import { kindOfType } from "../../../../sql/parse/types.js";
import type { Passage } from "../../../markdown/document.js";

/** A column as a table, list or diagram describes it in words. */
export interface Field {
  readonly name: string;
  readonly span: Span;
  readonly type: string;
  /** Constraints, as in "PK, not null". */
  readonly marks: string;
  /** Free text, in which only unmistakable phrases count. */
  readonly remark?: string;
  /** What the notation says by its form: a table by the column that a cell is in, PlantUML by a star. */
  readonly stated?: Partial<Record<"primary" | "unique" | "required", boolean> & Record<StatedCell, string>>;
}

type StatedCell = "foreign" | "onDelete" | "default";

const FIELD_NAME = /^[\p{L}_][\p{L}\p{N}_]*$/u;
const OTHER_TYPES =
  /^(?:jsonb?|object|array|list|map|dict|blob|bytea|bytes|binary|inet|url|email|vector|interval|duration|id|foreignkey|\w+field)\b|\[\]/i;

export const isFieldName = (text: string): boolean => FIELD_NAME.test(text);
export const isType = (text: string): boolean => kindOfType(text) !== "unknown" || OTHER_TYPES.test(text);

/** Everything that is said about a field. */
export const allWords = ({ type, marks, remark = "" }: Field): string =>
  `${type} ${marks} ${remark}`.replaceAll("`", "");

export function isPrimary(field: Field): boolean {
  const said =
    /\bpk\b|\bpri\b|primary[ _]?key|@id\b|(?:clave|chave|llave) prim[aá]ria|主键|主鍵|主キー|기본 ?키|khóa chính|🔑/i;
  // "The primary key of the order" describes a reference.
  const describes = /\b(?:of|to|references?)\b|→|->|的/i.test(field.remark ?? "") && field.name.toLowerCase() !== "id";
  return field.stated?.primary || said.test(allWords(describes ? { ...field, remark: "" } : field));
}

const FOREIGN =
  /\bfk\b|foreign[ _]?key|clave for[aá]nea|chave estrangeira|\breferences \w+ ?\(|外键|外鍵|外部キー|외래 ?키|khóa ngoại/i;

export const isForeign = (field: Field): boolean => !!field.stated?.foreign || FOREIGN.test(allWords(field));

/** A column such as `user_id` whose words say what it refers to. */
export function saysReference(field: Field): boolean {
  return /(?:_id|Id)$/.test(field.name) && /\breferences?\b/i.test(allWords(field));
}

export function isUnique({ marks, type, remark = "", stated }: Field): boolean {
  const isQualified =
    /unique\W{0,2}(?:per|within|with|for|together|among|when|where|if|in|by|across)\b|\b(?:composite|not|non)[ -]unique|unique ?\([^()]*,|[联组复]合唯一|内唯一/i;
  if (isQualified.test(`${marks} ${remark}`)) return false;
  const said =
    /\b(?:unique|uk|uq|uni|únic[oa])\b(?! (?:id|identifier|key for|name|code|number|reference|token)\b)|唯一(?!标识)|유니크|ユニーク/i;
  const remarked = /(?:^|[(,;.] ?|be )unique(?:$|[),;.])|唯一(?:$|[索约，)）])/i;
  return stated?.unique || said.test(`${type} ${marks}`) || remarked.test(remark.replaceAll("`", ""));
}

/** "id: UUID (primary key)", "`id` (UUID, PK): the key", "id uuid not null" */
export function fieldOfLine(line: Passage): Field | undefined {
  const text = line.text.slice(0, 1000).replaceAll("\n", " ").replaceAll("`", "");
  const [, name, rest = ""] = /^[\s│├└─|*+#•-]*"?([\p{L}_][\p{L}\p{N}_]*)"?\??(?=$|[\s:：(（,])(.*)$/u.exec(text) ?? [];
  // A method with its path is a route.
  if (!name || /^\s+\/\S/.test(rest)) return undefined;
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

/** A default as SQL means it. A bare word is a text. */
export function defaultOf(written: string): Expr | undefined {
  const text = written.replaceAll("`", "").replace(/^\s*"(.*)"\s*$/, "'$1'");
  const parsed = text.trim() ? attempt(() => parseExpression(text)) : undefined;
  if (parsed instanceof SqlError || (parsed?.kind === "literal" && parsed.value === null)) return undefined;
  return parsed?.kind === "column" ? literal(parsed.name) : parsed;
}

const RUN_OF_WORDS =
  /(?<![\w-]|[a-z] (?=\w+ ?[|/,] ?\w+ \w))[a-z][\w-]*(?: ?([|/,]) ?[a-z][\w-]*)(?: ?\1 ?[a-z][\w-]*)+(?![\w-]| \w)/i;

/** The values of `ENUM('a', 'b')`, or of "a | b | c" beside a status. */
export function allowedOf(field: Field): string[] | undefined {
  const words = allWords(field).replace(/['"]/g, "").slice(0, 1000);
  const union = /(?:["'][^"'|]{1,60}["'] ?\| ?)+["'][^"'|]{1,60}["']/.exec(allWords(field).slice(0, 1000))?.[0];
  const named = /\b(?:enum|in|one of|values)\s*[:([{]\s*([^()[\]{}]+?)\s*(?:[)\]}]|$)/i.exec(words)?.[1];
  const listed = union?.replace(/['"]/g, "") ?? named;
  const run = endsInStatus(field.name) ? RUN_OF_WORDS.exec(words)?.[0] : undefined;
  const values = (listed ?? run)?.split(/[,|/]/).map((value) => value.trim()) ?? [];
  const isWhole = values.length > 1 && values.every((value) => /^[\p{L}][\p{L}\p{N}_ -]*$/u.test(value));
  const isConstraint = (value: string): boolean =>
    isType(value) || /^(?:not|null|required|default|indexed|unique)\b/i.test(value);
  return isWhole && !/\betc\b|\.\.\.|…|e\.g/.test(words) && (listed || !values.some(isConstraint)) ? values : undefined;
}

const REQUIRED =
  /\bnot[ _]?null\b(?! (?:once|if|when|after|only|while|iff|means))|\bnull(?:able)?: ?false\b|\bnn\b|non-?null(?! (?:once|if|when|after|only|for|while|iff|means))|(?<!not )\brequired\b(?! (?:if|when|for|only))|非空|必填|필수|必須/i;
const VALUE = /^('[^']*'|"[^"]*"|-?[\w.]+(?:\(\))?)(?=\s*(?:$|[,;.)]|not null))/i;
const DEFAULT = new RegExp(String.raw`\bdefaults?(?: to| value)?\s*[:=]?\s*${VALUE.source.slice(1)}`, "i");

export function columnOf(field: Field): Column {
  const { name, span, stated } = field;
  const [words, type] = [allWords(field), field.type.replace(/ \((?:[pfu]k|unique|primary|not null)\b.*\)$/i, "")];
  const isRequired = stated?.required || REQUIRED.test(words);
  const written = (VALUE.exec(stated?.default ?? "") ?? DEFAULT.exec(words))?.[1];
  const [fallback, allowed] = [defaultOf(written ?? ""), allowedOf(field)];
  return {
    ...{ name, span, type, kind: kindOfType(type), notNull: isRequired || isPrimary(field) },
    ...(fallback && { default: fallback }),
    ...(allowed && { allowed }),
    ...(allowed && !/enum|check/i.test(words) && { isUnchecked: true }),
    ...(/serial\b|auto[ _-]?inc|\bidentity\b|自增/i.test(words) && { serial: true }),
  };
}

export const isKeyField = (field: Field): boolean => /^_?id$/i.test(field.name) || isPrimary(field);
