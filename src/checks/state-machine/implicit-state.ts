import { nearestState, type StateField, stateFieldsOf } from "../../analysis/lifecycles/fields.js";
import { type StateUse, stateUsesOf, textsOf } from "../../analysis/lifecycles/uses.js";
import { evidenceOf } from "../../analysis/statements.js";
import { listed } from "../../analysis/wording.js";
import type { Flaw } from "../../fixes/flaw.js";
import { addState } from "../../fixes/lifecycles/add-state.js";
import { correctState } from "../../fixes/lifecycles/correct-state.js";
import { groupBy } from "../../model/collections.js";
import { type Design, named } from "../../model/design.js";
import type { Span } from "../../model/source.js";
import { spellingKey } from "../../read/names.js";
import type { Guide, Rule } from "../rule.js";

const guide: Guide = {
  level: "med",
  what: "A transition, a step or a second notation uses a state that the list, the enum or the CHECK lacks, or a sentence moves a row to a state that its lifecycle does not show.",
  why: "The database refuses the value, or code that was written from the list does not handle it.",
  mend: "Add the state to every list, or correct its spelling.",
  example: `
 entities:
   scans:
     lifecycle:
-      states: [queued, clean]
+      states: [queued, quarantined, clean]
       initial: queued
       terminal: [clean]
       transitions:
         - queued -> clean
         - queued -> quarantined
         - quarantined -> clean`,
};

interface Mention {
  readonly state: string;
  readonly span: Span;
  readonly by: string;
  readonly use?: StateUse;
}

function mentionsOf(design: Design, { entity, field, lifecycle }: StateField): Mention[] {
  const column = named(entity.columns, field);
  const inSteps = stateUsesOf(design, entity, field);
  return [
    ...(lifecycle?.transitions ?? []).flatMap(({ from, to, span }) =>
      [from, to].map((state) => ({ state, span, by: `The transition ${from} -> ${to} uses` })),
    ),
    ...inSteps.map((use) => ({ state: use.state, span: use.step.span, by: `${use.operation.name} ${use.kind}`, use })),
    ...(column ? textsOf(column.default).map((state) => ({ state, span: column.span, by: "The default is" })) : []),
    ...(lifecycle?.states ?? []).map(({ name, span }) => ({ state: name, span, by: "The design names" })),
  ];
}

function consequenceOf({ use }: Mention, isRefused: boolean): string {
  if (use?.kind === "tests") return "No row has that value, so the test means nothing.";
  return isRefused ? "The database will refuse it." : "Code written from the list will not handle it.";
}

function flawOf(subject: StateField, mention: Mention, isRefused: boolean): Flaw {
  const { entity, field, lifecycle } = subject;
  const { state, span, by, use } = mention;
  const known = (isRefused ? subject.allowed : subject.declared) ?? [];
  const list = isRefused ? `the values allowed in ${entity.name}.${field}` : `the states of ${entity.name}.${field}`;
  const meant = nearestState(state, known);
  return {
    subject: entity.name,
    detail: [field, state],
    span,
    severity: "med",
    ...evidenceOf(use ? [use] : []),
    ...(lifecycle?.confidence === "suspected" && {
      confidence: "suspected",
      readings: [`line ${lifecycle.span.line} read as the lifecycle of ${entity.name}.${field}`],
    }),
    message: `${by} ${state}, which is not among ${list} (${listed(known)}). ${meant ? `Is it a slip for ${meant}?` : consequenceOf(mention, isRefused)}`,
    test: `Assert that every ${field} that the code writes or tests is in the one list of states.`,
    site: { entity, lifecycle, column: field, state, operation: use?.operation, step: use?.step },
  };
}

function lacks(list: readonly string[] | undefined): (state: string) => boolean {
  const keys = new Set(list?.map(spellingKey));
  return (state) => keys.size > 0 && !keys.has(spellingKey(state));
}

function flawsOf(design: Design, subject: StateField): Flaw[] {
  if (!subject.declared && !subject.allowed) return [];
  const [isUnlisted, isRefused] = [lacks(subject.declared), lacks(subject.allowed)];
  const strays = mentionsOf(design, subject).filter(({ state }) => isUnlisted(state) || isRefused(state));
  return [...groupBy(strays, ({ state }) => spellingKey(state)).values()].map(([first]) =>
    flawOf(subject, first, isRefused(first.state)),
  );
}

function undrawnFlaws({ entity, field, lifecycle }: StateField): Flaw[] {
  return (lifecycle?.undrawn ?? []).map(({ name, span }) => ({
    subject: entity.name,
    detail: [field, name],
    span,
    severity: "med",
    confidence: "suspected",
    readings: [`line ${span.line}: ${name} read as a state of ${entity.name}.${field}`],
    message: `The text moves ${entity.name} to ${name}, which its lifecycle does not show. Code written from the lifecycle will not handle it, and nothing says how it ends.`,
    test: `Assert that every ${field} that the code writes or tests is in the one list of states.`,
    site: { entity, column: field, state: name },
  }));
}

export const implicitState: Rule = {
  id: "implicit-state",
  check: "state-machine",
  guide,
  fixes: [correctState, addState],
  find: ({ design }) =>
    design.entities
      .flatMap(stateFieldsOf)
      .flatMap((subject) => [...flawsOf(design, subject), ...undrawnFlaws(subject)]),
};
