import type { Operation } from "../../../model/design.js";
import type { Span } from "../../../model/source.js";
import { allSteps, statementOf } from "../../../model/steps.js";
import type { RefusedText } from "../../../model/unread-parts.js";
import { foreignIdiom } from "../../../sql/idioms.js";
import { printStatement } from "../../../sql/print/index.js";
import { engineOfStatement, type Stored } from "../../../sql/stores.js";

/** The statements that are written as only another database takes them. */
export function foreignSpellings(
  operations: readonly Operation[],
  design: Stored,
  textAt: (span: Span) => string,
): RefusedText[] {
  return operations.flatMap(({ name: subject, steps }) =>
    allSteps(steps).flatMap((step) => {
      const statement = step.prose === undefined ? statementOf(step) : undefined;
      if (!statement) return [];
      const database = engineOfStatement(design, statement);
      const idiom = foreignIdiom(textAt(step.span), database);
      if (!idiom) return [];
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
