import type { Unread } from "../model/design.js";
import type { Dialect } from "../model/sql.js";
import { type Ddl, type Failure, parseDdl, type SpanAt } from "../sql/ddl.js";
import type { Draft, Rank } from "./draft.js";

/** In the format itself a mistake is an error. Anywhere else it costs only its own text, as unsimulated SQL does. */
export function failuresAs(
  rank: Rank,
  failures: readonly Failure[],
  about: Unread["about"],
): Pick<Draft, "problems" | "unread"> {
  const isError = ({ kind }: Failure): boolean => rank === "declared" && kind === "syntax";
  const exact = rank === "declared" && about === "operation" && { isExact: true };
  return {
    problems: failures.filter(isError).map(({ span, message, mend }) => ({ span, message, mend })),
    unread: failures
      .filter((each) => !isError(each))
      .map(({ span, message, key }) => ({ span, reason: message, about, ...(key && { key }), ...exact })),
  };
}

/** What a text of DDL says. Its dialect sets the database. */
export function ddlDraft(text: string, spanAt: SpanAt, rank: Rank = "exact", stated?: Dialect): Draft {
  return draftOfDdl(parseDdl(text, spanAt, stated), rank);
}

export function draftOfDdl(ddl: Ddl, rank: Rank = "exact"): Draft {
  const { entities, amendments, enums, dialect, warnings, failures } = ddl;
  return {
    rank,
    settings: { database: dialect },
    entities,
    amendments: amendments.map(({ table, ...change }) => ({ name: table, ...change })),
    enums,
    warnings,
    ...failuresAs(rank, failures, "schema"),
  };
}
