import type { Operation, RefusedText } from "../../model/design.js";
import type { Span } from "../../model/source.js";
import type { Dialect } from "../../model/sql.js";
import { allSteps, statementOf } from "../../model/steps.js";
import { foreignIdiom } from "../../sql/idioms.js";
import { printStatement } from "../../sql/print.js";

/** The statements that are written as only the other database takes them. */
export function foreignSpellings(
  operations: readonly Operation[],
  database: Dialect,
  textAt: (span: Span) => string,
): RefusedText[] {
  return operations.flatMap(({ name: subject, steps }) =>
    allSteps(steps).flatMap((step) => {
      const statement = step.prose === undefined ? statementOf(step) : undefined;
      const idiom = statement && foreignIdiom(textAt(step.span), database);
      if (!statement || !idiom) return [];
      return [
        {
          span: step.span,
          subject,
          cause: "spelling",
          reason: `has no ${idiom}`,
          instead: printStatement(statement, database),
        },
      ];
    }),
  );
}
