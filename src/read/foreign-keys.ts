import type { Design } from "../model/design.js";
import { ENGINES, engineOf } from "../model/engines/index.js";
import type { Draft } from "./draft.js";

const ASK = "Does every connection run PRAGMA foreign_keys = ON?";

/** SQLite keeps its foreign keys only for a connection that asks it to. A design that does not say leaves that open. */
export function whetherKeysAreOn(design: Design): Draft | undefined {
  const [first] = design.entities
    .filter((entity) => ENGINES[engineOf(design, entity)].foreignKeys === "when turned on")
    .flatMap(({ references }) => references.filter(({ enforced, columns }) => enforced && columns.length > 0));
  if (!first || design.foreignKeys !== undefined) return undefined;
  const silence = {
    name: "foreign_keys_on",
    span: first.span,
    ask: `${ASK} Without it SQLite keeps no foreign key, and nothing cascades.`,
    ifYes: "Every connection runs PRAGMA foreign_keys = ON as it opens.",
    ifNo: "Foreign keys stay off, as SQLite starts.",
    yes: [{ rank: "declared", settings: { foreignKeys: true } }],
    no: [{ rank: "declared", settings: { foreignKeys: false } }],
    entry: { ask: ASK, yes: { schema: "PRAGMA foreign_keys = ON;" }, no: { schema: "PRAGMA foreign_keys = OFF;" } },
  } as const;
  return { rank: "loose", unstated: [silence] };
}
