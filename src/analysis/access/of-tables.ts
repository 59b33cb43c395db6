import { groupBy, memoised, unique } from "../../model/collections.js";
import type { Design, Operation } from "../../model/design.js";
import type { Entity } from "../../model/entity.js";
import type { Delete, Insert, Statement, Update } from "../../model/sql.js";
import { allSteps, type Step } from "../../model/steps.js";
import { statementsOfTriggers, triggersFiredBy } from "../../sql/triggered.js";
import { sourcesOf, statementsIn } from "../../sql/walk.js";
import { footprintOf, statementsOfStep, tablesTouched } from "./footprint.js";

/** Where the operations' SQL names each table. */

export interface StepUse {
  readonly operation: Operation;
  readonly step: Step;
}

/** The statement is the step's own, or one nested in it. */
export interface StatementUse<S extends Statement = Statement> extends StepUse {
  readonly statement: S;
}

export type TableWrite = StatementUse<Insert | Update | Delete>;

export const stepsOf = memoised((operation: Operation): readonly Step[] => allSteps(operation.steps));

export const statementsOf = memoised((operation: Operation): readonly StatementUse[] =>
  stepsOf(operation).flatMap((step) =>
    statementsOfStep(step)
      .flatMap(statementsIn)
      .map((statement) => ({ operation, step, statement })),
  ),
);

export function isWrite(use: StatementUse): use is TableWrite {
  return use.statement.kind !== "select";
}

const tableIndex = memoised((design: Design) => {
  const uses = design.operations.flatMap(statementsOf);
  // What a trigger writes counts as written by the step that fires it.
  const triggered = uses.filter(isWrite).flatMap((use) =>
    statementsOfTriggers([...triggersFiredBy(use.statement, design.entities).keys()])
      .flatMap(statementsIn)
      .map((statement) => ({ ...use, statement })),
  );
  const reads = uses.flatMap((use) =>
    unique(sourcesOf(use.statement).map(({ from }) => from)).map((table) => ({ ...use, table })),
  );
  return {
    writes: groupBy([...uses, ...triggered].filter(isWrite), ({ statement }) => statement.table),
    reads: groupBy(reads, ({ table }) => table),
  };
});

export function writesTo(design: Design, table: string): readonly TableWrite[] {
  return tableIndex(design).writes.get(table) ?? [];
}

/** The statements that have the table in their FROM clause. */
export function readsOf(design: Design, table: string): readonly StatementUse[] {
  return tableIndex(design).reads.get(table) ?? [];
}

export function insertsInto(design: Design, entity: Entity): TableWrite[] {
  return writesTo(design, entity.name).filter(({ statement }) => statement.kind === "insert");
}

const usersByTable = memoised((design: Design) =>
  groupBy(
    design.operations.flatMap((operation) =>
      tablesTouched(footprintOf(operation, design)).map((table) => ({ table, operation })),
    ),
    ({ table }) => table,
  ),
);

/** The operations that read or write a table. */
export function usersOfTable(design: Design, table: string): Operation[] {
  return (usersByTable(design).get(table) ?? []).map(({ operation }) => operation);
}
