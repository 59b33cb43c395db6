import { unique } from "../../../model/collections.js";
import type { Expr } from "../../../model/sql.js";
import { binary, literal } from "../../../sql/build.js";
import { nameKey } from "../../names.js";
import { headOf, identifier, nounsOf, spaced } from "../language/phrases.js";
import type { Table } from "../schema.js";
import { columnOf } from "./fields.js";
import { adopt } from "./inference.js";
import { subjectOf, tableOf } from "./objects.js";
import type { Reading } from "./reading.js";
import { keyParameter, Row, rowOf } from "./row.js";

const NATURAL_KEY =
  /\b(e-?mail|user ?name|slug|phone|idempotency key|code|url|name|sku|(?:event|message|transaction|request) id)\b/;
const LOCKING = /\bfor[ _](?:no key )?update\b|\block/i;

/** The value that a column is looked up by: the key of a row in hand that it points at, or a parameter. */
export function valueFor(reading: Reading, table: Table, name: string): Expr {
  const parent = reading.recent.find((other) => table.referenceTo(other) === name);
  return parent ? rowOf(reading, parent).keyValue() : keyParameter(reading, table, name);
}

/** The columns that pick a row out: those after "by", or else a natural key that the text names. */
function keyColumns(reading: Reading, table: Table, text: string, natural: boolean): string[] {
  const listed =
    /\b(?:by|where|with (?:the )?(?:same|this|that|given))\s+(.+?)(?=\s(?:with|for|from|in|using|exists?)\b|[(.]|$)/i.exec(
      text,
    )?.[1];
  const named = (listed?.split(/\s+and\s+|,/i) ?? []).flatMap((phrase) => {
    const name = identifier(nounsOf(phrase.split("=")[0] ?? "").join(" "), "id");
    if (!table.column(name) && (name === "id" || nameKey(name) === `${nameKey(table.name)}id`)) return table.key;
    return (
      table.column(name) ??
      table.columnsIn(phrase)[0] ??
      (table.open && name.split("_").length < 4 ? table.learn(name) : [])
    );
  });
  if (named.length > 0 || !natural) return named;
  const parents = [...reading.tablesIn(text), ...reading.recent].flatMap((other) => table.referenceTo(other) ?? []);
  const word = NATURAL_KEY.exec(spaced(text))?.[1]?.replace("-", "").replace("user name", "username").replace(" ", "_");
  const own = word && (table.column(word) ?? (table.open ? table.learn(word) : undefined));
  return own ? [own] : unique(parents);
}

export function loadRow(reading: Reading, table: Table, text: string, natural = false): Row {
  const names = keyColumns(reading, table, text, natural);
  const held = reading.focus.rows.get(table);
  const key = new Map(names.map((name) => [name, valueFor(reading, table, name)]));
  // An inserted row has no key of its own to be picked out by.
  if (key.size === 0 && held?.key.size === 0) key.set(table.key[0] ?? "id", held.keyValue());
  const row = new Row(reading, table, key.size > 0 ? key : rowOf(reading, table).key);
  row.load(LOCKING.test(text));
  return row;
}

/** The lookup that a question such as "is the email already registered?" needs. */
export function lookUp(reading: Reading, text: string, hint = ""): Row | undefined {
  const isAboutKey = NATURAL_KEY.test(spaced(text));
  const object = text
    .replace(/\b(?:no|not|unique(?:ness)?|duplicate|already|existing|for|if|whether|that)\b/gi, "")
    .trim();
  const known = reading.tablesIn(object)[0] ?? reading.setting.schema.ownerOfColumnIn(object);
  const table =
    known ??
    (isAboutKey && !/\btable\b/.test(text) && NATURAL_KEY.test(spaced(headOf(object)))
      ? (reading.tablesIn(hint)[0] ??
        subjectOf(reading) ??
        (/mail|user ?name/i.test(text) ? adopt(reading, "user") : undefined))
      : tableOf(reading, object, { hint }));
  return table && loadRow(reading, table, text, true);
}

/** "Load the order", "read the balance". */
export function read(reading: Reading, table: Table, object: string): void {
  const row = loadRow(reading, table, object);
  const name = columnOf(table, headOf(object));
  if (name) row.value(name);
  const wanted = /\b(?:with|for|where|in) `?(?:status|state)`?\s*=?\s*[`"']*(\w+)/i.exec(object)?.[1];
  const state = wanted && table.stateNamedBy(wanted);
  if (state) reading.emit({ kind: "require", condition: binary(row.value(table.stateField), "=", literal(state)) });
}
