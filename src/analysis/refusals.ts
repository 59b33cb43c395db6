/** Everything in a design that its database rejects, whatever the data. */
import { statementsOfStep } from "../explore/access/footprint.js";
import { memoised } from "../model/collections.js";
import { type Design, named, type Operation } from "../model/design.js";
import type { Entity } from "../model/entity.js";
import type { Span } from "../model/source.js";
import type { Control, Dialect } from "../model/sql.js";
import { type Step, statementOf } from "../model/steps.js";
import { isMysqlLock } from "../sql/control.js";
import { printStatement } from "../sql/print.js";
import { type Refusal, refusalOf, refusedDefinitions } from "../sql/refusals/index.js";
import { tablesNamed } from "../sql/triggered.js";
import { sameName } from "../sql/walk.js";
import { stepsOf, tableOf } from "./statements.js";
import { isInTransaction } from "./steps.js";

export interface Refused extends Refusal {
  readonly span: Span;
  /** The operation or the table. */
  readonly subject: string;
  /** With the cause, they tell it from the subject's others. */
  readonly names: readonly string[];
  readonly operation?: Operation;
  readonly step?: Step;
  readonly table?: Entity;
}

function refusedControl(
  control: Control,
  earlier: readonly Step[],
  isInside: boolean,
  database: Dialect,
): Refusal | undefined {
  const cause = control.kind;
  const isMysql = database === "mysql";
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
  const isSet = (step: Step): boolean =>
    step.kind === "control" &&
    step.control.kind === "savepoint" &&
    "name" in control &&
    step.control.name === control.name;
  if (!("name" in control) || control.kind === "savepoint" || earlier.some(isSet)) return undefined;
  return { cause, reason: `knows no savepoint ${control.name} there`, remedy: "Set the savepoint first" };
}

/** Under MySQL's LOCK TABLES a connection may use only those tables, and write only those that it has locked to write. */
function refusedUnderLock(step: Step, earlier: readonly Step[]): Refusal | undefined {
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

function refusedStep(design: Design, operation: Operation, step: Step, at: number): Refusal | undefined {
  const { database, entities, unread, refused = [] } = design;
  const earlier = (): Step[] => stepsOf(operation).slice(0, at);
  if (step.kind === "control")
    return refusedControl(step.control, earlier(), isInTransaction({ operation, step }), database);
  // A table with a part that was not read may have the key or the trigger that the statement counts on.
  const entityOf = (table: string): Entity | undefined => {
    const entity = named(entities, table);
    return entity && unread.some(({ guard }) => sameName(guard?.table, table)) ? { ...entity, sketched: true } : entity;
  };
  const own = statementOf(step);
  for (const statement of statementsOfStep(step)) {
    const refusal = refusalOf(statement, database, entityOf);
    if (refusal) return own ? refusal : { ...refusal, rewritten: undefined };
  }
  // Once an edit has changed the statement, it is written anew.
  const spelling =
    own &&
    refused.find(
      ({ span, instead }) =>
        span.file === step.span.file && span.start === step.span.start && instead === printStatement(own, database),
    );
  if (spelling)
    return {
      cause: "spelling",
      reason: spelling.reason,
      remedy: "Write it as this database does",
      outline: spelling.instead,
    };
  return database === "mysql" ? refusedUnderLock(step, earlier()) : undefined;
}

export const refusalsIn = memoised((design: Design): Refused[] => {
  const { database, entities, operations, refused = [], unread } = design;
  // Steps that prose was read as were written here, and not by the author.
  const steps = operations.flatMap((operation) =>
    stepsOf(operation).flatMap((step, at): Refused[] => {
      const refusal =
        step.prose === undefined && operation.confidence === "confirmed"
          ? refusedStep(design, operation, step, at)
          : undefined;
      const statement = statementOf(step);
      const names = [(statement && tableOf(statement)) ?? []].flat();
      return refusal ? [{ ...refusal, span: step.span, subject: operation.name, names, operation, step }] : [];
    }),
  );
  const entityOf = (table: string): Entity | undefined =>
    unread.some(({ guard }) => sameName(guard?.table, table)) ? undefined : named(entities, table);
  const definitions = entities.flatMap((table) =>
    (table.inferred ? [] : refusedDefinitions(table, database, { entityOf })).map(({ columns, ...refusal }) => ({
      ...refusal,
      subject: table.name,
      names: columns,
      table,
    })),
  );
  const statements = refused
    .filter(({ cause }) => cause !== "spelling")
    .map(({ instead, ...text }) => ({ ...text, names: [], remedy: "Say it as this database does", outline: instead }));
  return [...definitions, ...statements, ...steps];
});
