/**
 * A request that adds a row under a key of its own making sets off work on that row, which no rival can name. The two may
 * run the same steps on the same table, and still never meet in it.
 */
import {
  footprintOf,
  footprintOfStatement,
  resourcesWritten,
  tablesTouched,
  tablesWritten,
} from "../analysis/access/footprint.js";
import { rowDeletedBy, rowOf } from "../analysis/access/of-instructions.js";
import { tablesBelow } from "../analysis/access/references.js";
import { flowOf } from "../analysis/dataflow/flow.js";
import { columnSlot, partsOf, type Slot } from "../analysis/dataflow/slots.js";
import { isNewUuid, newRowOf } from "../analysis/statements.js";
import { memoised, unique } from "../model/collections.js";
import { named, type Operation } from "../model/design.js";
import { primaryKeyOf } from "../model/entity.js";
import { hasLanes, queueOf } from "../model/queues.js";
import type { Statement } from "../model/sql.js";
import { allExpressions, statementsIn, variablesIn } from "../sql/walk.js";
import type { Lab } from "./prepared-design.js";
import { isReadCommitted, locksOnlyRows } from "./search/merged-steps.js";
import { traitsOf } from "./search/program-traits.js";

function keyOf({ design }: Lab, table: string): Slot | undefined {
  const entity = named(design.entities, table);
  const [key, further] = entity ? primaryKeyOf(entity) : [];
  return key === undefined || further ? undefined : columnSlot(table, key);
}

function statementsOn({ machine, design }: Lab, operation: Operation, table: string): Statement[] {
  const statements = machine.programOf(operation).instructions.flatMap(({ statement }) => statement ?? []);
  return statements.filter((statement) => {
    const footprint = footprintOfStatement(statement, design);
    return [...tablesTouched(footprint), ...tablesBelow(footprint.deletes, design)].includes(table);
  });
}

/** It adds one row, whose key is a serial number or a new uuid. */
function addsNewRow({ design, machine }: Lab, operation: Operation, statement: Statement, key: Slot): boolean {
  const stored = newRowOf(design, statement);
  if (!stored || statement.kind !== "insert" || statement.onConflict) return false;
  const { owner, name } = partsOf(key);
  const column = named(named(design.entities, owner)?.columns ?? [], name);
  if (column?.serial && !statement.columns.includes(name)) return true;
  const value = stored(name);
  if (value?.kind !== "variable") return isNewUuid(value);
  const { instructions, slots } = machine.programOf(operation);
  const binders = instructions.filter(({ binds }) => binds.includes(slots.get(value.name) ?? -1));
  return binders.length > 0 && binders.every(({ step }) => step?.kind === "let" && isNewUuid(step.value));
}

/** The tables to which a request only adds a row, and of which it is given no key. */
const tablesBegunBy = memoised((lab: Lab) =>
  memoised((operation: Operation): string[] => {
    const inserted = operation.trigger.kind === "request" ? footprintOf(operation, lab.design).inserts : [];
    const given = [...flowOf(operation, lab.design).parameters.values()];
    return [...inserted].filter((table) => {
      const key = keyOf(lab, table);
      return (
        key !== undefined &&
        !given.some((slot) => lab.usage.domainOf(key).slots.includes(slot)) &&
        statementsOn(lab, operation, table).every((statement) => addsNewRow(lab, operation, statement, key))
      );
    });
  }),
);

/** A poll's statement that takes each row by what that row holds: with no cursor, no count, and in no order that shows. */
function sweeps({ design }: Lab, poll: Operation, statement: Statement): boolean {
  const isPlainValue = allExpressions(statement).every((expr) => expr.kind !== "call" || expr.name === "now");
  const footprint = footprintOf(poll, design);
  const swept = tablesTouched(footprintOfStatement(statement, design));
  const writesElsewhere = [...tablesWritten(footprint), ...resourcesWritten(footprint)].some(
    (name) => !swept.includes(name),
  );
  const isOrdered = statement.kind === "select" && statement.orderBy.length > 0;
  return (
    poll.trigger.kind === "poll" &&
    isPlainValue &&
    variablesIn(statement).length === 0 &&
    !(isOrdered && writesElsewhere)
  );
}

/** Whether all its work in the table is on the row that it began or was given, or is a poll's on each row by itself. */
function staysOnItsRows(lab: Lab, racer: Operation, table: string, key: Slot): boolean {
  const { design, usage, roles } = lab;
  const isHandedOn = (name: string): boolean => roles.ofTable(name) === "outbox";
  const learnsKey = (operation: Operation): boolean => {
    const { reads, gets } = footprintOf(operation, design);
    return usage.domainOf(key).slots.some((slot) => {
      const { kind, owner, name } = partsOf(slot);
      if (kind !== "column") return (kind === "resource" || kind === "key") && gets.has(owner);
      return slot !== key && !isHandedOn(owner) && reads.get(owner)?.has(name) === true;
    });
  };
  const isSimple = (statement: Statement): boolean =>
    statementsIn(statement).length === 1 && tablesTouched(footprintOfStatement(statement, design)).join() === table;
  const isOnOneRow = (operation: Operation, statement: Statement): boolean => {
    if (statement.kind === "insert") return addsNewRow(lab, operation, statement, key);
    const row = statement.kind === "delete" ? rowDeletedBy(statement, design) : rowOf(statement, design);
    return row?.kind === "variable";
  };
  return lab.scopeOf(racer).operations.every((operation) => {
    const statements = statementsOn(lab, operation, table);
    // A second sweep may meet a row that the first did not.
    const [wide, further] = statements.filter((statement) => !isOnOneRow(operation, statement));
    const isSweep = !wide || (!further && wide.kind !== "insert" && sweeps(lab, operation, wide));
    return isSweep && statements.every(isSimple) && !learnsKey(operation);
  });
}

/** The tables in which the work of two racers never meets, since that of one is about a new row. */
export function tablesApart(lab: Lab, a: Operation, b: Operation): string[] {
  const { machine, design } = lab;
  const begun = unique([a, b].flatMap(tablesBegunBy(lab)));
  if (begun.length === 0) return [];
  const { operations } = lab.scopeOfAll([a, b]);
  const programs = operations.map(machine.programOf);
  // Other engines and levels also lock or watch the rows that a statement does not find.
  if (!programs.every(locksOnlyRows(machine)) || !isReadCommitted(traitsOf(machine, programs))) return [];
  // The order of two new rows can become that of two messages.
  if (operations.some((operation) => hasLanes(queueOf(design, operation)))) return [];
  return begun.filter((table) => {
    const key = keyOf(lab, table);
    const uniques = named(design.entities, table)?.keys.filter(({ kind }) => kind !== "index") ?? [];
    const inserts = (racer: Operation): boolean =>
      lab.scopeOf(racer).operations.some((operation) => footprintOf(operation, design).inserts.has(table));
    const mayCollide = uniques.length > 1 && inserts(a) && inserts(b);
    return key !== undefined && !mayCollide && [a, b].every((racer) => staysOnItsRows(lab, racer, table, key));
  });
}
