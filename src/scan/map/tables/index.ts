import { groupBy } from "../../../model/collections.js";
import type { Facts, Guard } from "../../facts/index.js";
import { titleOf } from "../../facts/program.js";
import { Vocabulary, wordsOf } from "../../words.js";
import { modelsOf, type OrmModel } from "./models.js";
import { SqlReader } from "./sql.js";
import { type CodeColumn, type CodeTable, CodeTables, columnKey, isTally, type TableUse } from "./table.js";
import { Mentions } from "./uses-in-code.js";

export interface SqlFile {
  readonly file: string;
  readonly source: string;
}

const INPUTS = new Vocabulary("create update patch input request form payload body dto in base settings");
/** The names that a request may carry into a write which does not spell its columns out. */
function inputNames({ owners }: Facts, models: readonly OrmModel[]): Set<string> {
  const stored = new Set(models.map(({ declared }) => declared));
  const inputs = owners.filter((owner) => owner.declared && !stored.has(owner) && INPUTS.isIn(owner.name));
  return new Set(inputs.flatMap(({ fields }) => [...fields.keys()].map(columnKey)));
}

/** Where every value has a declared type, only the model's own field counts. */
function typedReadsOf({ name }: CodeColumn, models: readonly OrmModel[]): TableUse[] {
  return models
    .flatMap(({ declared }) => (declared.kind === "owner" && declared.fields.get(name)?.accesses) || [])
    .filter(({ does, guess }) => does === "read" && !guess)
    .map(({ site: { routine, line } }) => ({ file: routine.unit.file, line, in: titleOf(routine), routine }));
}

/** `SELECT *` names no column, and a name of one word may be anything's. */
function readsInCode(
  column: CodeColumn,
  models: readonly OrmModel[],
  isReadWhole: boolean,
  { readNames }: Mentions,
): TableUse[] {
  if (models[0]?.declared.unit.language.folderScoped) return typedReadsOf(column, models);
  const goesByName = models.length > 0 || (isReadWhole && isTally(column.name) && wordsOf(column.name).length > 1);
  return (goesByName && readNames.get(columnKey(column.name))) || [];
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
  const byTable = groupBy(models, ({ table }) => table);
  for (const table of tables.byName.values()) {
    const own = byTable.get(table) ?? [];
    const model = own.at(-1);
    const isQuoted = mentions.quoted.has(columnKey(table.name));
    if (!model) table.mayGainRows ||= isQuoted || sql.writesUnnamed;
    const isLoose = table.hasLooseWrites || (model ? !model.isMadeByCall : isQuoted);
    for (const [key, column] of table.columns) {
      column.readers.push(...readsInCode(column, own, sql.readWhole.has(table), mentions));
      // Code that clears a column by name would set it by name too.
      const isOwn = isTally(key) || mentions.clearedNames.has(key);
      const maySlipIn = isLoose && (!model || !isOwn || inputs.has(key));
      column.isWritten ||=
        !!maySlipIn ||
        mentions.writtenNames.has(key) ||
        ((isLoose || !model) && mentions.typed.otherNames.has(key)) ||
        mentions.quoted.has(key);
    }
  }
  return [...tables.byName.values()].filter((table) => table.declaredAt ?? table.readers.length + table.writers.length);
}
