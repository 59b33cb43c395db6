import { unique } from "../../../model/collections.js";
import type { Expr, Isolation, Select, Statement } from "../../../model/sql.js";
import {
  allSteps,
  blocksOf,
  isOutwardStep,
  mapBlocks,
  replaceSteps,
  type Step,
  type Steps,
  statementOf,
} from "../../../model/steps.js";
import { conjoined } from "../../../model/wording.js";
import { writesRows } from "../../../sql/writes.js";
import { isSaid, remarkOn } from "../language/outline.js";
import type { FlowBuilder } from "../steps/builder.js";
import { FOR_UPDATE } from "../steps/statements.js";

const ATOMIC = /\batomic(?:ally)?\b|原子|원자적/i;
const ISOLATED =
  /\b(?:atomic(?:ally)?|for.update|pessimistic|optimistic|row(?:.level)?.locks?|compare.and.(?:set|swap))\b/i;
const TRANSACTION =
  /\b(?:(?:single|one|same|db|database|sql|an?|no|any|write|own|separate|serializable)\s+transactions?\b(?! (?:id|row|record|log|history|fee))|transactional\b(?! e-?mail| outbox)|in transaction|^transaction\b|unit of work)|事务|트랜잭션|トランザクション|транзакци/i;

const usesDatabase = (step: Step): boolean => allSteps([step]).some(statementOf);
const leavesDatabase = (step: Step): boolean => allSteps([step]).some(isOutwardStep);
const locks = (step: Step): boolean => step.kind === "sql" && step.statement.kind === "select" && !!step.statement.lock;

const writesIn = (steps: Steps): Exclude<Statement, Select>[] =>
  allSteps(steps).flatMap((step) => (step.kind === "sql" && step.statement.kind !== "select" ? step.statement : []));

/** The step itself, or with a condition, the step for when that holds. */
function given(condition: Expr | undefined, step: Step, otherwise: Steps = []): Step {
  return condition
    ? { kind: "if", condition, body: [{ ...step, prose: undefined }], otherwise, span: step.span }
    : step;
}

/** COMMIT comes right after the last statement on each path, so that what follows it is outside the transaction. */
function committed(steps: Steps, commit: Step): Steps {
  const at = steps.findLastIndex(usesDatabase);
  const [last, inner] = [steps[at], (block: Steps): Steps => committed(block, commit)];
  if (last?.kind === "if" && leavesDatabase(last)) return steps.with(at, mapBlocks(last, inner));
  const after = steps.findIndex(
    (step, index) => index > at && allSteps([step]).some(({ kind }) => kind !== "require" && kind !== "if"),
  );
  return steps.toSpliced(after < 0 ? steps.length : after, 0, { ...commit });
}

function inTransaction(builder: FlowBuilder, steps: Steps, condition?: Expr): Steps {
  const isolation: Isolation | undefined = isSaid(builder.flow, /serializable/i) ? "serializable" : undefined;
  const first = steps.findIndex(usesDatabase);
  const at = { span: steps[first]?.span ?? builder.flow.span, prose: steps[first]?.prose };
  const rest = steps.slice(first);
  const hasCommit = allSteps(rest).some(({ kind }) => kind === "commit");
  const begin = given(condition, { kind: "begin", ...(isolation && { isolation }), ...at });
  const closed = hasCommit ? rest : committed(rest, given(condition, { kind: "commit", ...at }));
  return [...steps.slice(0, first), begin, ...closed];
}

/** "Atomic" and the like do not say how, so it is open whether the rows that are read and then changed are locked. */
function withRowLocks(builder: FlowBuilder, steps: Steps): { steps: Steps; condition?: Expr } {
  const remark = remarkOn(builder.flow, ISOLATED);
  if (!remark || remark.denies || allSteps(steps).some(locks)) return { steps };
  const written = new Set(writesIn(steps).flatMap(({ kind, table }) => (kind === "insert" ? [] : table)));
  let condition: Expr | undefined;
  const locked = replaceSteps(steps, (step) => {
    if (step.kind !== "sql" || step.statement.kind !== "select") return undefined;
    if (!step.statement.from.some(({ from }) => typeof from === "string" && written.has(from))) return undefined;
    condition = builder.leaveOpen("locks rows", "lock the rows that it reads until it has changed them", remark.span);
    return [given(condition, { ...step, statement: { ...step.statement, lock: FOR_UPDATE } }, [step])];
  });
  return { steps: locked, condition };
}

/** The most writes and locks on any one path. */
function mostHeld(steps: Steps): number {
  const counts = steps.map((step) =>
    Math.max(Number(writesRows(step) || locks(step)), ...blocksOf(step).map(mostHeld)),
  );
  return counts.reduce((sum, count) => sum + count, 0);
}

/** No transaction can hold a call or a message, so each run of statements between those is asked about. */
function mayBeInTransaction(builder: FlowBuilder, steps: Steps): Steps {
  const runs: Step[][] = [[]];
  for (const step of steps) {
    if (leavesDatabase(step) && !usesDatabase(step)) runs.push([]);
    runs.at(-1)?.push(step);
  }
  let asked = 0;
  return runs.flatMap((run) => {
    const held = allSteps(run).filter((step) => writesRows(step) || locks(step));
    const [first] = held;
    if (!first || mostHeld(run) < 2) return run;
    const tables = writesIn(run).map(({ table }) => table);
    const deed = `use one transaction for its ${held.some(locks) ? "lock and its " : ""}writes to ${conjoined(unique(tables))}`;
    return inTransaction(builder, run, builder.leaveOpen(`one transaction ${asked++ ? asked : ""}`, deed, first.span));
  });
}

/** The steps in the transaction that the text gives them. Where it says nothing, that is a question. */
export function withTransaction(builder: FlowBuilder, plain: Steps): Steps {
  const { flow } = builder;
  const has = (kind: Step["kind"]): boolean => allSteps(plain).some((step) => step.kind === kind);
  if (!plain.some(usesDatabase)) return replaceSteps(plain, ({ kind }) => (kind === "commit" ? [] : undefined));
  const { steps, condition } = withRowLocks(builder, plain);
  if (has("begin")) return steps;
  const remark = remarkOn(flow, TRANSACTION) ?? remarkOn(flow, ATOMIC);
  const writes = allSteps(plain).filter(writesRows).length;
  const isOfAll =
    remark && !/\bsteps? \d/i.test(remark.text) && !(/\b(?:same|both)\b/i.test(remark.text) && writes > 2);
  if (remark && isOfAll)
    builder.assumptions.push({
      span: remark.span,
      text: `${flow.name} runs in ${remark.denies ? "no" : "one"} transaction, as line ${remark.span.line} says.`,
    });
  if (has("commit") || (isOfAll && !remark.denies)) return inTransaction(builder, steps);
  if (condition) return inTransaction(builder, steps, condition);
  const isSettled = remark ? remark.denies : flow.isLiteral && !allSteps(plain).some(locks);
  return isSettled ? steps : mayBeInTransaction(builder, steps);
}
