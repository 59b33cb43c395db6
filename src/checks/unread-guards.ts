import type { Flaw } from "../fixes/flaw.js";
import type { Design } from "../model/design.js";
import type { UnreadGuard } from "../model/unread-parts.js";
import { sameName } from "../sql/walk.js";

/** The tables that a flaw of structure rests on, and the columns where it is about only some. */
function groundsOf({ entity, column, key, reference, relations = [], lifecycle, step }: Flaw["site"]): {
  tables: string[];
  columns: readonly string[];
} {
  // What a lifecycle says of itself is true whatever the database does.
  if (lifecycle && !step) return { tables: [], columns: [] };
  const references = [...(reference ? [reference] : []), ...relations.map((each) => each.reference)];
  const tables = [
    ...(entity ? [entity.name] : []),
    ...relations.map(({ child }) => child.name),
    ...references.map(({ parent }) => parent),
  ];
  return {
    tables,
    columns: [column ?? lifecycle?.field ?? [], key?.columns ?? [], ...references.map((each) => each.columns)].flat(),
  };
}

/** A flaw that a constraint or a trigger which was not read could prevent is only suspected. */
export function withUnreadGuards<F extends Flaw>(flaw: F, { unread }: Design): F {
  const { tables, columns } = groundsOf(flaw.site);
  const isAbout = ({ table, words }: UnreadGuard): boolean =>
    tables.some((each) => sameName(each, table)) &&
    (!words || columns.length === 0 || columns.some((column) => words.some((word) => sameName(word, column))));
  const readings = unread.flatMap(({ guard, span }) =>
    guard && isAbout(guard) ? `line ${span.line} was not read, and may prevent this` : [],
  );
  return readings.length > 0
    ? { ...flaw, confidence: "suspected", readings: [...new Set([...(flaw.readings ?? []), ...readings])] }
    : flaw;
}
