import { compact } from "../build.js";
import type { Cursor } from "../parse/cursor.js";
import { wordSet } from "../parse/keywords.js";
import type { Alteration } from "./alterations.js";
import { caselessUnder } from "./column.js";

/** Each takes one value, and says only how the table is stored. */
const STORAGE = wordSet(`auto_increment comment row_format key_block_size avg_row_length max_rows min_rows checksum
  pack_keys delay_key_write stats_persistent stats_auto_recalc stats_sample_pages compression encryption tablespace with
  using autoextend_size page_checksum`);
const WITHOUT_TRANSACTIONS = wordSet("myisam mrg_myisam merge memory heap archive csv aria");

function optionValue(cursor: Cursor): string {
  cursor.take("=");
  const { value } = cursor.peek();
  cursor.skip();
  return value;
}

/** Reads the options after a table's definition, or those that ALTER TABLE sets. */
export function tableOptions(cursor: Cursor): Alteration {
  const said: { plainEngine?: string; caseless?: boolean } = {};
  const converts = cursor.take("convert to") !== undefined;
  // Partitions change no answer, and their clause comes last.
  while (!cursor.done && !cursor.at("partition by")) {
    if (cursor.take("engine")) {
      const engine = optionValue(cursor);
      if (/^(blackhole|federated)$/i.test(engine)) cursor.unsupported(`The engine ${engine}`);
      said.plainEngine = WITHOUT_TRANSACTIONS.has(engine.toLowerCase()) ? engine : undefined;
    } else if (cursor.take("collate", "charset", "character set")) {
      said.caseless = caselessUnder(optionValue(cursor)) === false ? false : undefined;
    } else if (STORAGE.has(cursor.peek().key)) {
      cursor.next();
      optionValue(cursor);
    } else if (
      !cursor.take(
        ",",
        "default",
        "without oids",
        "without rowid",
        "strict",
        "on commit drop",
        "on commit preserve rows",
      )
    ) {
      cursor.unsupported(`\`${cursor.peek().value.slice(0, 40)}\` on a table`, "Leave it out, or make it a comment.");
    }
  }
  return (table) => ({
    ...table,
    ...said,
    columns: table.columns.map((each) =>
      converts && each.kind === "text" ? compact({ ...each, caseless: said.caseless }) : each,
    ),
  });
}
