import type { Table, TableRow } from "../../markdown/document.js";
import { Columns } from "../columns.js";
import { type Field, isFieldName } from "../schema/field.js";
import { isCross, isTick } from "../states/vocabulary.js";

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
    isSet("default") && `default ${text("default")},`,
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
    const names = written.split(/[,/]/).map((name) => name.trim());
    const remarks = row.cells.filter((_, index) => !taken.has(index)).map((cell) => cell.text);
    const type = columns.text(row, "type").replaceAll("`", "");
    const field = { span: row.span, type, marks: `${aside} ${marksOf(row, columns)}`, remark: remarks.join("; ") };
    return names.every(isFieldName) ? names.map((name) => ({ name, ...field })) : [];
  });
}
