/** Everything in a design that its databases reject, whatever the data. */

import { memoised } from "../model/collections.js";
import { type Design, named, type Operation } from "../model/design.js";
import { engineOf } from "../model/engines/index.js";
import type { Entity } from "../model/entity.js";
import type { Span } from "../model/source.js";
import type { Dialect, Statement } from "../model/sql.js";
import { type Step, statementOf } from "../model/steps.js";
import { printStatement } from "../sql/print/index.js";
import { type EngineRefusal, LIMITS, refusalOf } from "../sql/refusals/index.js";
import { engineOfStatement, engineOfTable, leadingTable, sentBy, tableOfStep } from "../sql/stores.js";
import { tablesNamed } from "../sql/triggered.js";
import { sameName } from "../sql/walk.js";
import { statementsOfStep } from "./access/footprint.js";
import { stepsOf } from "./access/of-tables.js";
import { tableOf } from "./statements.js";
import { isEdge } from "./steps.js";

export interface DesignRefusal extends EngineRefusal {
  readonly span: Span;
  readonly engine: Dialect;
  /** The operation or the table. */
  readonly subject: string;
  /** With the cause, they tell it from the subject's others. */
  readonly names: readonly string[];
  readonly operation?: Operation;
  readonly step?: Step;
  readonly table?: Entity;
}

function storeOf({ entities }: Design, table: string | undefined): string | undefined {
  return named(entities, table ?? "")?.store;
}

/** The transaction that a step is in, going by the order in which the steps are written. */
function transactionAround(design: Design, steps: readonly Step[], at: number): Step[] {
  const start = steps.slice(0, at).findLastIndex(isEdge);
  if (steps[start]?.kind !== "begin") return [];
  const end = steps.findIndex((step, index) => index >= at && isEdge(step));
  const all = steps.slice(start, end < 0 ? undefined : end);
  const storesOf = (step: Step): (string | undefined)[] =>
    sentBy(step).map((each) => storeOf(design, leadingTable(each)));
  const [store] = all.flatMap(storesOf);
  return all.filter((step) => storesOf(step).every((each) => each === store));
}

function acrossEngines(design: Design, statement: Statement): EngineRefusal | undefined {
  const own = engineOfStatement(design, statement);
  const joins = statement.kind !== "select" || statement.from.length > 0;
  const other = joins && tablesNamed(statement).find((table) => engineOfTable(design, table) !== own);
  if (!other) return undefined;
  const remedy = `Read ${other} in a step of its own`;
  return { cause: "other-store", reason: `cannot reach ${other}, which is in another database`, remedy };
}

/** A spelling that its tree no longer shows. Once an edit has changed the statement, it is written anew. */
function refusedSpelling({ refused = [] }: Design, step: Step, engine: Dialect): EngineRefusal | undefined {
  const own = statementOf(step);
  const spelling =
    own &&
    refused.find(
      ({ span, instead }) =>
        span.file === step.span.file && span.start === step.span.start && instead === printStatement(own, engine),
    );
  const remedy = "Write it as this database does";
  return spelling && { cause: "spelling", reason: spelling.reason, remedy, outline: spelling.instead };
}

function refusedStep(
  design: Design,
  operation: Operation,
  step: Step,
  at: number,
): (EngineRefusal & { engine: Dialect }) | undefined {
  const { entities, unread } = design;
  // A table with a part that was not read may have the key or the trigger that the statement counts on.
  const entityOf = (table: string): Entity | undefined => {
    const entity = named(entities, table);
    return entity && unread.some(({ guard }) => sameName(guard?.table, table)) ? { ...entity, sketched: true } : entity;
  };
  for (const statement of statementsOfStep(step)) {
    const engine = engineOfStatement(design, statement);
    const refusal = (design.stores && acrossEngines(design, statement)) ?? refusalOf(statement, engine, entityOf);
    if (refusal) return { ...refusal, engine, ...(!statementOf(step) && { rewritten: undefined }) };
  }
  const steps = stepsOf(operation);
  const transaction = transactionAround(design, steps, at);
  const [begin = step] = transaction.includes(step) ? transaction : [];
  const engine = engineOfTable(design, design.stores && tableOfStep(operation.steps, begin));
  const refusal =
    refusedSpelling(design, step, engine) ??
    LIMITS[engine].step(step, { earlier: steps.slice(0, at), transaction, entityOf });
  return refusal && { ...refusal, engine };
}

export function refusedSteps(design: Design, operation: Operation): DesignRefusal[] {
  return stepsOf(operation).flatMap((step, at): DesignRefusal[] => {
    const refusal = refusedStep(design, operation, step, at);
    const statement = statementOf(step);
    const names = [(statement && tableOf(statement)) ?? []].flat();
    return refusal ? [{ ...refusal, span: step.span, subject: operation.name, names, operation, step }] : [];
  });
}

export function refusedDefinitions(design: Design, table: Entity): DesignRefusal[] {
  const entityOf = (name: string): Entity | undefined =>
    design.unread.some(({ guard }) => sameName(guard?.table, name)) ? undefined : named(design.entities, name);
  const engine = engineOf(design, table);
  return LIMITS[engine]
    .definitions(table, { entityOf })
    .map(({ columns, ...refusal }) => ({ ...refusal, engine, subject: table.name, names: columns, table }));
}

export const refusalsIn = memoised((design: Design): DesignRefusal[] => {
  const { entities, operations, refused = [] } = design;
  // Steps that prose was read as were written here, and not by the author.
  const steps = operations
    .filter(({ confidence }) => confidence === "confirmed")
    .flatMap((operation) => refusedSteps(design, operation))
    .filter(({ step }) => step?.prose === undefined);
  const definitions = entities.flatMap((table) => (table.inferred ? [] : refusedDefinitions(design, table)));
  const statements = refused
    .filter(({ cause }) => cause !== "spelling")
    .map(({ instead, ...text }) => ({
      ...text,
      engine: engineOfTable(design, text.subject),
      names: [],
      remedy: "Say it as this database does",
      outline: instead,
    }));
  return [...definitions, ...statements, ...steps];
});
