/** The fields that a line, a fence or a table lists. */
import { Columns } from "../../../markdown/columns.js";
import { type Block, type Fence, type Passage, type TableBlock, textOf } from "../../../markdown/document.js";
import { isPlain, type Line, rowLine } from "../../blocks.js";
import { isCross, isTick } from "../../lifecycles/states/vocabulary.js";
import { type Field, fieldOfLine, isFieldName, isIdentifier, isPrimary } from "../schema/field.js";
import { SCHEMA_WORD } from "../schema/words.js";

const MAX_LINE = 1000;
const CONSTRAINT = /^(?:unique|required|optional|nullable|indexed|null|pk|fk|uk|default|auto\w*)$/i;

/** The fields of a line that names one, or several between commas: "id, name (unique), `created_at`". */
function fieldsOfLine(line: Passage): Field[] {
  const parts = line.text.length < MAX_LINE ? line.split(/,(?![^()]*\))/g).map((part) => part.trim()) : [];
  const fields = parts.filter(({ text }) => text).map(fieldOfLine);
  const isList =
    parts.length > 1 &&
    !/[:：]|\s[—–-]\s/.test((parts[0]?.text ?? "").replace(/\(.*/, "")) &&
    fields.every((field) => field && !CONSTRAINT.test(field.name));
  const found = isList ? fields : [fieldOfLine(line)];
  return found.filter((field) => field !== undefined);
}

/** The lines under one name in a fence; all its lines, when it names nothing. */
export interface Listing {
  readonly name?: Passage;
  readonly fields: Field[];
  /** Lines that are no field. */
  readonly others: Line[];
  /** Text beside the fields that may give keys. */
  readonly notes?: readonly Line[];
}

const TITLE =
  /^[\s#]*(?:(?:table|entity|collection|model):?\s+)?([\p{L}_][\p{L}\p{N}_]*)(?: table)?\s*(?:[(（][^()（）]*[)）])?\s*[:{(]?\s*(?:(?:\/\/|--|#).*)?$/diu;
const KEY_LINE =
  /^\W*(?:primary key|unique|index(?:es)?|key|constraints?|check|foreign key|relationships)\b(?!\s*:?\s+\(?(?:var|text|(?:big|small)?int|string|uuid|char))/i;
/** A column may be called `key` or `index`: in code and in lower case, the word is its name. */
const QUOTED_NAME = /^\W*`(?:key|index|check)`(?! on )/;

/** `orders(id, user_id, total)`, on one line or several. */
const RELATION = /^(\w+) ?\(((?:[^()]|\([^()]{0,200}\)){1,2000})\)[ \t]*;?[ \t]*(?:(?:--|\/\/|#).*)?$/dgm;

/** The listing of fields between commas. */
function listingOfParts(name: Passage, list: Passage): Listing {
  const listing: Listing = { name, fields: [], others: [] };
  for (const part of list.split(/[,;](?![^()]*\))/g).map((each) => each.blank(/--.*/g).trim())) {
    const field = isKeyLine(part) ? undefined : fieldOfLine(part);
    if (field) listing.fields.push(field);
    else if (part.text) listing.others.push(part);
  }
  return listing;
}

function relationsIn(body: Passage): Listing[] {
  return [...body.text.matchAll(RELATION)].flatMap(({ indices: [, name, list] = [] }) => {
    if (!name || !list || KEY_LINE.test(body.text.slice(...name))) return [];
    const listing = listingOfParts(body.slice(...name), body.slice(...list));
    return listing.fields.length + listing.others.length > 1 ? listing : [];
  });
}

/** Columns without `CREATE TABLE`, or entities as indented trees. */
function listingsOfFence({ body }: Fence): Listing[] {
  const relations = relationsIn(body);
  if (relations.length > 0) return relations;
  const listings: Listing[] = [{ fields: [], others: [] }];
  let isAfterGap = true;
  for (const line of body.lines()) {
    const isKey = isKeyLine(line);
    const title =
      line.text.length < 200 && !isKey && !/^\s/.test(line.text) ? TITLE.exec(line.text)?.indices?.[1] : undefined;
    const fields = isKey ? [] : fieldsOfLine(line);
    const isComment = /^\s*(?:--|\/\/|#)/.test(line.text);
    const isField = fields.some((field) => field.type || isIdentifier(field));
    if (title && (isAfterGap || /[:{(]\s*$/.test(line.text)) && !isField) {
      listings.push({ name: line.slice(...title), fields: [], others: [] });
    } else if (fields.length > 0) listings.at(-1)?.fields.push(...fields);
    else if (/\p{L}/u.test(line.text) && !isComment) listings.at(-1)?.others.push(line.trim());
    isAfterGap = isComment || /^[\s});]*$/.test(line.text);
  }
  return listings.filter(({ fields }) => fields.length > 0);
}

/** "`orders` table: `id`, `user_id`, `total`". In a list the fields need not be in code. */
function listingOfSentence(sentence: Passage, isItem: boolean): Listing[] {
  const [head = "", name] =
    /^`(\w+)`(?: table| collection)?\s*[:—–-] (?:[^:,`]{1,40}: |[^(`]{1,120}\((?=`))?/.exec(sentence.text) ?? [];
  if (!name || sentence.text.length > MAX_LINE || (!isItem && sentence.text[head.length] !== "`")) return [];
  const listing = listingOfParts(
    sentence.slice(1, name.length + 1),
    sentence.slice(head.length).blank(head.endsWith("(") ? /\)\.?$/g : /\.$/g),
  );
  // Words that only describe the table have no name of a column among them.
  return listing.fields.some((field) => /^id$|_|[a-z][A-Z]/.test(field.name)) || sentence.text[head.length] === "`"
    ? [listing]
    : [];
}

export const isKeyLine = ({ text }: Line): boolean => KEY_LINE.test(text) && !QUOTED_NAME.test(text);

const ROLES = [
  ["type", /^(?:\w+ )?(?:type|tipo|typ|datatype)(?: de dato)?$|类型|類型|^(?:データ)?型$|타입|자료형|kiểu/i],
  ["primary", /^(?:pk|primary(?: key)?|主键)$/i],
  ["foreign", /^(?:fk|foreign key|references?|relation(?:ship)?s?|外键)$/i],
  ["unique", /^(?:uk|unique|唯一)$/i],
  ["required", /^(?:required|req|not null|nn|mandatory|obligatorio|requerido)$|必填|非空|必须|必須|필수/i],
  ["nullable", /^(?:allows? )?(?:null(?:able|s)?|optional|nulo)(?: ?허용| allowed)?$|[可为允许]空/i],
  ["default", /^default(?: value)?$|默认|기본값|デフォルト/i],
  ["onDelete", /^on delete$/i],
  [
    "marks",
    /constraint|^keys?$|modifiers|^attributes$|^index|validation|restricc|pk ?\/ ?fk|约束|^键$|索引|制約|제약|^키$|ràng buộc/i,
  ],
  [
    "name",
    /^(?:(?:field|column|attribute|property|db column)(?: name)?s?|name|campo|columna|coluna|atributo|nombre|feld|spalte|champ)$|字段|欄位|列名|^列$|属性|カラム|フィールド|컬럼|칼럼|필드|속성|tên (?:cột|trường)|поле/i,
  ],
] as const;

type Role = (typeof ROLES)[number][0];

/** A cell under "Default" that is empty, or holds a constraint, as authors put there too. */
const NO_DEFAULT =
  /^(?:not null|pk|fk|primary|unique|check|references|required)\b|^(?:[^\p{L}\p{N}]*|n\/a|no|none|nullable|无|없음)$/iu;

function statedIn(text: (role: Role) => string): Field["stated"] {
  const set = (role: Role): string | undefined => (isCross(text(role)) ? undefined : text(role));
  const forbidsNull = /^(?:not null|n|no|false|否|✗|❌|x)$/i.test(text("nullable"));
  return {
    ...{ primary: !!set("primary"), unique: !!set("unique"), foreign: set("foreign"), onDelete: set("onDelete") },
    required: isTick(text("required")) || /^(?:not null|required)/i.test(text("required")) || forbidsNull,
    default: NO_DEFAULT.test(text("default")) ? undefined : text("default"),
  };
}

/** The fields of each row: a row may name two, as in "created_at, updated_at". Undefined for another kind of table. */
function fieldsOfTable(table: TableBlock): Field[][] | undefined {
  const columns = new Columns<Role>(table, ROLES);
  if (!columns.has("name")) return undefined;
  const taken = new Set(ROLES.map(([role]) => columns.indexOf(role)));
  return table.rows.map((row) => {
    const [, written = "", aside = ""] =
      /^([^(（]*)(.*)$/s.exec(columns.text(row, "name").replace(/[`?*🔑]/gu, "")) ?? [];
    const names = written.split(/[,/]/).map((name) => name.trim());
    const remarks = row.cells.filter((_, index) => !taken.has(index)).map((cell) => cell.text);
    const text = (role: Role): string => columns.text(row, role).replaceAll("`", "");
    const marks = [aside, text("marks"), text("foreign"), text("default")].filter(Boolean).join("; ");
    const field = { span: row.span, type: text("type"), marks, remark: remarks.join("; "), stated: statedIn(text) };
    return names.every(isFieldName) ? names.map((name) => ({ name, ...field })) : [];
  });
}

const LISTING_ROLES = [
  ["entity", /^(?:table|entity|model|collection|tabla|entidad|表名?|实体|테이블)(?: name|명)?$/i],
  ["fields", /\b(?:columns|fields|attributes|campos)\b|字段|컬럼|필드/i],
] as const;

/** A table with a row for each entity, whose fields stand in one cell. */
function listingsOfRows(table: TableBlock): Listing[] {
  const columns = new Columns(table, LISTING_ROLES);
  return table.rows.flatMap(({ cells }): Listing | [] => {
    const [entity, listed] = [cells[columns.indexOf("entity")], cells[columns.indexOf("fields")]];
    const name = entity?.blank(/`|\s\(.*/g).trim();
    return name && listed && isFieldName(name.text)
      ? { ...listingOfParts(name, listed), notes: cells.filter((cell) => cell !== listed) }
      : [];
  });
}

export function listingsIn(block: Block): Listing[] {
  if (block.kind === "table") {
    const listings = listingsOfRows(block);
    if (listings.length > 0) return listings;
    const rows = fieldsOfTable(block) ?? [];
    const others = block.rows.filter((_, index) => rows[index]?.length === 0);
    return [{ fields: rows.flat(), others: others.map(rowLine) }];
  }
  if (block.kind === "list") {
    const lines = block.items.flatMap((item) => textOf(item)?.body ?? []);
    // Each item of such a list is a table, and is read as a paragraph.
    if (lines.filter((line) => listingOfSentence(line, false)[0]?.fields.some(isPrimary)).length > 1) return [];
    const fields = lines.map((line) => (isKeyLine(line) ? [] : fieldsOfLine(line)));
    return [{ fields: fields.flat(), others: lines.filter((_, at) => fields[at]?.length === 0) }];
  }
  if (block.kind === "paragraph") {
    const isItem = block.item !== undefined && SCHEMA_WORD.test(block.headings[0]?.text ?? "");
    return block.sentences.flatMap((sentence) => listingOfSentence(sentence, isItem));
  }
  const isListing = isPlain(block) || /^(?:sql|ya?ml)$/.test(block.language);
  return isListing ? listingsOfFence(block) : [];
}
