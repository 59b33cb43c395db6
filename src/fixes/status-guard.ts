import { assignedTo } from "../checks/statements.js";
import { listed } from "../checks/wording.js";
import { unique } from "../model/collections.js";
import { named } from "../model/design.js";
import type { Lifecycle } from "../model/entity.js";
import type { Expr } from "../model/sql.js";
import { binary, column, literal } from "../sql/build.js";
import { equals } from "../sql/compose.js";
import { guarded } from "./editing/conditions.js";
import * as flow from "./editing/flow.js";
import { writingAtOnce } from "./editing/transactions.js";
import type { Proposal, Technique } from "./types.js";

function sourcesOf({ transitions }: Lifecycle, target: unknown): string[] {
  return unique(transitions.filter(({ to }) => to === target).map(({ from }) => from));
}

function isIn(field: string, states: readonly string[]): Expr {
  const list = states.map(literal);
  return list.length === 1 && list[0]
    ? equals(column(field), list[0])
    : { kind: "in", operand: column(field), list, negated: false };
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

export const statusGuard: Technique = {
  rules: ["illegal-transition", "conflicting-transition", "event-reordering"],
  propose({ site }, design) {
    const { operation } = site;
    const updates = flow.suspectsOf(site).filter((step) => flow.isSql(step, "update"));
    return updates
      .flatMap((update): Proposal[] => {
        const lifecycles = site.lifecycle
          ? [site.lifecycle]
          : (named(design.entities, update.statement.table)?.lifecycles ?? []);
        const lifecycle = lifecycles.find(({ field }) => assignedTo(update.statement, field));
        const target = lifecycle && assignedTo(update.statement, lifecycle.field);
        const guard = target && legality(lifecycle, target);
        if (!operation || !guard || (site.entity && site.entity.name !== update.statement.table)) return [];
        const step = guarded(update, [guard]);
        if (step === update) return [];
        const quiet = flow.replacing(operation.steps, update, step);
        const from =
          target.kind === "literal" ? listed(sourcesOf(lifecycle, target.value), "or") : "a state that leads there";
        const title = `Change ${lifecycle.field} only from ${from}`;
        const rejecting = {
          title,
          tradeOff: "In any other state the request is rejected: answer it with 409.",
          edit: { operations: [{ ...operation, steps: writingAtOnce(flow.checkingRows(quiet, step)) }] },
        };
        const silent = {
          title,
          tradeOff: "In any other state the row is left as it is.",
          edit: { operations: [{ ...operation, steps: quiet }] },
        };
        if (flow.usesRows(flow.stepsAfter(quiet, step)[0])) return [{ ...rejecting, edit: silent.edit }];
        return operation.trigger.kind === "request" ? [rejecting, silent] : [silent, rejecting];
      })
      .slice(0, 2);
  },
};
