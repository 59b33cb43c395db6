import { assignedTo, pinsOf } from "../../analysis/statements.js";
import { listed } from "../../analysis/wording.js";
import { unique } from "../../model/collections.js";
import { type Design, named, type Operation } from "../../model/design.js";
import type { Lifecycle } from "../../model/entity.js";
import type { Expr } from "../../model/sql.js";
import { binary, literal } from "../../sql/build.js";
import { equals, isIn } from "../../sql/compose.js";
import { guarded } from "../editing/conditions.js";
import * as flow from "../editing/flow.js";
import { checkingWrite, onlyIfWritten } from "../editing/row-checks.js";
import { writingAtOnce } from "../editing/transactions.js";
import { changedARow, guardedUpsert, isUpsert, type UpsertStep } from "../editing/upsert.js";
import { suspectsOf } from "../flaw.js";
import type { Proposal, Technique } from "../technique.js";

function sourcesOf({ transitions }: Lifecycle, target: unknown): string[] {
  return unique(transitions.filter(({ to }) => to === target).map(({ from }) => from));
}

/** That the lifecycle leads from the row's state to `target`. */
function legality(lifecycle: Lifecycle, target: Expr): Expr | undefined {
  const { field, transitions } = lifecycle;
  if (target.kind === "literal") {
    const sources = sourcesOf(lifecycle, target.value);
    return sources.length ? isIn(field, sources) : undefined;
  }
  const [first, ...rest] = unique(transitions.map(({ to }) => to)).map((to) =>
    binary(equals(target, literal(to)), "and", isIn(field, sourcesOf(lifecycle, to))),
  );
  return first && rest.reduce((either, other) => binary(either, "or", other), first);
}

type StatusWrite = flow.SqlStep<"update"> | UpsertStep;

/** The states that a write may start from, in words and as a condition. */
interface Start {
  readonly words: string;
  readonly guard: Expr;
}

/**
 * Every legal start. An invariant may rule out a legal one, so there each is also left out in turn. An upsert is
 * meant to be repeated, so it may also find the row where it would put it.
 */
function startsOf(lifecycle: Lifecycle, target: Expr, mayNarrow: boolean, mayStay: boolean): Start[] {
  const guard = legality(lifecycle, target);
  if (!guard) return [];
  if (target.kind !== "literal") return [{ words: "a state that leads there", guard }];
  const all = unique([...sourcesOf(lifecycle, target.value), ...(mayStay ? [String(target.value)] : [])]);
  const narrower = mayNarrow && all.length > 1 ? all.map((left) => all.filter((state) => state !== left)) : [];
  return [...narrower.toReversed().slice(0, 2), all].map((states) => ({
    words: listed(states, "or"),
    guard: isIn(lifecycle.field, states),
  }));
}

function guarding(design: Design, operation: Operation, write: StatusWrite, title: string, guard: Expr): Proposal[] {
  const step = isUpsert(write) ? guardedUpsert(write, guard, design.database) : guarded(write, [guard]);
  if (step === write) return [];
  const quiet = flow.replacing(operation.steps, write, step);
  const checked = isUpsert(write)
    ? flow.checkingRows(quiet, step, changedARow(design.database))
    : checkingWrite(design, operation, quiet, step);
  const rejecting = {
    title,
    tradeOff: "In any other state the request is rejected: answer it with 409.",
    edit: { operations: [{ ...operation, steps: writingAtOnce(checked) }] },
  };
  const silent = {
    title,
    tradeOff: "In any other state the row is left as it is.",
    edit: { operations: [{ ...operation, steps: onlyIfWritten(design, quiet, step) }] },
  };
  if (flow.usesRows(flow.stepsAfter(quiet, step)[0])) return [{ ...rejecting, edit: silent.edit }];
  // MySQL counts no row where an upsert changes nothing, so a harmless repeat would be rejected too.
  const canTell = !isUpsert(write) || design.database !== "mysql";
  return operation.trigger.kind === "request" && canTell ? [rejecting, silent] : [silent, rejecting];
}

export const statusGuard: Technique = ({ site }, design) => {
  const { operation, entity, invariant } = site;
  if (!operation) return [];
  const writes = suspectsOf(site).filter((step) => flow.isSql(step, "update") || isUpsert(step));
  return writes
    .filter(({ statement }) => invariant || !entity || entity.name === statement.table)
    .flatMap((write) => {
      const { statement } = write;
      const own = named(design.entities, statement.table)?.lifecycles ?? [];
      const lifecycle = (site.lifecycle ? [site.lifecycle] : own).find(({ field }) => assignedTo(statement, field));
      const value = lifecycle && assignedTo(statement, lifecycle.field);
      if (!value) return [];
      const target =
        (value.kind === "column" && value.table === "excluded" && pinsOf(statement).get(value.name)) || value;
      return startsOf(lifecycle, target, invariant !== undefined, isUpsert(write)).flatMap(({ words, guard }) =>
        guarding(design, operation, write, `Change ${lifecycle.field} only from ${words}`, guard).slice(
          0,
          invariant ? 1 : 2,
        ),
      );
    })
    .slice(0, 2);
};
