import type { Note } from "../../model/design.js";
import type { Entity } from "../../model/entity.js";
import type { Draft, Settings } from "../draft.js";
import { withAllowedValues } from "./allowed.js";
import { mergeNamed, mergeOperations, titleKey } from "./declarations.js";
import { mergeEntities } from "./entities.js";
import { withLifecycles } from "./lifecycles.js";
import { byPrecedence, collect, overlay } from "./ranked.js";

type Joined =
  | "rank"
  | "problems"
  | "span"
  | "includes"
  | "entities"
  | "amendments"
  | "enums"
  | "lifecycles"
  | "stateLists"
  | "unstated";

/** All the drafts as one, with one declaration of each name. What none of them says is still missing. */
export type Merged = Required<Omit<Draft, Joined>> & { readonly entities: readonly Entity[] };

export function merge(drafts: readonly Draft[]): Merged {
  const all = <T>(pick: (draft: Draft) => readonly T[] | undefined): T[] => drafts.flatMap((each) => pick(each) ?? []);
  const warnings = all((draft) => draft.warnings);
  const warn = (warning: Note): void => void warnings.push(warning);
  const settings = byPrecedence(collect(drafts, (draft) => draft.settings && [draft.settings]));
  const tables = withAllowedValues(
    mergeEntities(drafts, warn),
    all((draft) => draft.enums),
  );
  return {
    settings: overlay<Settings>({}, ...settings.map(({ fact }) => fact)),
    entities: withLifecycles(tables, drafts, warn),
    resources: mergeNamed(collect(drafts, (draft) => draft.resources)),
    queues: mergeNamed(collect(drafts, (draft) => draft.queues)),
    externals: mergeNamed(collect(drafts, (draft) => draft.externals)),
    operations: mergeOperations(
      collect(drafts, (draft) => draft.operations),
      warn,
    ),
    invariants: mergeNamed(
      collect(drafts, (draft) => draft.invariants),
      titleKey,
    ),
    scenarios: mergeNamed(
      collect(drafts, (draft) => draft.scenarios),
      titleKey,
    ),
    answers: [...new Map(all((draft) => draft.answers).map((answer) => [answer.question, answer])).values()],
    accepted: all((draft) => draft.accepted),
    assumptions: all((draft) => draft.assumptions),
    warnings,
    unread: all((draft) => draft.unread),
  };
}
