/** Savepoints, table locks and the ways to begin a transaction, on the servers that have them. */
import type { BaseDialect, Control } from "../../model/sql.js";
import { type Step, statementOf } from "../../model/steps.js";
import { isMysqlLock } from "../parse/control.js";
import { tablesNamed } from "../triggered.js";
import type { EngineLimits, EngineRefusal } from "./refusal.js";

const NO_PRAGMA: EngineRefusal = {
  cause: "pragma",
  reason: "has no PRAGMA",
  remedy: "Leave it out, or set `database: sqlite`",
};

export const NO_IMMEDIATE: EngineRefusal = {
  cause: "begin-immediate",
  reason: "has no BEGIN IMMEDIATE",
  remedy: "Write BEGIN, or set `database: sqlite`",
};

function refusedControl(
  control: Control,
  earlier: readonly Step[],
  isInside: boolean,
  database: BaseDialect,
): EngineRefusal | undefined {
  const cause = control.kind;
  const isMysql = database === "mysql";
  if (control.kind === "pragma") return NO_PRAGMA;
  if (control.kind === "isolation") {
    const reason = isMysql
      ? "does not change the level of a transaction that has begun"
      : "takes SET TRANSACTION only before a transaction's first statement";
    const remedy = `Put it just ${isMysql ? "before" : "after"} BEGIN`;
    return isInside && !control.session ? { cause, reason, remedy } : undefined;
  }
  const isMysqls =
    control.kind === "unlock tables" || (control.kind === "lock tables" && control.locks.some(isMysqlLock));
  if (!("name" in control) && isMysqls !== isMysql) {
    const outline = isMysql
      ? "LOCK TABLES name WRITE\n...\nUNLOCK TABLES"
      : "BEGIN\nLOCK TABLE name IN EXCLUSIVE MODE\n...\nCOMMIT";
    return { cause, reason: "has another way to lock tables", remedy: "Lock the table as this database does", outline };
  }
  if (!isMysql && !isInside && !earlier.some(({ kind }) => kind === "begin")) {
    return {
      cause,
      reason: `takes ${cause.replace("tables", "table").toUpperCase()} only inside a transaction`,
      remedy: "Put BEGIN before it, and COMMIT after the work",
    };
  }
  return unknownSavepoint(control, earlier);
}

export function unknownSavepoint(control: Control, earlier: readonly Step[]): EngineRefusal | undefined {
  const isSet = (step: Step): boolean =>
    step.kind === "control" &&
    step.control.kind === "savepoint" &&
    "name" in control &&
    step.control.name === control.name;
  if (!("name" in control) || control.kind === "savepoint" || earlier.some(isSet)) return undefined;
  return { cause: control.kind, reason: `knows no savepoint ${control.name} there`, remedy: "Set the savepoint first" };
}

/** Under MySQL's LOCK TABLES a connection may use only those tables, and write only those that it has locked to write. */
function refusedUnderLock(step: Step, earlier: readonly Step[]): EngineRefusal | undefined {
  const last = earlier.findLast(
    (each) => each.kind === "begin" || (each.kind === "control" && each.control.kind.endsWith("tables")),
  );
  const statement = statementOf(step);
  if (!statement || last?.kind !== "control" || last.control.kind !== "lock tables") return undefined;
  const { locks } = last.control;
  const isCovered = (name: string): boolean =>
    locks.some(
      ({ table, mode }) =>
        table === name && (mode !== "read" || statement.kind === "select" || statement.table !== name),
    );
  const table = tablesNamed(statement).find((name) => !isCovered(name));
  const reason = `does not let it use ${table} so, since LOCK TABLES has not locked it for that`;
  return table === undefined
    ? undefined
    : { cause: "table-not-locked", reason, remedy: `Add ${table} WRITE to LOCK TABLES` };
}

export function serverSteps(database: BaseDialect): EngineLimits["step"] {
  return (step, { earlier, transaction }) => {
    if (step.kind === "begin" && step.immediate) return NO_IMMEDIATE;
    if (step.kind === "control") return refusedControl(step.control, earlier, transaction.length > 0, database);
    return database === "mysql" ? refusedUnderLock(step, earlier) : undefined;
  };
}
