import { refusalsIn } from "../../analysis/refusals.js";
import { ownWords } from "../../fixes/dialect/own-words.js";
import type { Inquiry } from "../../fixes/flaw.js";
import { DATABASE_QUESTION, type Design } from "../../model/design.js";
import { ENGINES } from "../../model/engines/index.js";
import type { Guide, Rule } from "../rule.js";

const guide: Guide = {
  level: "high",
  what: "The named database rejects a statement or a definition, whatever the data.",
  why: "The request fails every time, or the constraint that the design counts on is never made.",
  mend: "Say it in the database's own way.",
  example: `
 database: postgres
 schema: CREATE TABLE jobs (id int PRIMARY KEY, worker int);
 operations:
   claim: |
-    UPDATE jobs SET worker = :worker WHERE worker IS NULL ORDER BY id LIMIT 1
+    UPDATE jobs SET worker = :worker
+      WHERE id = (SELECT id FROM jobs WHERE worker IS NULL
+        ORDER BY id LIMIT 1 FOR UPDATE)
     require rows = 1`,
};

/** The SQL of a reading is its reader's choice of words, so its dialect is no flaw of the design. */
function ownRefusalsIn(design: Design): ReturnType<typeof refusalsIn> {
  return refusalsIn(design).filter(({ operation }) => !operation?.isTranslated);
}

/** Where PostgreSQL is only assumed, what it would refuse is no finding yet. */
export function askForDatabase(design: Design): Inquiry[] {
  const [first] = design.databaseAssumed ? ownRefusalsIn(design) : [];
  if (!first) return [];
  const options = Object.entries(DATABASE_QUESTION.options).map(([key, dialect]) => ({
    key,
    label: ENGINES[dialect].title,
  }));
  const text = "Which database is this for?";
  const why = `PostgreSQL was assumed, and would refuse line ${first.span.line}: it ${first.reason}.`;
  return [{ key: DATABASE_QUESTION.key, text, why, span: first.span, options, recommended: "A" }];
}

export const refusedStatement: Rule = {
  id: "refused-statement",
  check: "data-integrity",
  guide,
  fixes: [ownWords],
  isCertain: true,
  find: ({ design }) =>
    (design.databaseAssumed ? [] : ownRefusalsIn(design)).map(
      ({ subject, cause, names, span, reason, engine, operation, step, table }) => ({
        subject,
        detail: [cause, ...names],
        span,
        severity: "high",
        confidence: "confirmed",
        message: `${ENGINES[engine].title} ${reason}, so ${operation ? `${subject} fails whenever it gets here` : `this statement about ${subject} fails`}.`,
        test: `Run ${operation ? "the statement" : "the schema"} once on a real server.`,
        site: { entity: table, operation, step },
      }),
    ),
};
