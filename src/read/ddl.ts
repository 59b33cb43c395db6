import type { Unread } from "../model/design.js";
import type { Dialect } from "../model/sql.js";
import {
  applyScripts,
  type Ddl,
  parseScript,
  type SchemaFailure,
  type Script,
  type SpanAt,
} from "../sql/schema/index.js";
import type { Draft, Rank } from "./draft.js";

/** In the format itself a mistake is an error. Anywhere else it costs only its own text, as unsimulated SQL does. */
export function failuresAs(
  rank: Rank,
  failures: readonly SchemaFailure[],
  about: Unread["about"],
): Pick<Draft, "problems" | "unread"> {
  const isError = ({ kind }: SchemaFailure): boolean => rank === "declared" && kind === "syntax";
  const exact = rank === "declared" && about === "operation" && { isExact: true };
  return {
    problems: failures.filter(isError).map(({ span, message, mend }) => ({ span, message, mend })),
    unread: failures
      .filter((each) => !isError(each))
      .map(({ span, message, guard }) => ({ span, reason: message, about, ...(guard && { guard }), ...exact })),
  };
}

function factsOf({ outside, failures, ...ddl }: Ddl, rank: Rank): Omit<Draft, "rank"> {
  const amendments = outside.map(({ added: { name, span, columns }, apply }) => ({ name, span, columns, apply }));
  return { ...ddl, amendments, ...failuresAs(rank, failures, "schema") };
}

/** What texts of DDL say, applied in their order. Their dialect sets the database. */
export function scriptDrafts(scripts: readonly Script[], rank: Rank = "exact", stated?: Dialect): Draft[] {
  const dialect = stated ?? scripts.find((script) => script.dialect)?.dialect ?? "postgres";
  return applyScripts(scripts, dialect).map((ddl, at) => {
    const script = scripts[at];
    return {
      rank,
      script,
      settings: { database: stated ?? script?.dialect, foreignKeys: script?.foreignKeys },
      ...factsOf(ddl, rank),
    };
  });
}

export function ddlDraft(text: string, spanAt: SpanAt, rank: Rank = "exact", stated?: Dialect): Draft {
  return scriptDrafts([parseScript(text, spanAt)], rank, stated)[0] as Draft;
}

/** All the DDL of a design is one history, whatever files and blocks it stands in. */
export function withDdlInOrder(drafts: readonly Draft[], dialect: Dialect): Draft[] {
  const scripts = drafts.flatMap(({ script }) => script ?? []);
  const applied = new Map(applyScripts(scripts, dialect).map((ddl, at) => [scripts[at], ddl]));
  return drafts.map((draft) => {
    const ddl = applied.get(draft.script);
    return ddl ? { ...draft, ...factsOf(ddl, draft.rank) } : draft;
  });
}
