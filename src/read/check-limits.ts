import { groupBy } from "../model/collections.js";
import type { Span } from "../model/source.js";
import { allSteps } from "../model/steps.js";
import type { Draft, LifecycleDraft } from "./draft.js";
import { LIMITS, weightOf } from "./limits.js";
import { limitError } from "./problems.js";
import type { Source } from "./source.js";

/** The data of an image that is embedded in a document. */
export const EMBEDDED_DATA = /(?<=;base64,)[\w+/=]+/g;

/** Refuses, before it is parsed, a text that would take too long. */
export function checkLength(source: Source): Source {
  const { text } = source;
  if (text.length > LIMITS.characters / 3 && weightOf(text.replace(EMBEDDED_DATA, "")) > LIMITS.characters) {
    throw limitError(
      source.spanAt(0, 0),
      LIMITS.characters,
      "characters, or a third as many words and symbols, in the file",
    );
  }
  return source;
}

function atMost(limit: number, what: string, items: readonly { readonly span: Span }[]): void {
  const first = items[limit];
  if (first) throw limitError(first.span, limit, what);
}

function checkTransitions(lifecycles: readonly LifecycleDraft[]): void {
  let count = 0;
  for (const { span, states = [], transitions, forbidden = [] } of lifecycles) {
    const names = new Set([...states.map(({ name }) => name), ...transitions.flatMap(({ from, to }) => [from, to])]);
    for (const { fromAny } of [...transitions, ...forbidden]) count += fromAny ? names.size : 1;
    if (count > LIMITS.transitions)
      throw limitError(span, LIMITS.transitions, "transitions, counting all that `any` stands for");
  }
}

/** Refuses, before they are merged, drafts that hold too much. */
export function checkCounts(drafts: readonly Draft[]): void {
  const entities = drafts.flatMap((draft) => draft.entities ?? []);
  const amendments = drafts.flatMap((draft) => draft.amendments ?? []);
  const lifecycles = drafts.flatMap((draft) => draft.lifecycles ?? []);
  const operations = drafts.flatMap((draft) => draft.operations ?? []);
  const steps = operations.map((operation) => allSteps(operation.steps ?? []));
  atMost(LIMITS.entities, "entities", entities);
  for (const { columns = [] } of entities) atMost(LIMITS.columns, "columns in one table", columns);
  for (const parts of groupBy([...entities, ...amendments], ({ name }) => name).values()) {
    atMost(LIMITS.columns, "changes to one table", parts);
  }
  atMost(LIMITS.lifecycles, "lifecycles", lifecycles);
  checkTransitions(lifecycles);
  atMost(LIMITS.operations, "operations", operations);
  for (const own of steps) atMost(LIMITS.stepsInOperation, "steps in one operation", own);
  atMost(LIMITS.steps, "steps", steps.flat());
}
