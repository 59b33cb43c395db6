import type { Isolation } from "../../../model/sql.js";
import { allSteps, replaceSteps, type Step, type Steps, statementOf } from "../../../model/steps.js";
import { spaced } from "../language/clause.js";
import { WORDS } from "../language/vocabulary.js";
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

/** A flow that is said to be atomic or in a transaction, or that locks rows, is read so even where no step says it. */
export function withImpliedTransaction(reading: Reading, steps: Steps): Steps {
  const { context, span, name } = reading.flow;
  const all = allSteps(steps);
  const statements = all.flatMap((step) => statementOf(step) ?? []);
  const written = new Set(
    statements.flatMap((each) => (each.kind === "update" || each.kind === "delete" ? [each.table] : [])),
  );
  const hasLock = statements.some((each) => each.kind === "select" && each.lock);
  const isAtomic = !hasLock && WORDS.atomic.test(context);
  const locked = !isAtomic
    ? steps
    : replaceSteps(steps, (step) => {
        if (
          step.kind !== "sql" ||
          step.statement.kind !== "select" ||
          !step.statement.from.some(({ from }) => typeof from === "string" && written.has(from))
        )
          return undefined;
        return [{ ...step, statement: { ...step.statement, lock: { strength: "update", wait: "wait", of: [] } } }];
      });
  // Where most steps were not understood, one of them may well be the transaction.
  const isObscure = all.filter(({ kind }) => kind === "unread").length > statements.length;
  const isImplied =
    hasLock ||
    isObscure ||
    reading.narrated ||
    isAtomic ||
    WORDS.transaction.test(context) ||
    all.some(({ kind }) => kind === "commit");
  if (!isImplied || statements.length < 2 || all.some(({ kind }) => kind === "begin")) return locked;
  reading.assumptions.push({
    span,
    text: `${name} runs in one transaction${locked === steps ? "" : " and locks the rows that it changes"}, as its text may mean.`,
  });
  const isolation: Isolation | undefined = spaced(context).includes("serializable") ? "serializable" : undefined;
  const first = locked.findIndex(usesDatabase);
  const at = { span: locked[first]?.span ?? span, prose: locked[first]?.prose };
  const rest = locked.slice(first);
  const closed = all.some(({ kind }) => kind === "commit") ? rest : committed(rest, { kind: "commit", ...at });
  return [...locked.slice(0, first), { kind: "begin", ...(isolation && { isolation }), ...at }, ...closed];
}
