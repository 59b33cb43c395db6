/** Makes one design for each set of answers to what the drafts leave open. */
import { remembered } from "../model/collections.js";
import type { Design, Note, Operation } from "../model/design.js";
import { InputError } from "../model/source.js";
import { type Answers, answersOf, silencesIn, stepsSupposing } from "../model/unstated.js";
import type { Draft, Part, UnstatedDraft } from "./draft.js";
import { mergeNamed, titleKey } from "./merge/declarations.js";
import { collect } from "./merge/ranked.js";

type Build = (drafts: readonly Draft[]) => Design;

function withOperations(draft: Draft, change: (operation: Part<Operation>) => Part<Operation>): Draft {
  return draft.operations?.length ? { ...draft, operations: draft.operations.map(change) } : draft;
}

function allAt(silences: readonly UnstatedDraft[], answer: boolean): Answers {
  return new Map(silences.map(({ name }) => [name, answer]));
}

/** Those under `answers`, which is where an answer goes when its silence is not written in the design format. */
function storedAnswers(drafts: readonly Draft[], silences: readonly UnstatedDraft[]): Answers {
  const names = silences.map(({ name }) => name);
  const stored = drafts.flatMap(({ answers = [] }) => answers);
  return new Map([
    ...allAt(
      silences.filter(({ isShelved }) => isShelved),
      true,
    ),
    ...stored.flatMap(({ question, key }) => [...answersOf(silencesIn(question, names), key)]),
  ]);
}

/** Steps in a `yes` or `no` part take the place of the operation's own. */
function draftsSupposing(drafts: readonly Draft[], silences: readonly UnstatedDraft[], answers: Answers): Draft[] {
  const parts = silences.flatMap(({ name, yes = [], no = [] }) => (answers.get(name) ? yes : no));
  const replaced = new Set(
    parts.flatMap(({ operations = [] }) => operations).flatMap(({ name, steps }) => (steps ? titleKey(name) : [])),
  );
  const own = drafts.map((draft) =>
    withOperations(draft, (each) => (replaced.has(titleKey(each.name)) ? { ...each, steps: undefined } : each)),
  );
  return [...own, ...parts].map((draft) =>
    withOperations(draft, (operation) => {
      const steps = operation.steps && stepsSupposing(operation.steps, answers);
      return steps === operation.steps ? operation : { ...operation, steps, conditional: operation.steps };
    }),
  );
}

function idleSilences(drafts: readonly Draft[], silences: readonly UnstatedDraft[]): Note[] {
  const all = [...drafts, ...silences.flatMap(({ yes = [], no = [] }) => [...yes, ...no])];
  const blocks = all.flatMap(({ operations = [] }) => operations).map(({ steps = [] }) => steps);
  const isTested = (name: string): boolean =>
    blocks.some((steps) => stepsSupposing(steps, new Map([[name, true]])) !== steps);
  return silences
    .filter(({ name, yes, no }) => !yes?.length && !no?.length && !isTested(name))
    .map(({ name, span }) => ({
      span,
      text: `Nothing hangs on \`${name}\`. Put steps under \`if ${name}:\`, or give it a \`yes\` or \`no\` part.`,
    }));
}

/** A mistake that shows only under some answers says which. */
function underAnswers(error: unknown, answers: Answers): unknown {
  const denied = [...answers].flatMap(([name, answer]) => (answer ? [] : `\`${name}\``));
  if (!(error instanceof InputError) || denied.length === 0) return error;
  const note = `, with ${denied.join(" and ")} at no`;
  return new InputError(error.problems.map((each) => ({ ...each, message: each.message.replace(/\.?$/, note) })));
}

/** The design with every silence at yes, and the way to the others. Throws an InputError for a mistake in any. */
export function withUnstated(drafts: readonly Draft[], build: Build): Design {
  const all = mergeNamed(
    collect(drafts, (draft) => draft.unstated),
    titleKey,
  );
  if (all.length === 0) return build(drafts);
  const stored = storedAnswers(drafts, all);
  const open = all.filter(({ name }) => !stored.has(name));
  const built = new Map<string, Design>();
  const supposing = (given: Answers): Design => {
    const answers = new Map([...allAt(all, true), ...stored, ...given]);
    try {
      return remembered(built, [...answers.values()].join(), () => build(draftsSupposing(drafts, all, answers)));
    } catch (error) {
      throw underAnswers(error, given);
    }
  };
  const bare = (): Design => {
    const hangs = ({ steps }: Part<Operation>): boolean =>
      !!steps && stepsSupposing(steps, allAt(open, true)) !== steps;
    const emptied = drafts.map((draft) =>
      withOperations(draft, (each) => (hangs(each) ? { ...each, steps: [] } : each)),
    );
    const answered = all.filter(({ name }) => stored.has(name));
    return build(draftsSupposing(emptied, answered, stored).map((draft) => ({ ...draft, scenarios: [] })));
  };
  const design = supposing(new Map());
  const others = [...open.map((silence) => [silence]), open].map((denied) => supposing(allAt(denied, false)));
  // What seems unused under one answer may be used under another.
  const warnings = design.warnings.filter(({ text }) =>
    others.every((other) => other.warnings.some((each) => each.text === text)),
  );
  const silences = open.map(({ yes: _, no: __, isShelved: ___, ...silence }) => silence);
  return {
    ...design,
    warnings: [...warnings, ...idleSilences(drafts, all)],
    ...(open.length > 0 && { unstated: { silences, supposing, bare } }),
  };
}
