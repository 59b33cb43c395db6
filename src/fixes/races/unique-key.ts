import { tableOf } from "../../analysis/statements.js";
import { isEffect } from "../../analysis/steps.js";
import { type Design, named, type Operation } from "../../model/design.js";
import type { Entity, Key } from "../../model/entity.js";
import type { Expr, Select } from "../../model/sql.js";
import { type Step, type Steps, statementOf } from "../../model/steps.js";
import { allExpressions, andAll, conjuncts, labelOf, statementsIn } from "../../sql/walk.js";
import { writesRows } from "../../sql/writes.js";
import { textOf, unqualified } from "../editing/conditions.js";
import * as flow from "../editing/flow.js";
import { doingNothing } from "../editing/unique-keys.js";
import { suspectsOf } from "../flaw.js";
import { runsOnEveryInstance } from "../locking/single-runner.js";
import type { Proposal, Technique } from "../technique.js";

type InsertStep = flow.SqlStep<"insert">;

/** The key that says "at most one row that this query finds". */
function keyAssumedBy(query: Select, insert: InsertStep): Key | undefined {
  const label = query.from[0] && labelOf(query.from[0]);
  const ownName = (expr: Expr): string[] =>
    expr.kind === "column" && (expr.table ?? label) === label ? [expr.name] : [];
  const isFixed = (part: Expr): boolean =>
    // A condition on the time holds for one period only, so no index can have it.
    !allExpressions(part).some((each) => each.kind === "variable" || (each.kind === "call" && each.name === "now")) &&
    !(part.kind === "binary" && part.left.kind === "column" && part.right.kind === "column");
  const parts = conjuncts(query.where);
  const names = parts
    .filter((part) => !isFixed(part))
    .map((part) =>
      part.kind === "binary" && part.op === "=" ? [part.left, part.right].flatMap(ownName)[0] : undefined,
    );
  const columns = names.filter((name) => name !== undefined);
  const where = andAll(parts.filter(isFixed).map(unqualified));
  // A range, as of overlapping times, is no key.
  if (columns.length === 0 || columns.length < names.length) return undefined;
  return { kind: "unique", span: insert.span, columns, ...(where && { where }) };
}

function withKey(entity: Entity, key: Key): Entity {
  const isThere = entity.keys.some(
    ({ kind, columns }) => kind !== "index" && columns.toSorted().join() === key.columns.toSorted().join(),
  );
  return isThere ? entity : { ...entity, keys: [...entity.keys, key] };
}

/** What MySQL counts for an upsert that changes nothing depends on the driver, so the error itself is the test. */
function catchingConflict(steps: Steps, insert: InsertStep): Steps {
  const { span } = insert;
  if (flow.loopsAround(steps, insert).length > 0) {
    const ignoring = { ...insert, statement: { ...insert.statement, onConflict: { target: [] } } };
    return flow.checkingRows(flow.replacing(steps, insert, ignoring), ignoring);
  }
  const handlers = [{ refusedOnly: true, body: [{ kind: "end", ending: "rejected", span }] }] as const;
  return flow.replacing(steps, insert, { kind: "try", body: [insert], handlers, span });
}

function proposalsFor(design: Design, operation: Operation, insert: InsertStep, noun: string): Proposal[] {
  const entity = named(design.entities, insert.statement.table);
  const looksUp = (step: Step): Select[] =>
    [statementOf(step) ?? []]
      .flat()
      .flatMap(statementsIn)
      .flatMap((each) => (each.kind === "select" && tableOf(each) === entity?.name ? [each] : []));
  const check = [...flow.stepsBefore(operation.steps, insert), insert].findLast((step) => looksUp(step).length);
  const [query] = check ? looksUp(check) : [];
  const key = query && keyAssumedBy(query, insert);
  if (!entity || !key) return [];
  const upsert = { ...insert, statement: { ...insert.statement, onConflict: doingNothing(design, key) } };
  const quiet = flow.replacing(operation.steps, insert, upsert);
  const [next] = check ? flow.stepsAfter(operation.steps, check) : [];
  const rejects =
    next?.kind === "require" ||
    (next?.kind === "if" &&
      [next.body, next.otherwise].some((block) => block.some((step) => step.kind === "end" && step.ending !== "ok")));
  const among = key.where ? ` where ${textOf(key.where)}` : "";
  const title = `Add a ${noun} on ${entity.name} (${key.columns.join(", ")})${among}`;
  const entities = [withKey(entity, key)];
  const silent = {
    title: `${title}, and let the second insert do nothing`,
    tradeOff: "Duplicates that exist must be removed first. The loser goes on with the winner's row.",
    edit: { entities, operations: [{ ...operation, steps: quiet }] },
  };
  const rejecting = {
    title: `${title}, and turn the loser away`,
    tradeOff: `Duplicates that exist must be removed first. ${flow.TURNED_AWAY}`,
    edit: {
      entities,
      operations: [
        {
          ...operation,
          steps:
            design.database === "mysql" ? catchingConflict(operation.steps, insert) : flow.checkingRows(quiet, upsert),
        },
      ],
    },
  };
  const goesOn = flow.stepsAfter(operation.steps, insert).some((step) => writesRows(step) || isEffect(design, step));
  if (insert.statement.query) return [silent];
  return rejects || goesOn || insert.statement.returning.length ? [rejecting] : [silent];
}

/** `noun` is what the database calls it. */
export const uniqueKeyCalled =
  (noun: string): Technique =>
  ({ site }, design) => {
    const { operation } = site;
    // Nothing in such a job's rows need tell one period from the next, so a key could turn later runs away.
    if (runsOnEveryInstance(site)) return [];
    const inserts = suspectsOf(site).filter((step) => flow.isSql(step, "insert"));
    return operation ? inserts.flatMap((insert) => proposalsFor(design, operation, insert, noun)).slice(0, 1) : [];
  };

export const uniqueKey = uniqueKeyCalled("unique key");
