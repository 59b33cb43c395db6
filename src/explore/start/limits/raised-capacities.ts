import type { Lab } from "../../prepared-design.js";
import { hasForms } from "../../symbolic/data-formulas.js";
import { heldBy, type PathDecision } from "../../symbolic/decisions.js";
import {
  constantOf,
  evaluate,
  formOf,
  gapOf,
  type Linear,
  notNegative,
  plus,
  unknownsIn,
  zero,
} from "../../symbolic/linear.js";
import { approach } from "../../symbolic/solver.js";
import { pastOf } from "../data/data.js";
import { canFlip, isOfFirstRun, isOfSecondRun, traced, whenSentAgain } from "../paths/flip-decisions.js";
import { conditionsOf, type Sent, sentTo, withValues } from "../paths/unknowns.js";
import type { Witness } from "../witness.js";

/** Raises given numbers, such as a capacity, so that one limit does not stand in the way of another. */

/** The same request, with `room` to spare in each guard and every `kept` decision as it was. Undefined where nothing moves. */
function loosened(
  lab: Lab,
  sent: Sent,
  guards: readonly PathDecision[],
  kept: readonly PathDecision[],
  room: (given: number) => number,
): Sent | undefined {
  const { values } = pastOf(sent.layers);
  const givenIn = ({ terms }: Linear): Linear => ({
    constant: 0,
    terms: new Map([...terms].filter(([{ kind }]) => kind === "stored")),
  });
  const wanted = heldBy(guards.filter((guard) => canFlip(guard) && !guard.isGoal))
    .filter(({ form, is }) => is === "not negative" && givenIn(form).terms.size > 0)
    .map(({ form }) => notNegative(plus(form, constantOf(room(evaluate(givenIn(form), values))), -1)));
  if (gapOf(wanted, values) === 0) return undefined;
  const amounts = [...unknownsIn(heldBy(kept))].filter(({ kind }) => kind === "parameter");
  const still = amounts.map((one) => zero(plus(formOf(one), constantOf(evaluate(formOf(one), values)), -1)));
  const roomy = approach(wanted, [...conditionsOf(sent.layers), ...heldBy(kept), ...still], values);
  return gapOf(wanted, roomy) < gapOf(wanted, values)
    ? sentTo(lab, sent, withValues(lab, sent.layers, roomy))
    : undefined;
}

/** With room for `most` more in each of the request's guards. */
export function withRoomFor(lab: Lab, sent: Sent, most: number): Sent | undefined {
  if (!hasForms(sent.start)) return undefined;
  const own = (traced(lab, sent).runs[0] ?? []).filter((decision) => !isOfSecondRun(decision));
  return loosened(lab, sent, own, own, () => most);
}

/** With room in the guards behind the one that stops the request's second run. They would stop a racer by chance. */
export function withRoomBehindLimit(lab: Lab, sent: Sent & Pick<Witness, "limit">): Sent | undefined {
  if (!hasForms(sent.start)) return undefined;
  const [all = []] = traced(lab, sent).runs;
  const keys = new Set(all.map(({ key }) => key));
  const behind = all.filter(
    (decision) =>
      isOfFirstRun(decision) &&
      decision.otherKey !== sent.limit &&
      [true, false].every((holds) => !keys.has(whenSentAgain(decision, holds))),
  );
  return loosened(lab, sent, behind, all, (given) => Math.max(given, 0));
}
