/** Long work that saves its progress in a row, one lap after another. */
import { groupBy, memoised } from "../model/collections.js";
import type { Design, Operation } from "../model/design.js";
import type { Update } from "../model/sql.js";
import { allSteps, type Step, statementOf } from "../model/steps.js";
import { columnSlot } from "./dataflow/slots.js";
import { rolesOf } from "./roles/roles.js";
import { boundColumns, columnNamesIn } from "./statements.js";

interface SavedLaps {
  readonly steps: readonly Step[];
  /** The saves that no further lap follows. */
  readonly lastSaves: readonly Step[];
}

function updateIn(step: Step, table?: string): Update | undefined {
  const statement = statementOf(step);
  return statement?.kind === "update" && statement.table === (table ?? statement.table) ? statement : undefined;
}

/** Loops that are written out: one call in several places, each followed by a save of a column that the work resumes from. */
function loopsWrittenOut(design: Design, all: readonly Step[], table: string): Step[][] {
  const calls = all.filter((step) => step.kind === "call");
  return [...groupBy(calls, ({ external }) => external).values()].flatMap((alike) => {
    const starts = alike.map((call) => all.indexOf(call));
    const read = all.slice(0, starts[0]).flatMap((step) => [...boundColumns(step).values()].map(({ name }) => name));
    const marks = read.filter((name) => !rolesOf(design).has(columnSlot(table, name), "status"));
    const laps = starts.map((start, at) => {
      const rest = all.slice(start, starts[at + 1]);
      const save = rest.findIndex((step) => updateIn(step, table)?.set.some(({ column }) => marks.includes(column)));
      return rest.slice(0, save + 1);
    });
    return laps.length > 1 && laps.every((lap) => lap.length > 0) ? [laps.flat()] : [];
  });
}

/** The laps of a worker that each update this table. */
export function lapsSavedIn(design: Design, { steps, trigger }: Operation, table: string): SavedLaps {
  const all = trigger.kind === "request" ? [] : allSteps(steps);
  const loops = all.flatMap((step) => (step.kind === "while" ? [allSteps(step.body)] : []));
  const writtenOut = loopsWrittenOut(design, all, table);
  return {
    steps: [...loops.filter((body) => body.some((step) => updateIn(step, table))), ...writtenOut].flat(),
    lastSaves: writtenOut.flatMap((laps) => laps.slice(-1)),
  };
}

/** The columns of a table that an operation's updates test. */
export function guardsIn({ steps }: Operation, table: string): string[] {
  return allSteps(steps).flatMap((step) => columnNamesIn(updateIn(step, table)?.where));
}

/** The saves before a further lap that leave out a column which another of the worker's updates tests. */
export const looseSavesIn = memoised((design: Design) =>
  memoised((operation: Operation): Step[] => {
    return allSteps(operation.steps).filter((step) => {
      const save = updateIn(step);
      if (!save) return false;
      const { steps, lastSaves } = lapsSavedIn(design, operation, save.table);
      const isLoose = guardsIn(operation, save.table).some((name) => !columnNamesIn(save.where).includes(name));
      return isLoose && steps.includes(step) && !lastSaves.includes(step);
    });
  }),
);
