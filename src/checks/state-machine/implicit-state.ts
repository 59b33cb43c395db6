import { closest, distance } from "fastest-levenshtein";
import { groupBy } from "../../model/collections.js";
import { type Design, named } from "../../model/design.js";
import type { Entity, Lifecycle } from "../../model/entity.js";
import type { Span } from "../../model/source.js";
import { spellingKey } from "../../read/names.js";
import { evidenceOf } from "../statements.js";
import type { Flaw, Rule } from "../types.js";
import { listed } from "../wording.js";
import { type StateUse, stateUsesOf, textsOf } from "./uses.js";

/** A field that holds a state, with the closed lists that the design gives for it. */
export interface StateField {
  readonly entity: Entity;
  readonly field: string;
  readonly lifecycle?: Lifecycle;
  readonly declared?: readonly string[];
  /** By the column's enum or CHECK. */
  readonly allowed?: readonly string[];
}

interface Mention {
  readonly state: string;
  readonly span: Span;
  readonly by: string;
  readonly use?: StateUse;
}

const STATE_COLUMN = /(^|_)(status|state|phase|stage)$/i;

/** The fields with a lifecycle, and the status columns that only have an enum or CHECK. */
export function stateFieldsOf(entity: Entity): StateField[] {
  const withLifecycle = entity.lifecycles.map((lifecycle) => ({
    entity,
    field: lifecycle.field,
    lifecycle,
    declared: lifecycle.listed
      ? lifecycle.states.filter(({ implicit }) => !implicit).map(({ name }) => name)
      : undefined,
    allowed: named(entity.columns, lifecycle.field)?.allowed,
  }));
  const bare = entity.columns
    .filter(({ name, allowed }) => allowed && STATE_COLUMN.test(name))
    .filter(({ name }) => !entity.lifecycles.some(({ field }) => field === name));
  return [...withLifecycle, ...bare.map(({ name, allowed }) => ({ entity, field: name, allowed }))];
}

/** The listed state that a name is probably a slip for. */
export function nearestState(state: string, known: readonly string[]): string | undefined {
  const nearest = known.length > 0 ? closest(state, known) : undefined;
  const limit = state.length > 6 ? 2 : 1;
  return nearest !== undefined && state.length > 3 && distance(state, nearest) <= limit ? nearest : undefined;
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
    rule: "implicit-state",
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
    rule: "implicit-state",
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
  check: ({ design }) =>
    design.entities
      .flatMap(stateFieldsOf)
      .flatMap((subject) => [...flawsOf(design, subject), ...undrawnFlaws(subject)]),
};
