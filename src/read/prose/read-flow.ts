import type { Span } from "../../model/source.js";
import type { Expr } from "../../model/sql.js";
import { type Action, allSteps, mapBlocks, replaceSteps, type Step, type Steps } from "../../model/steps.js";
import { literal } from "../../sql/build.js";
import { variablesIn } from "../../sql/walk.js";
import { excerpt } from "../notations/blocks.js";
import { readClause } from "./acts/clause.js";
import { negate } from "./conditions/filter.js";
import { testOf } from "./conditions/index.js";
import { type Arm, type Flow, type OutlineNode, type Say, say, textsOf } from "./language/outline.js";
import { MAX_LENGTH } from "./language/sentence.js";
import { type DocumentFacts, FlowBuilder } from "./steps/builder.js";
import { isOfRequest } from "./steps/objects.js";
import { finishCommands } from "./steps/redis.js";

const MAX_CLAUSES = 300;
/** Each round may show another step to be unread, since it has lost the row that an earlier one loaded. */
const MOST_ROUNDS = 5;
const ANY_FAILURE = /^any (?:failure|error|(?:\w+ ){0,3}steps? fails?)$/i;
const ENDLESS = `a flow of more than ${MAX_CLAUSES} steps is not read`;
const UNTOLD_FAILURE = "the text does not say which of these steps follow which failure";

function unread(text: string, reason: string): Extract<Action, { kind: "unread" }> {
  return { kind: "unread", text, reason: text ? `${reason}: ${excerpt(text)}` : reason };
}

function readStep(builder: FlowBuilder, node: Say, next?: OutlineNode): void {
  const prose = node.proviso === undefined ? node.text : `${node.text} where ${node.proviso}`;
  builder.at = { span: node.span, prose };
  if (node.isInScript) builder.scripted.add(node.span);
  builder.beforeBranch = next?.kind === "branch";
  builder.latest.question = undefined;
  const reason =
    node.refusal ?? (prose.length > MAX_LENGTH ? "this step is too long to read" : readClause(builder, node));
  if (reason) builder.emit(unread(prose, reason));
}

function onlyRejects(steps: Steps): boolean {
  const [first] = steps.filter(({ kind }) => kind !== "pass" && kind !== "rollback" && kind !== "unlock");
  return first ? first.kind === "end" && first.ending === "rejected" : steps.some(({ kind }) => kind === "rollback");
}

function conditionOf(builder: FlowBuilder, text: string): Expr {
  const { expr, opaque } = testOf(builder, text);
  for (const part of opaque.filter((each) => !isOfRequest(builder, each) && each !== "not"))
    builder.emit(unread(part, "this condition could not be expressed"));
  // The branch says what follows from the check before it, so that check no longer rejects by itself.
  const { asked } = builder;
  if (asked && variablesIn(asked.test).some((name) => variablesIn(expr).includes(name))) builder.revise(asked.step, []);
  builder.asked = undefined;
  return expr;
}

function readBranch(builder: FlowBuilder, arm: Arm, others: readonly Arm[]): void {
  const at = { span: arm.span, prose: arm.condition };
  builder.at = at;
  const condition = conditionOf(builder, arm.condition ?? "");
  const body = builder.nested(() => readNodes(builder, arm.body));
  builder.at = at;
  if (onlyRejects(body)) {
    builder.emit({ kind: "require", condition: negate(condition) });
    readArms(builder, others, false);
    return;
  }
  const otherwise = builder.nested(() => readArms(builder, others, false));
  builder.at = at;
  if (onlyRejects(otherwise)) {
    builder.emit({ kind: "require", condition });
    builder.emitted.push(...body);
  } else builder.emit({ kind: "if", condition, body: body.length > 0 ? body : [{ kind: "pass", ...at }], otherwise });
}

function readArms(builder: FlowBuilder, [arm, ...others]: readonly Arm[], isFirst: boolean): void {
  if (!arm) return;
  const [node, ...more] = arm.body;
  // The last arm of several is what remains, whatever its label says.
  if (arm.condition === undefined || (!isFirst && others.length === 0)) readNodes(builder, arm.body);
  else if (ANY_FAILURE.test(arm.condition)) readStep(builder, say(`if ${arm.condition}`, arm.span, UNTOLD_FAILURE));
  else if (arm.isProviso && node?.kind === "say" && more.length === 0) {
    readStep(builder, { ...node, proviso: arm.condition });
    const rest = others.map((other) => ({ ...other, condition: other.condition ?? "no rows affected" }));
    readArms(builder, rest, true);
  } else readBranch(builder, arm, others);
}

function readNodes(builder: FlowBuilder, nodes: readonly OutlineNode[]): void {
  for (const [index, node] of nodes.entries()) {
    if (node.kind === "say") readStep(builder, node, nodes[index + 1]);
    else readArms(builder, node.arms, true);
  }
}

/** A reply in the middle of a flow does not end it: the steps after it still run. Of several endings one is kept. */
function withoutEarlyEndings(steps: Steps, isTop: boolean): Steps {
  const lastWork = steps.findLastIndex(({ kind }) => kind !== "end" && kind !== "pass");
  const endings = steps.slice(lastWork + 1).filter((step) => step.kind === "end");
  const ending = isTop
    ? endings.findLast((step) => step.ending === "ok")
    : (endings.find((step) => step.ending !== "ok") ?? endings.at(-1));
  const kept = steps.flatMap((step, at): Step | [] => {
    if (step.kind === "if") return mapBlocks(step, (block) => withoutEarlyEndings(block, false));
    if (step.kind !== "end") return step;
    // A refusal that more work follows has a condition, which was not seen.
    const isStray = isTop && at < lastWork && step.ending !== "ok";
    return isStray
      ? { span: step.span, prose: step.prose, ...unread(step.prose ?? "", "it is not clear when this step refuses") }
      : [];
  });
  return ending ? [...kept, ending] : kept;
}

/** A SELECT whose columns no later sentence asked for still has to select something. */
function withItems(step: Step): Steps | undefined {
  if (step.kind !== "sql" || step.statement.kind !== "select" || step.statement.items.length > 0) return undefined;
  return [{ ...step, statement: { ...step.statement, items: [{ kind: "value", expr: literal(1) }] } }];
}

function spansIn(nodes: readonly OutlineNode[]): Span[] {
  return nodes.flatMap((node) =>
    node.kind === "say" ? node.span : node.arms.flatMap(({ span, body }) => [span, ...spansIn(body)]),
  );
}

/** The nodes with all that stands in each of these places as one step that is not read. */
function without(nodes: readonly OutlineNode[], reasons: Map<number, string>, done: Set<number>): OutlineNode[] {
  return nodes.flatMap((node): OutlineNode[] => {
    const spans = spansIn([node]);
    if (spans.every(({ start }) => reasons.has(start)))
      return spans
        .filter(({ start }) => !done.has(start) && done.add(start))
        .map((span) => say("", span, reasons.get(span.start)));
    if (node.kind === "say") return [node];
    // A branch over other lines keeps them, and both of its outcomes are tried.
    return [{ ...node, arms: node.arms.map((arm) => ({ ...arm, body: without(arm.body, reasons, done) })) }];
  });
}

/** Reads a flow so that each item or message is read whole or not at all: half of a sentence may say its opposite. */
export function readFlow(flow: Flow, facts: DocumentFacts): { builder: FlowBuilder; steps: Steps } {
  const isEndless = textsOf(flow.nodes).length > MAX_CLAUSES;
  const nodes = isEndless ? [say(flow.name, flow.span, ENDLESS)] : flow.nodes;
  const reasons = new Map<number, string>();
  for (let round = 1; ; round++) {
    const builder = new FlowBuilder({ ...flow, nodes: without(nodes, reasons, new Set()) }, facts);
    readNodes(builder, builder.flow.nodes);
    const written = replaceSteps(builder.revised(builder.emitted), withItems);
    const steps = finishCommands(builder, withoutEarlyEndings(written, true));
    const { size } = reasons;
    for (const step of allSteps(steps))
      if (step.kind === "unread" && !reasons.has(step.span.start)) reasons.set(step.span.start, step.reason);
    if (reasons.size === size || round === MOST_ROUNDS) return { builder, steps };
  }
}
