import type { Facts, Guard } from "../../facts/index.js";
import { Vocabulary, wordsOf } from "../../words.js";
import { modelsOf, type OrmModel } from "./models.js";
import { SqlReader } from "./sql.js";
import { type CodeTable, CodeTables, columnKey } from "./table.js";
import { Mentions } from "./uses-in-code.js";

export interface SqlFile {
  readonly file: string;
  readonly source: string;
}

const INPUTS = new Vocabulary("create update patch input request form payload body dto in base settings");
/** What the program works out itself, and no user sends. */
const TALLIES = /(count|total|counter|used|hit|view)s?$|^(num|total|last|used)./;

/** The names that a request may carry into a write which does not spell its columns out. */
function inputNames({ owners }: Facts, models: readonly OrmModel[]): Set<string> {
  const stored = new Set(models.map(({ declared }) => declared));
  const inputs = owners.filter((owner) => owner.declared && !stored.has(owner) && INPUTS.isIn(owner.name));
  return new Set(inputs.flatMap(({ fields }) => [...fields.keys()].map(columnKey)));
}

export function tablesOf(facts: Facts, files: readonly SqlFile[], guard: Guard): CodeTable[] {
  const tables = new CodeTables();
  const models = modelsOf(facts, tables);
  const sql = new SqlReader(tables);
  const mentions = new Mentions(facts, tables, sql, models);
  for (const { file, source } of files) guard(file, () => sql.read(source, { file, line: 1, in: "" }));
  for (const unit of facts.units) guard(unit.file, () => mentions.read(unit));
  sql.finish();

  const inputs = inputNames(facts, models);
  const byTable = new Map(models.map((model) => [model.table, model]));
  for (const table of tables.byName.values()) {
    const model = byTable.get(table);
    const isQuoted = mentions.quoted.has(columnKey(table.name));
    if (!model) table.mayGainRows ||= isQuoted || sql.writesUnnamed;
    const isLoose = table.hasLooseWrites || (model ? !model.isMadeByCall : isQuoted);
    for (const [key, column] of table.columns) {
      // `SELECT *` names no column, and a name of one word may be anything's.
      if (model || (sql.readWhole.has(table) && TALLIES.test(key) && wordsOf(column.name).length > 1))
        column.readers.push(...(mentions.readNames.get(key) ?? []));
      // Code that clears a column by name would set it by name too.
      const isOwn = TALLIES.test(key) || mentions.clearedNames.has(key);
      const maySlipIn = isLoose && (!model || !isOwn || inputs.has(key));
      column.isWritten ||= !!maySlipIn || mentions.writtenNames.has(key) || mentions.quoted.has(key);
    }
  }
  return [...tables.byName.values()].filter((table) => table.declaredAt ?? table.readers.length + table.writers.length);
}
