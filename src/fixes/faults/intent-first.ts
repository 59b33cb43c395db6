/** A payment cannot wait in an outbox: its caller has to hear of a decline, and the work must not stand without it. */

import { columnsIn } from "../../analysis/access/footprint.js";
import { statementsOf, stepsOf } from "../../analysis/access/of-tables.js";
import { entityOf, variablesOfStep } from "../../analysis/statements.js";
import { isEdge } from "../../analysis/steps.js";
import { unique } from "../../model/collections.js";
import { type Design, named, type Operation } from "../../model/design.js";
import type { Expr } from "../../model/sql.js";
import { isOutwardStep, type Step, type StepOf, type Steps } from "../../model/steps.js";
import { namesBoundBy } from "../../read/complete/steps/parameters.js";
import { binary, column, literal, NOW, UUID, variable } from "../../sql/build.js";
import { equals, insertInto, ROWS, selectFrom, updateOf } from "../../sql/compose.js";
import { andAll } from "../../sql/walk.js";
import { writesRows } from "../../sql/writes.js";
import { freshName, newColumn, newOperation, newTable, snakeCase } from "../editing/declarations.js";
import { columnNameFor, kindOf } from "../editing/outbox.js";
import { sqlStep } from "../editing/steps.js";
import { inOneTransaction } from "../editing/transactions.js";
import { undoOf } from "../editing/undo.js";
import { interruptedOf } from "../flaw.js";
import type { Technique } from "../technique.js";

const INTENT = "intent";
const DUE = "due_at";
const STATUS = "intent_status";
const IS_OPEN = equals(column(STATUS), literal("open"));
const GRACE: Expr = binary(NOW, "+", { kind: "interval", amount: literal(5), unit: "minute" });

/** An operation as the steps before its one payment, and the plain writes after it. */
interface Halves {
  readonly before: Steps;
  readonly call: StepOf<"call">;
  readonly after: Steps;
  readonly undo: Steps;
}

function halvesOf(design: Design, operation: Operation): Halves | undefined {
  const { steps } = operation;
  const [call, second] = stepsOf(operation).filter(isOutwardStep);
  const at = call ? steps.indexOf(call) : -1;
  if (call?.kind !== "call" || second || at < 0 || call.key || call.result !== undefined) return undefined;
  const [before, after] = [steps.slice(0, at), steps.slice(at + 1).filter((step) => !isEdge(step))];
  const undo = before.filter(writesRows).map((write) => undoOf(design, write));
  const isPlain =
    named(design.externals, call.external)?.effect === "payment" &&
    before.findLast(isEdge)?.kind !== "begin" &&
    before.every((step) => ["sql", "require", "let", "begin", "commit"].includes(step.kind)) &&
    after.every((step) => step.kind === "sql");
  return isPlain && undo.every((step) => step !== undefined)
    ? { before, call, after, undo: undo.toReversed() }
    : undefined;
}

/** Whoever closes the intent does what is left, so the request and the poll never both do. */
function closing(table: string, outcome: "done" | "declined", rest: Steps, { span }: Step): Steps {
  const done = sqlStep(
    updateOf(
      table,
      [{ column: STATUS, value: literal(outcome) }],
      andAll([equals(column("id"), variable(INTENT)), IS_OPEN]),
    ),
    span,
  );
  const once: Step = { kind: "if", condition: equals(ROWS, literal(1)), body: rest, otherwise: [], span };
  return rest.length > 0 ? [{ kind: "begin", span }, done, once, { kind: "commit", span }] : [done];
}

/** A write that fails after the payment is no decline, so it stands outside the `try`. */
function finishing(table: string, { call, after, undo }: Halves, isRequest: boolean): Steps {
  const { span } = call;
  const stop: Step = { kind: "end", ending: isRequest ? "rejected" : "ok", span };
  const handlers = [{ refusedOnly: true, body: [...closing(table, "declined", undo, call), stop] }];
  return [
    { kind: "try", body: [{ ...call, key: variable(INTENT) }], handlers, span },
    ...closing(table, "done", after, call),
  ];
}

export const intentFirst: Technique = ({ site }, design) => {
  const operation = interruptedOf(site);
  const halves = operation?.trigger.kind === "request" ? halvesOf(design, operation) : undefined;
  const [write] = operation ? statementsOf(operation).filter(({ statement }) => statement.kind !== "select") : [];
  if (!operation || !halves || !write) return [];
  const { before, call, after, undo } = halves;
  const { span } = call;
  const own = after.flatMap((step) => namesBoundBy(step, columnsIn(design.entities)));
  const used = [call, ...undo].flatMap(variablesOfStep);
  const carried = unique([...used, ...after.flatMap(variablesOfStep).filter((name) => !own.includes(name))]).map(
    (name) => ({ name, stored: columnNameFor(name, call) }),
  );
  if (carried.some(({ name }) => name === INTENT || name === "rows")) return [];
  const table = newTable(
    freshName(`${snakeCase(call.external)}_intents`, design.entities),
    [
      newColumn("id", "uuid", span),
      ...carried.map(({ name, stored }) => newColumn(stored, kindOf(design, operation, name), span)),
      { ...newColumn(STATUS, "text", span), type: "varchar(8)", notNull: true, default: literal("open") },
      newColumn(DUE, "time", span),
    ],
    entityOf(design, write.statement),
  );
  const row = [
    { column: "id", value: variable(INTENT) },
    ...carried.map(({ name, stored }) => ({ column: stored, value: variable(name) })),
    { column: DUE, value: GRACE },
  ];
  const insert = sqlStep(insertInto(table.name, row), span);
  const opening: Steps = [{ kind: "let", name: INTENT, value: UUID, span }, ...before, insert];
  const steps = [...inOneTransaction(opening, opening.filter(writesRows)), ...finishing(table.name, halves, true)];
  const items = [{ name: INTENT, stored: "id" }, ...carried].map(
    ({ name, stored }) => ({ kind: "value", expr: column(stored), ...(name !== stored && { alias: name }) }) as const,
  );
  const query = { ...selectFrom(table.name, [], andAll([IS_OPEN, binary(column(DUE), "<", NOW)])), items };
  const loop: Step = { kind: "forRows", query, body: finishing(table.name, halves, false), span };
  const poll = newOperation(design, `finish ${table.name}`, { kind: "poll" }, [loop], operation);
  return [
    {
      title: `Commit the intent before ${call.external}, and let a poll finish what a crash leaves`,
      tradeOff:
        "The provider must honour keys for longer than the poll can be down. A request that failed may still be carried out minutes later, so tell its caller that it is pending.",
      edit: { entities: [table], operations: [{ ...operation, steps }, poll] },
    },
  ];
};
