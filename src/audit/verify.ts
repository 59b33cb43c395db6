import type { AuditContext } from "../checks/context.js";
import type { Violation } from "../checks/rule.js";
import { type Behaviour, observe, unobserved } from "../explore/behaviour.js";
import type { Place } from "../explore/start/next-places.js";
import { leadingWitnesses } from "../explore/start/pairs.js";
import { hasPublisher } from "../explore/start/path-search.js";
import { groupBy } from "../model/collections.js";
import { type Design, isAtLeast, named, type Operation } from "../model/design.js";
import { applyEdit, type Edit } from "../model/edit.js";
import { behavesAlike } from "./equivalence.js";
import { type Examination, examine, flawId } from "./examine.js";
import { type Neighbourhood, neighbourhoodOf } from "./neighbourhood.js";
import { keepsSequences } from "./sequences.js";

const MOST_PLACES_OF_A_PARTNER = 3;
/** In a larger part, only the flaw's own operations get new start data. */
const MOST_OPERATIONS_AFRESH = 2;
/** Tables, states and transitions over all verifications. Without it, many flaws in one huge part cost their square. */
const MOST_STRUCTURE = 40_000;
/** All verifications together may visit this many states, or this many for each that the audit itself did. */
const LEAST_STATES = 20_000;
const STATES_PER_AUDITED_STATE = 2;
/** A slow audit must not grow several times slower: at most this part of a search's budget, and more for a large design. */
const GREATEST_SHARE = 0.4;
const STATES_PER_OPERATION = 200;

function structureOf({ entities }: Design): number {
  const lifecycles = entities.flatMap((entity) => entity.lifecycles);
  return lifecycles.reduce((sum, { states, transitions }) => sum + states.length + transitions.length, entities.length);
}

function flawsOf({ checks }: Examination): Violation[] {
  return checks.flatMap(({ flaws }) => flaws);
}

/** Where the operation showed something before the edit. */
function placesOf(before: Behaviour, { name }: Operation, isInFocus: boolean): Place[] {
  const operation = named(before.lab.design.operations, name);
  const found = operation && before.found.get(operation);
  if (!found) return [];
  const witnesses = isInFocus ? found.witnesses : leadingWitnesses(found, MOST_PLACES_OF_A_PARTNER);
  return [...groupBy(witnesses, ({ origin }) => origin)].map(([layers, [witness]]) => ({
    layers,
    depth: 1,
    message: hasPublisher(witness) ? { consumer: name, fields: witness.params } : undefined,
  }));
}

function isSameRace({ site: a }: Violation, { site: b }: Violation): boolean {
  const pairOf = ({ operation, rival }: Violation["site"]): string => [operation?.name, rival?.name].sort().join("\n");
  return a.cause === "race" && b.cause === "race" && pairOf(a) === pairOf(b);
}

/** The edited part of a design, run and judged again. */
function secondLook(
  before: Behaviour,
  { design: part, focus, isAloneOnly }: Neighbourhood,
  edit: Edit,
): { after: Behaviour; flaws: Violation[] } {
  const design = applyEdit(part, edit);
  const after = observe(design, before.lab.budget, before.requests, {
    operations: focus,
    isAloneOnly,
    placesOf: (operation) => placesOf(before, operation, focus.has(operation.name)),
  });
  return { after, flaws: flawsOf(examine({ design, behaviour: after })) };
}

/** The same from start data that is derived anew. The old starts were solved for the old steps, and may miss the flaw. */
function freshLook({ lab, requests }: Behaviour, { design: part }: Neighbourhood, edit: Edit): Violation[] {
  const design = applyEdit(part, edit);
  return flawsOf(examine({ design, behaviour: observe(design, lab.budget, requests) }));
}

/** A harmful edit is never shown. One that is merely unproven may be, where nothing better is known. */
export type Judgement = "verified" | "unproven" | "harmful";

/**
 * Audits the part of the design that an edit touches, with the edit made. The flaw must be gone, with nothing as bad
 * and nothing new at high or above in its place, and requests must do what they did, alone and one after another.
 */
export function verifier(
  { behaviour }: AuditContext,
  examination: Examination,
): (flaw: Violation, edit: Edit) => Judgement {
  const { budget } = behaviour.lab;
  const known = new Set(flawsOf(examination).map(flawId));
  const covered = new Set(examination.covered);
  const audited = budget.states;
  const most = budget.sharedStates * GREATEST_SHARE + behaviour.lab.design.operations.length * STATES_PER_OPERATION;
  const allowance = Math.max(LEAST_STATES, Math.min(audited * STATES_PER_AUDITED_STATE, most));
  // Each flaw's first edit may go past the allowance, so that a hard flaw does not starve the easy ones after it.
  const tried = new Set<Violation>();
  let structure = 0;
  const reaudit = (flaw: Violation, edit: Edit): Judgement => {
    const persists = (flaws: readonly Violation[]): boolean => flaws.some((other) => flawId(other) === flawId(flaw));
    const isSerious = (other: Violation): boolean =>
      isAtLeast(other.severity, flaw.severity) || isAtLeast(other.severity, "high");
    const isNew = (other: Violation): boolean =>
      isSerious(other) && !known.has(flawId(other)) && (!covered.has(flawId(other)) || isSameRace(flaw, other));
    const whole = neighbourhoodOf(behaviour, flaw, edit, false);
    const { design: part, focus } = whole;
    structure += structureOf(part);
    // Most edits that fail do so on the flaw's own operations, which is cheap to see.
    const narrow = flaw.story ? neighbourhoodOf(behaviour, flaw, edit, true) : whole;
    const isWorthIt = narrow.design.operations.length * 2 < part.operations.length;
    const first = isWorthIt ? secondLook(behaviour, narrow, edit).flaws : [];
    if (first.some((other) => other.flawedTrials && isNew(other))) return "harmful";
    if (persists(first)) return "unproven";

    const { after, flaws } = secondLook(behaviour, whole, edit);
    const fresh = flaws.filter(isNew);
    // Cutting a part out of a design can itself make a flaw, such as a table that nothing writes.
    const ofTheCut = new Set(
      fresh.length > 0 ? flawsOf(examine({ design: part, behaviour: unobserved(part, budget) })).map(flawId) : [],
    );
    if (fresh.some((other) => !ofTheCut.has(flawId(other)))) return "harmful";
    const isMended = after.cuts.length === 0 && !persists(flaws) && behavesAlike(behaviour, after, flaw, focus);
    if (!isMended) return "unproven";
    const isSmall = part.operations.length <= MOST_OPERATIONS_AFRESH;
    return flaw.story && persists(freshLook(behaviour, isSmall ? whole : narrow, edit)) ? "unproven" : "verified";
  };
  return (flaw, edit) => {
    if (budget.isLate || structure > MOST_STRUCTURE || budget.states - audited > allowance * (tried.has(flaw) ? 1 : 2))
      return "unproven";
    if (!keepsSequences(behaviour, flaw, edit)) return "harmful";
    tried.add(flaw);
    return reaudit(flaw, edit);
  };
}
