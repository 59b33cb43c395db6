import { DATABASE_QUESTION, type Note } from "../../model/design.js";
import type { Entity } from "../../model/entity.js";
import { idOf } from "../../model/ids.js";
import type { Dialect } from "../../model/sql.js";
import type { Finished } from "../../sql/schema/index.js";
import { failuresAs, withDdlInOrder } from "../ddl.js";
import type { Draft, Settings } from "../draft.js";
import { withAllowedValues } from "./allowed-values.js";
import { mergeNamed, mergeOperations, titleKey } from "./declarations.js";
import { mergeEntities } from "./entities.js";
import { withLifecycles } from "./lifecycles.js";
import { byPrecedence, collect, overlay } from "./ranked.js";

type Joined =
  | "rank"
  | "script"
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

function answeredDatabase(drafts: readonly Draft[]): Dialect | undefined {
  const answer = drafts
    .flatMap(({ answers = [] }) => answers)
    .findLast(({ question }) => question === idOf(DATABASE_QUESTION.key));
  return Object.entries(DATABASE_QUESTION.options).find(([key]) => key === answer?.key.toUpperCase())?.[1];
}

export function merge(given: readonly Draft[]): Merged {
  const stated = byPrecedence(collect(given, (draft) => draft.settings && [draft.settings]));
  const settings = overlay<Settings>({}, ...stated.map(({ fact }) => fact), { database: answeredDatabase(given) });
  const drafts = withDdlInOrder(given, settings.database ?? "postgres");
  const all = <T>(pick: (draft: Draft) => readonly T[] | undefined): T[] => drafts.flatMap((each) => pick(each) ?? []);
  const warnings = all((draft) => draft.warnings);
  const warn = (warning: Note): void => void warnings.push(warning);
  const unread = all((draft) => draft.unread);
  const remark = (applied: Omit<Finished, "entity">): void => {
    warnings.push(...applied.warnings);
    unread.push(...(failuresAs("exact", applied.failures, "schema").unread ?? []));
  };
  const tables = withAllowedValues(
    mergeEntities(drafts, warn, remark),
    all((draft) => draft.enums),
  );
  return {
    settings,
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
    unread,
    views: all((draft) => draft.views),
    refused: all((draft) => draft.refused),
  };
}
