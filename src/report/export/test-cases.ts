/** The tests of what a design promises and relies on. They stay when its findings are mended. */

import { isWrite, statementsOf, stepsOf } from "../../analysis/access/of-tables.js";
import { isEffect } from "../../analysis/steps.js";
import { listed } from "../../analysis/wording.js";
import { seatName } from "../../explore/observed/request-names.js";
import { type Design, type Invariant, named, type Operation, type Scenario } from "../../model/design.js";
import type { Safeguard } from "../../model/report.js";
import type { Row } from "../../model/sql.js";
import type { Step } from "../../model/steps.js";
import { printLiteral, printStatement } from "../../sql/print/index.js";
import { sourcesOf } from "../../sql/walk.js";
import { printStepLine } from "../../write/steps.js";

export interface Case {
  readonly title: string;
  /** What the test has to do. */
  readonly notes: readonly string[];
}

/** By how a technique's name starts: a test that fails where the code lacks it. */
const PROOFS: readonly (readonly [RegExp, (subject: string) => string])[] = [
  [
    /^guarded write/,
    (op) =>
      `Start two runs of ${op} on a row whose condition allows only one. Expect one to write, and the other to stop with nothing stored.`,
  ],
  [
    /^unique key with upsert/,
    (op) => `Start two runs of ${op} with the same key at once. Expect one row, and no constraint error.`,
  ],
  [
    /^(row lock|advisory lock|lock on)/,
    (op) =>
      `Pause one run of ${op} once it holds the lock, and start a second on the same data. Expect the second to wait or be turned away, and never to act on the old value.`,
  ],
  [/^SKIP LOCKED/, (op) => `Start two runs of ${op} at once. Expect that no row is claimed by both.`],
  [
    /^serializable/,
    (op) =>
      `Let two runs of ${op} both read before either writes. Expect one to fail with a serialization error, and nothing of it to be stored.`,
  ],
  [/^atomic block/, (op) => `Start many runs of ${op} on one key at once. Expect the result of running them in turn.`],
  [
    /^idempotency key/,
    (op) => `Let ${op} take effect, lose its reply, and run it again. Expect the same key both times, and one effect.`,
  ],
  [/^inbox/, (op) => `Give ${op} one message twice, first in turn and then at once. Expect its work to be done once.`],
  [/^version guard/, (op) => `Give ${op} a newer version and then an older one. Expect the newer to stay.`],
  [
    /^lease/,
    (table) =>
      `Claim a row of ${table} and kill the worker. Expect the row to be taken again once its lease is over, and not before.`,
  ],
  [
    /^outbox/,
    (table) =>
      `Kill the process just after a row of ${table} is committed, and then the relay just after it sends. Expect the message at least once, and none for a transaction that rolled back.`,
  ],
  [
    /^saga/,
    (op) =>
      `Make each call of ${op} fail in turn, and time out in turn. Expect every earlier effect to be undone once.`,
  ],
  [
    /^mirror/,
    (copy) =>
      `Change the source of ${copy} twice in quick succession, and let the system settle. Expect it to hold the later value.`,
  ],
  [
    /^cache with a ttl/,
    (cache) =>
      `Change the source of an entry in ${cache}, and move the clock past the ttl. Expect the old entry to be gone.`,
  ],
  [/^periodic flush/, (store) => `Add to ${store} while a flush is running. Expect every addition to be stored once.`],
  [/^cap of/, (store) => `Add more keys to ${store} than its cap. Expect it to keep to the cap.`],
  [
    /^every update names the state/,
    (field) =>
      `Start two different moves of ${field} from one state at once. Expect one to win, and the other to change nothing.`,
  ],
  [/^enum or CHECK/, (field) => `Write a value that is no state to ${field}. Expect the database to refuse it.`],
  [
    /^timeout out of/,
    (field) => `Leave ${field} in that state, and move the clock past the limit. Expect the row to move on.`,
  ],
  [/^foreign key that blocks/, (table) => `Delete a row that ${table} refers to. Expect the delete to be refused.`],
  [
    /^foreign key checked at commit/,
    (table) =>
      `Insert a row of ${table} before its parent, in one transaction. Expect it to commit only once the parent is there.`,
  ],
  [/^unique key on the pair/, (table) => `Insert the same pair into ${table} twice at once. Expect one row.`],
  [/^soft delete/, (table) => `Soft-delete a row of ${table}. Expect no operation to return or change it.`],
  [
    /^partial unique index/,
    (table) =>
      `Soft-delete a row of ${table} and create its like. Expect that to work, and a second live one to be refused.`,
  ],
];

export function safeguardCase({ subject, technique }: Safeguard): Case {
  const [, proof] = PROOFS.find(([start]) => start.test(technique)) ?? [];
  return {
    title: `${subject}: ${technique}`,
    notes: [proof?.(subject) ?? "Bring about what this guards against. Expect the test to fail once it is taken out."],
  };
}

export function invariantCase({ name, never, when }: Invariant, design: Design): Case {
  const tables = sourcesOf(never).map(({ from }) => from);
  const writers = design.operations
    .filter((operation) => statementsOf(operation).some((use) => isWrite(use) && tables.includes(use.statement.table)))
    .map((operation) => operation.name);
  const moment = when === "always" ? "after every commit" : "once retries and background work are done";
  return {
    title: name,
    notes: [
      `Run ${writers.length ? listed(writers) : "the operations"}: alone, two at once, and killed part-way.`,
      `Expect no row, ${moment}, from: ${printStatement(never, design.database)}`,
    ],
  };
}

function pairs(row: Row): string {
  return Object.entries(row)
    .map(([name, value]) => `${name} = ${printLiteral(value)}`)
    .join(", ");
}

export function scenarioCase({ name, given, requests, inTurn, waits, expect, never }: Scenario): Case {
  const rows = Object.entries(given.tables).flatMap(([table, all]) => all.map((row) => `${table} (${pairs(row)})`));
  const entries = Object.entries(given.resources).flatMap(([resource, all]) =>
    all.map(
      ({ key, value }) =>
        `${resource}${key.length ? `[${key.map(printLiteral).join(", ")}]` : ""} = ${printLiteral(value)}`,
    ),
  );
  const calls = requests.map(({ operation, params }, seat) => {
    const ending = expect?.[seat] ? `; expect it to end ${expect[seat]}` : "";
    const wait = waits?.includes(seat) ? "once every deadline has passed, " : "";
    return `${seatName(seat)}: ${wait}${operation}${pairs(params) && ` (${pairs(params)})`}${ending}`;
  });
  const how = inTurn
    ? "Send them one after the other."
    : "Send them at once, many times over. Expect only results that sending them in turn could give.";
  return {
    title: name,
    notes: [
      ...[...rows, ...entries].map((fact) => `Given: ${fact}`),
      ...calls,
      how,
      ...(never ? ["Then assert that its `never` query returns no row."] : []),
    ],
  };
}

/** The steps whose work outlasts the process, and that the design will not do without. */
function lastingSteps(design: Design, operation: Operation): Step[] {
  const writes = new Set(
    statementsOf(operation)
      .filter(isWrite)
      .map(({ step }) => step),
  );
  const mayBeLost = (step: Step): boolean =>
    step.kind === "call" && named(design.externals, step.external)?.tolerates.includes("loss") === true;
  return stepsOf(operation).filter((step) => writes.has(step) || (isEffect(design, step) && !mayBeLost(step)));
}

/** A transaction, a unique key or a write that the database computes has no name as a safeguard, yet needs its test. */
export function operationCases(operation: Operation, design: Design): Case[] {
  const { name, trigger, singleton } = operation;
  const steps = lastingSteps(design, operation);
  const race = {
    title: `${name}, twice at once`,
    notes: [
      "Start two runs on the same data, and let both read before either writes. Expect the result of running them in turn.",
    ],
  };
  const repeat = {
    title: `${name}, with a message that comes again`,
    notes: ["Deliver one message a second time. Expect nothing to change."],
  };
  const crash = {
    title: `${name}, killed part-way`,
    notes: [
      "Kill the process after each of these in turn, restart, and let retries and background work finish:",
      ...steps.map((step) => `- line ${step.span.line}: ${printStepLine(step, design.database)}`),
      "Expect the result of a whole run, or of none.",
    ],
  };
  if (steps.length === 0) return [];
  const mayRepeat = trigger.kind === "queue" && named(design.queues, trigger.queue)?.delivery === "at-least-once";
  const mayRace = !singleton && trigger.kind !== "startup" && trigger.kind !== "shutdown";
  return [...(mayRace ? [race] : []), ...(mayRepeat ? [repeat] : []), ...(steps.length > 1 ? [crash] : [])];
}
