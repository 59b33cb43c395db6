import type { CodeUse } from "../../model/scan.js";
import type { CodeColumn, CodeTable } from "../map/tables/table.js";
import type { CodeFlaw, CodeRule } from "./rule.js";

const MOST_UNWRITTEN = 3;
const ELSEWHERE = "code that was not read, or another service, may write it";

function readings(readers: readonly CodeUse[]): CodeFlaw["evidence"] {
  return readers.slice(0, 3).map(({ file, line }) => ({ file, line, text: "is read" }));
}

function ofTable({ name, model, declaredAt, readers, columns }: CodeTable): CodeFlaw[] {
  const [reader] = readers;
  if (!declaredAt || !reader) return [];
  const named = [...columns.values()].slice(0, 4).map((column) => column.name);
  return [
    {
      subject: model && model !== name ? `${model} (${name})` : name,
      at: declaredAt,
      severity: "med",
      doubts: [ELSEWHERE],
      message: `${name} is read${reader.in && ` by ${reader.in}`}, and nothing writes it, so it is always empty.`,
      evidence: [{ ...declaredAt, text: "is declared" }, ...readings(readers)],
      fix: {
        title: `Write ${name} where its facts arise, or read them from where they are kept`,
        code: `INSERT INTO ${name} (${named.join(", ")}) VALUES (${named.map(() => "?").join(", ")});`,
        tradeOff: "What happened before needs a backfill.",
      },
      test: `Do what should add a row to ${name}, and assert that ${reader.in || "its reader"} gives that row.`,
    },
  ];
}

function ofColumn(table: CodeTable, { name, at, readers }: CodeColumn): CodeFlaw {
  const subject = `${table.model ?? table.name}.${name}`;
  const written = table.writers
    .slice(0, 1)
    .map(({ file, line }) => ({ file, line, text: `writes ${table.name} without it` }));
  return {
    subject,
    at,
    severity: "med",
    doubts: [ELSEWHERE],
    message: `${subject} is read, and nothing writes it, so it keeps its default for ever.`,
    evidence: [{ ...at, text: "is declared" }, ...readings(readers), ...written],
    fix: {
      title: `Set ${name} where it changes, or work it out when it is read`,
      code: `UPDATE ${table.name} SET ${name} = ? WHERE ...;`,
      tradeOff: "The rows that exist need a backfill.",
    },
    test: `Do what should change ${subject}, read the row again, and assert that it has changed.`,
  };
}

export const unwrittenTable: CodeRule = {
  id: "unwritten-table",
  check: "ghost-state",
  find({ tables }) {
    // A program that writes no table at all reads what another one writes.
    if (!tables.some(({ writers }) => writers.length > 0)) return [];
    return tables.flatMap((table) => {
      if (table.writers.length === 0) return table.mayGainRows ? [] : ofTable(table);
      const unwritten = [...table.columns.values()].filter(
        ({ isWritten, readers }) => !isWritten && readers.length > 0,
      );
      // Where many are missing, so is the code that writes them.
      if (unwritten.length > MOST_UNWRITTEN) return [];
      return unwritten.map((column) => ofColumn(table, column));
    });
  },
};
