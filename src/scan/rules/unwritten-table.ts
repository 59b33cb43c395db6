import type { CodeUse } from "../../model/scan.js";
import { type CodeRoutine, namedAround } from "../facts/program.js";
import type { StateMap } from "../map/index.js";
import { isCalled } from "../map/phases.js";
import { type CodeColumn, type CodeTable, isTally, type TableUse } from "../map/tables/table.js";
import type { CodeFlaw, CodeRule } from "./rule.js";

const MOST_UNWRITTEN = 3;
const MOST_CALLS = 4;
const MOST_CALLERS = 6;
const ELSEWHERE = "code that was not read, or another service, may write it";

function readings(readers: readonly CodeUse[]): CodeFlaw["evidence"] {
  return readers.slice(0, 3).map(({ file, line }) => ({ file, line, text: "is read" }));
}

function deadWritings(writers: readonly CodeUse[]): CodeFlaw["evidence"] {
  return writers.slice(0, 3).map(({ file, line }) => ({ file, line, text: "would write it, and never runs" }));
}

function causeOf([writer]: readonly CodeUse[]): string {
  return writer ? `nothing calls ${writer.in}, which would write it` : "nothing writes it";
}

/** A way leads to it from a handler, a framework's hook, `main` or the top level. Undefined where that is too far to tell. */
function isReached(routine: CodeRoutine | undefined, depth = MOST_CALLS): boolean | undefined {
  if (!routine?.func) return true;
  if (routine.host ?? !routine.name) return isReached(routine.host ?? routine.parent, depth);
  if (routine.callers.length === 0)
    return isCalled(routine) || (routine.owner?.declared?.bases.length ? undefined : false);
  if (depth === 0 || routine.callers.length > MOST_CALLERS) return undefined;
  const ways = routine.callers.map(({ site }) => isReached(site.routine, depth - 1));
  return ways.includes(true) || (ways.includes(undefined) ? undefined : false);
}

/** Its readers are in use, so the callers are in sight, and none of them calls what would write it. */
function hasOnlyDeadWriters({ readers, writers }: CodeTable | CodeColumn, { isMentioned }: StateMap): boolean {
  const isDead = ({ routine }: TableUse): boolean => {
    const named = routine && namedAround(routine);
    return !!named?.name && named.callers.length === 0 && isReached(named) === false && !isMentioned(named.name);
  };
  return readers.some(({ routine }) => routine && isReached(routine)) && writers.every(isDead);
}

function ofTable({ name, model, declaredAt, readers, writers, columns }: CodeTable): CodeFlaw[] {
  const [reader] = readers;
  if (!declaredAt || !reader) return [];
  const named = [...columns.values()].slice(0, 4).map((column) => column.name);
  return [
    {
      subject: model && model !== name ? `${model} (${name})` : name,
      at: declaredAt,
      severity: "med",
      doubts: [ELSEWHERE],
      message: `${name} is read${reader.in && ` by ${reader.in}`}, and ${causeOf(writers)}, so it is always empty.`,
      evidence: [{ ...declaredAt, text: "is declared" }, ...readings(readers), ...deadWritings(writers)],
      fix: {
        title: `Write ${name} where its facts arise, or read them from where they are kept`,
        code: `INSERT INTO ${name} (${named.join(", ")}) VALUES (${named.map(() => "?").join(", ")});`,
        tradeOff: "What happened before needs a backfill.",
      },
      test: `Do what should add a row to ${name}, and assert that ${reader.in || "its reader"} gives that row.`,
    },
  ];
}

function ofColumn(table: CodeTable, { name, at, readers, writers, isOptional, isSearched }: CodeColumn): CodeFlaw {
  const subject = `${table.model ?? table.name}.${name}`;
  const written = table.writers
    .slice(0, 1)
    .map(({ file, line }) => ({ file, line, text: `writes ${table.name} without it` }));
  return {
    subject,
    at,
    // An override or a column on its way out is null on purpose, and its readers expect that.
    severity: isOptional && !isSearched && !isTally(name) && !writers.length ? "low" : "med",
    doubts: [ELSEWHERE],
    message: `${subject} is read, and ${causeOf(writers)}, so it keeps its default for ever.`,
    evidence: [
      { ...at, text: "is declared" },
      ...readings(readers),
      ...(writers.length ? deadWritings(writers) : written),
    ],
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
  find(map) {
    const { tables } = map;
    // A program that writes no table at all reads what another one writes.
    if (!tables.some(({ writers }) => writers.length > 0)) return [];
    return tables.flatMap((table) => {
      if (table.writers.length === 0) return table.mayGainRows ? [] : ofTable(table);
      if (!table.mayGainRows && hasOnlyDeadWriters(table, map)) return ofTable(table);
      const unwritten = [...table.columns.values()].filter(
        (column) =>
          !column.isWritten &&
          column.readers.length > 0 &&
          (column.writers.length === 0 || hasOnlyDeadWriters(column, map)),
      );
      // Where many are missing, so is the code that writes them.
      if (unwritten.length > MOST_UNWRITTEN) return [];
      return unwritten.map((column) => ofColumn(table, column));
    });
  },
};
