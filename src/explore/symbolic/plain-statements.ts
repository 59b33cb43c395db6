import { footprintOfStatement, tablesTouched } from "../../analysis/access/footprint.js";
import { memoised } from "../../model/collections.js";
import type { Design } from "../../model/design.js";
import type { Statement } from "../../model/sql.js";
import { allExpressions, variablesIn } from "../../sql/walk.js";
import type { Tracked, TrackedRow } from "./decisions.js";
import type { TrackedTables } from "./statements.js";

function hasForm(one: Tracked | undefined): boolean {
  return one?.form !== undefined || one?.sides !== undefined;
}

const holdsForms = memoised((rows: ReadonlyMap<string, TrackedRow>): boolean => {
  for (const row of rows.values()) for (const name in row) if (hasForm(row[name])) return true;
  return false;
});

/** Undefined for one that calls a function, since a count or a total makes a form of its own. */
const inputsIn = memoised((design: Design) =>
  memoised((statement: Statement) =>
    allExpressions(statement).some(({ kind }) => kind === "call")
      ? undefined
      : { tables: tablesTouched(footprintOfStatement(statement, design)), variables: variablesIn(statement) },
  ),
);

/** A statement that meets no form decides nothing, and what it really did says all. */
export function meetsForms(
  statement: Statement,
  design: Design,
  tables: TrackedTables,
  variables: ReadonlyMap<string, Tracked>,
): boolean {
  const inputs = inputsIn(design)(statement);
  if (!inputs || inputs.variables.some((name) => hasForm(variables.get(name)))) return true;
  return inputs.tables.some((table) => {
    const rows = tables.get(table);
    return rows !== undefined && holdsForms(rows);
  });
}
