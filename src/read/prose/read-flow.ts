import type { Expr } from "../../model/sql.js";
import { allSteps, replaceSteps, type Step, type Steps } from "../../model/steps.js";
import { literal } from "../../sql/build.js";
import { variablesIn } from "../../sql/walk.js";
import { excerpt } from "../notations/unread.js";
import { testOf } from "./conditions/index.js";
import { negate } from "./conditions/reader.js";
import { clauseOf } from "./language/clause.js";
import { MAX_LENGTH } from "./language/sentence.js";
import { type Arm, type Node, type Say, textsOf } from "./outline.js";
import { readClause } from "./read-clause.js";
import { isEffect } from "./statements.js";
import type { Reading } from "./steps/reading.js";
import { finishCommands } from "./steps/redis.js";
import { isOfRequest } from "./steps/shared.js";

const MAX_CLAUSES = 300;
const ANY_FAILURE = /^any (?:failure|error|(?:\w+ ){0,3}steps? fails?)$/i;

function unread(reading: Reading, text: string, reason: string): void {
  reading.emit({ kind: "unread", text, reason: text ? `${reason}: ${excerpt(text)}` : reason });
}

function readStep(reading: Reading, node: Say, next: Node | undefined): void {
  reading.span = node.span;
  reading.prose = node.text;
  reading.beforeBranch = next?.kind === "branch";
  reading.isInward = node.inward === true;
  reading.focus.question = undefined;
  const reason =
    node.refusal ?? (node.text.length > MAX_LENGTH ? "this step is too long to read" : readClause(reading, node));
  reading.isInward = false;
  if (reason) unread(reading, node.text, reason);
}

function onlyRejects(steps: Steps): boolean {
  const [first] = steps.filter(({ kind }) => kind !== "pass" && kind !== "rollback" && kind !== "unlock");
  return first ? first.kind === "end" && first.ending === "rejected" : steps.some(({ kind }) => kind === "rollback");
}

function isLocal(node: Node): boolean {
  return node.kind === "say" && !node.to && !node.refusal && clauseOf(node.text)?.meaning === "local";
}

function conditionOf(reading: Reading, text: string): Expr {
  const { expr, opaque } = testOf(reading, text);
  for (const part of opaque.filter((each) => !isOfRequest(reading, each) && each !== "not"))
    unread(reading, part, "this condition could not be expressed");
  // The branch says what follows from the check before it, so that check no longer rejects by itself.
  const { asked } = reading;
  if (asked && variablesIn(asked.test).some((name) => variablesIn(expr).includes(name))) reading.revise(asked.step, []);
  reading.asked = undefined;
  return expr;
}

/** "Take a seat only if one is left" is one statement, when the condition is about the row that it changes. */
function readProviso(reading: Reading, { isProviso, condition, body: [node, ...more] }: Arm): boolean {
  if (!isProviso || node?.kind !== "say" || more.length > 0) return false;
  if (!["write", "advance", "save", "increase", "decrease", "delete"].includes(clauseOf(node.text)?.meaning ?? ""))
    return false;
  Object.assign(reading, { span: node.span, prose: `${node.text} only if ${condition}` });
  return reading.attempt(() => readClause(reading, { ...node, text: `${node.text} where ${condition}` }) === undefined);
}

function readArms(reading: Reading, [arm, ...others]: readonly Arm[], isFirst: boolean): void {
  if (!arm) return;
  // The last arm of several is what remains, whatever its label says.
  if (arm.condition === undefined || (!isFirst && others.length === 0)) {
    readNodes(reading, arm.body);
    return;
  }
  if (isFirst && readProviso(reading, arm)) {
    readArms(
      reading,
      others.map((other) => ({ ...other, condition: other.condition ?? "no rows affected" })),
      true,
    );
    return;
  }
  // A test that leads to nothing shared need not be understood.
  if (!reading.asked && [arm, ...others].every(({ body }) => body.every(isLocal))) {
    for (const node of arm.body) if (node.kind === "say") readStep(reading, node, undefined);
    return;
  }
  const at = { span: arm.span, prose: arm.condition };
  Object.assign(reading, at);
  if (ANY_FAILURE.test(arm.condition)) {
    unread(reading, `if ${arm.condition}`, "the text does not say which of these steps follow which failure");
    return;
  }
  const condition = conditionOf(reading, arm.condition);
  // "On a miss" after "return on a hit" is all that is left, so the steps that follow go on from its rows.
  if (others.length === 0 && JSON.stringify(condition) === JSON.stringify(reading.focus.given)) {
    readNodes(reading, arm.body);
    return;
  }
  const body = reading.nested(() => readNodes(reading, arm.body));
  if (body.at(-1)?.kind === "end" && !variablesIn(condition).includes("rows")) reading.focus.given = negate(condition);
  if (onlyRejects(body)) {
    Object.assign(reading, at).emit({ kind: "require", condition: negate(condition) });
    readArms(reading, others, false);
    return;
  }
  const otherwise = reading.nested(() => readArms(reading, others, false));
  Object.assign(reading, at);
  if (onlyRejects(otherwise)) {
    reading.emit({ kind: "require", condition });
    reading.append(body);
  } else
    reading.emit({ kind: "if", condition, body: body.length > 0 ? body : [reading.step({ kind: "pass" })], otherwise });
}

function readNodes(reading: Reading, nodes: readonly Node[]): void {
  for (const [index, node] of nodes.entries()) {
    if (node.kind === "say") readStep(reading, node, nodes[index + 1]);
    else readArms(reading, node.arms, true);
  }
}

/** A refusal that more work follows has a condition, which was not seen. */
function asStrayRefusal(step: Step): Step {
  const { span, prose = "" } = step;
  if (step.kind !== "end" || step.ending === "ok") return step;
  return {
    kind: "unread",
    text: prose,
    reason: `it is not clear when this step refuses: ${excerpt(prose)}`,
    span,
    prose,
  };
}

/** A reply in the middle of a flow does not end it: the steps after it still run. Of several endings one is kept. */
function withoutEarlyEndings(steps: Steps, isTop: boolean): Steps {
  const lastWork = steps.findLastIndex(({ kind }) => kind !== "end" && kind !== "pass");
  const endings = steps.slice(lastWork + 1).filter((step) => step.kind === "end");
  const ending =
    (isTop ? undefined : endings.find((step) => step.ending !== "ok")) ??
    endings.findLast((step) => !isTop || step.ending === "ok");
  const kept = steps
    .map((step, at) => (isTop && at < lastWork ? asStrayRefusal(step) : step))
    .filter((step) => step.kind !== "end")
    .map(
      (step): Step =>
        step.kind === "if"
          ? {
              ...step,
              body: withoutEarlyEndings(step.body, false),
              otherwise: withoutEarlyEndings(step.otherwise, false),
            }
          : step,
    );
  return ending ? [...kept, ending] : kept;
}

/** A SELECT whose columns no later sentence asked for still has to select something. */
function withItems(step: Step): Steps | undefined {
  if (step.kind !== "sql" || step.statement.kind !== "select" || step.statement.items.length > 0) return undefined;
  return [{ ...step, statement: { ...step.statement, items: [{ kind: "value", expr: literal(1) }] } }];
}

export function stepsOf(reading: Reading): Steps {
  if (textsOf(reading.flow.nodes).length > MAX_CLAUSES) {
    return reading.nested(() =>
      unread(reading, reading.flow.name, `a flow of more than ${MAX_CLAUSES} steps is not read`),
    );
  }
  const steps = reading.revised(reading.nested(() => readNodes(reading, reading.flow.nodes)));
  return finishCommands(reading, withoutEarlyEndings(replaceSteps(steps, withItems), true));
}

/** How many steps were read as touching shared state, and how many were not understood. */
export function tally(steps: Steps): { stateful: number; writes: number; unread: number } {
  const all = allSteps(steps);
  const writes = all.filter((step) => isEffect(step) && step.kind !== "call").length;
  const stateful = all.filter(({ kind }) =>
    ["sql", "get", "set", "add", "remove", "lock", "call", "publish"].includes(kind),
  ).length;
  return { stateful, writes, unread: all.filter(({ kind }) => kind === "unread").length };
}
