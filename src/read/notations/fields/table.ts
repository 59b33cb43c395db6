import type { Table, TableRow } from "../../markdown/document.js";
import { Columns } from "../columns.js";
import { type Field, fieldName, isFieldName } from "../schema/field.js";
import { isCross, isTick } from "../states/vocabulary.js";
import { type Listing, listingOfParts } from "./fence.js";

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

/** Authors put constraints in the column for defaults too. */
function defaultMark(text: string): string {
  if (/^(?:not null|pk|fk|primary|unique|check|references|required)\b/i.test(text)) return text;
  return /^(?:[^\p{L}\p{N}]*|n\/a|no|none|nullable|无|없음)$/iu.test(text) ? "" : `default ${text},`;
}

function marksOf(row: TableRow, columns: Columns<Role>): string {
  const text = (role: Role): string => columns.text(row, role).replaceAll("`", "");
  const isSet = (role: Role): boolean => text(role) !== "" && !isCross(text(role));
  const forbidsNull = /^(?:not null|n|no|false|否|✗|❌|x)$/i.test(text("nullable"));
  return [
    isSet("primary") && "PK",
    isSet("unique") && "UK",
    (isTick(text("required")) || /^(?:not null|required)/i.test(text("required")) || forbidsNull) && "not null",
    text("marks"),
    isSet("foreign") && `FK ${text("foreign")}`,
    isSet("onDelete") && `on delete ${text("onDelete")}`,
    defaultMark(text("default")),
  ]
    .filter(Boolean)
    .join(", ");
}

/** The fields of each row: a row may name two, as in "created_at, updated_at". Undefined for another kind of table. */
export function fieldsOfTable(table: Table): Field[][] | undefined {
  const columns = new Columns<Role>(table, ROLES);
  if (!columns.has("name")) return undefined;
  const taken = new Set(ROLES.map(([role]) => columns.indexOf(role)));
  return table.rows.map((row) => {
    const [, written = "", aside = ""] =
      /^([^(（]*)(.*)$/s.exec(columns.text(row, "name").replace(/[`?*🔑]/gu, "")) ?? [];
    const names = written.split(/[,/]/).map((name) => fieldName(name.trim()));
    const remarks = row.cells.filter((_, index) => !taken.has(index)).map((cell) => cell.text);
    const type = columns.text(row, "type").replaceAll("`", "");
    const field = { span: row.span, type, marks: `${aside} ${marksOf(row, columns)}`, remark: remarks.join("; ") };
    return names.every(isFieldName) ? names.map((name) => ({ name, ...field })) : [];
  });
}

const LISTING_ROLES = [
  ["entity", /^(?:table|entity|model|collection|tabla|entidad|表名?|实体|테이블)(?: name|명)?$/i],
  ["fields", /\b(?:columns|fields|attributes|campos)\b|字段|컬럼|필드/i],
] as const;

/** A table with a row for each entity, whose fields stand in one cell. */
export function listingsOfRows(table: Table): Listing[] {
  const columns = new Columns(table, LISTING_ROLES);
  return table.rows.flatMap(({ cells }): Listing | [] => {
    const [entity, listed] = [cells[columns.indexOf("entity")], cells[columns.indexOf("fields")]];
    const name = entity?.blank(/`|\s\(.*/g).trim();
    return name && listed && isFieldName(name.text)
      ? { ...listingOfParts(name, listed), notes: cells.filter((cell) => cell !== listed) }
      : [];
  });
}
