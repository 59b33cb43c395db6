import { advice } from "../../fixes/advice/outline.js";
import { forGuard } from "../../fixes/advice/races.js";
import { statusGuard } from "../../fixes/lifecycles/status-guard.js";
import { guardedUpdate } from "../../fixes/races/guarded-update.js";
import type { Design, Operation } from "../../model/design.js";
import type { Value } from "../../model/sql.js";
import type { Guide, Rule } from "../rule.js";
import { type StateChange, stateChangesAlone } from "../runs/state-changes.js";
import { valueText } from "../runs/value-text.js";
import { watchWrite } from "../runs/watched-values.js";

const guide: Guide = {
  level: "high",
  what: "One operation, run alone, can commit a change of state that the lifecycle lacks.",
  why: "The lifecycle is then only a drawing: a late or repeated request moves a row anywhere.",
  mend: "Name the states that may be left in the update's WHERE clause, and check the row count.",
  example: `
 entities:
   invites:
     fields: {id: int primary key, status: text not null}
     lifecycle:
       initial: sent
       terminal: [accepted, revoked]
       transitions: [sent -> accepted, sent -> revoked]
 operations:
   POST /invites/:id/accept: |
     UPDATE invites SET status = 'accepted'
-      WHERE id = :id
+      WHERE id = :id AND status = 'sent'
     require rows = 1`,
};

/** The values that the design says can come in: its `params`, and what its externals return. */
function listedValues({ externals }: Design, { params = {} }: Operation): Value[] {
  return [...Object.values(params).flat(), ...externals.flatMap(({ returns = [] }) => returns)];
}

function isIllegal(design: Design, { write, lifecycle: { transitions, states }, from, to }: StateChange): boolean {
  // A state that no transition mentions is implicit, or unreachable: those rules speak of it.
  const isKnown = (value: Value): boolean =>
    transitions.some((each) => each.from === value || each.to === value) ||
    states.some(({ name, implicit }) => name === value && !implicit);
  const isListed = isKnown(to) || listedValues(design, write.by.program.operation).includes(to);
  const isAllowed = transitions.length === 0 || transitions.some((each) => each.from === from && each.to === to);
  return isKnown(from) && isListed && !isAllowed;
}

export const illegalTransition: Rule = {
  id: "illegal-transition",
  check: "state-machine",
  guide,
  fixes: [
    guardedUpdate,
    statusGuard,
    advice(forGuard(({ site }) => `the lifecycle allows the move from the row's ${site.lifecycle?.field ?? "state"}`)),
  ],
  diagnose(anomaly, { design }) {
    const change = stateChangesAlone(anomaly, design).find((each) => isIllegal(design, each));
    if (!change) return undefined;
    const { write, entity, lifecycle, from, to } = change;
    const { field, terminal } = lifecycle;
    const { step } = write;
    const { operation } = write.by.program;
    return {
      operation,
      detail: [write.subject],
      severity: "high",
      harmed: { subject: write.subject, column: field },
      guesses:
        lifecycle.confidence === "suspected"
          ? [`line ${lifecycle.span.line} read as the lifecycle of ${write.subject}`]
          : [],
      watched: [watchWrite(design, write, field, "illegal")],
      message: `It can move ${write.subject} from ${valueText(from)} to ${valueText(to)}, which the lifecycle does not allow${terminal.includes(String(from)) ? `: ${from} is terminal` : ""}.`,
      test: `Run ${operation.name} on a row that is ${from}, and assert that it stays so.`,
      site: { operation, step, entity, column: field, lifecycle, state: String(from) },
    };
  },
};
