import type { Isolation, Statement } from "../../../model/sql.js";
import { allSteps, replaceSteps, type Step, type Steps, statementOf } from "../../../model/steps.js";
import { spaced } from "../language/phrases.js";
import { WORDS } from "../language/vocabulary.js";
import type { Flow } from "../outline.js";
import { FOR_UPDATE } from "../statements.js";
import type { Reading } from "./reading.js";

function usesDatabase(step: Step): boolean {
  return allSteps([step]).some(statementOf);
}

/** COMMIT comes right after the last statement on each path, so that what follows it is outside the transaction. */
function committed(steps: Steps, commit: Step): Steps {
  const at = steps.findLastIndex(usesDatabase);
  const last = steps[at];
  if (last?.kind === "if")
    return steps.with(at, {
      ...last,
      body: committed(last.body, commit),
      otherwise: committed(last.otherwise, commit),
    });
  const after = steps.findIndex((step, index) => index > at && step.kind !== "require");
  return steps.toSpliced(after < 0 ? steps.length : after, 0, { ...commit });
}

/** The steps with FOR UPDATE on each read of a table that they change. */
function withRowLocks(steps: Steps, statements: readonly Statement[]): Steps {
  const written = new Set(
    statements.flatMap((each) => (each.kind === "update" || each.kind === "delete" ? [each.table] : [])),
  );
  return replaceSteps(steps, (step) => {
    if (step.kind !== "sql" || step.statement.kind !== "select") return undefined;
    const isChanged = step.statement.from.some(({ from }) => typeof from === "string" && written.has(from));
    return isChanged ? [{ ...step, statement: { ...step.statement, lock: FOR_UPDATE } }] : undefined;
  });
}

function inTransaction(steps: Steps, { context, span }: Flow, hasCommit: boolean): Steps {
  const isolation: Isolation | undefined = spaced(context).includes("serializable") ? "serializable" : undefined;
  const first = steps.findIndex(usesDatabase);
  const at = { span: steps[first]?.span ?? span, prose: steps[first]?.prose };
  const rest = steps.slice(first);
  const closed = hasCommit ? rest : committed(rest, { kind: "commit", ...at });
  return [...steps.slice(0, first), { kind: "begin", ...(isolation && { isolation }), ...at }, ...closed];
}

/** A flow that is said to be atomic or in a transaction, or that locks rows, is read so even where no step says it. */
export function withImpliedTransaction(reading: Reading, steps: Steps): Steps {
  const { context, span, name } = reading.flow;
  const all = allSteps(steps);
  const count = (kind: Step["kind"]): number => all.filter((step) => step.kind === kind).length;
  const statements = all.flatMap((step) => statementOf(step) ?? []);
  const hasLock = statements.some((each) => each.kind === "select" && each.lock);
  const isAtomic = !hasLock && WORDS.atomic.test(context);
  const locked = isAtomic ? withRowLocks(steps, statements) : steps;
  // Where most steps were not understood, one of them may well be the transaction.
  const isObscure = count("unread") > statements.length;
  const isSaid = isAtomic || reading.narrated || WORDS.transaction.test(context);
  const isImplied = isSaid || hasLock || isObscure || count("commit") > 0;
  if (count("begin") > 0) return locked;
  if (statements.length === 0) return replaceSteps(steps, ({ kind }) => (kind === "commit" ? [] : undefined));
  if (!isImplied || (statements.length < 2 && count("commit") === 0)) return locked;
  const locking = locked === steps ? "" : " and locks the rows that it changes";
  reading.assumptions.push({ span, text: `${name} runs in one transaction${locking}, as its text may mean.` });
  return inTransaction(locked, reading.flow, count("commit") > 0);
}
