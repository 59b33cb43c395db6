import { isOrdering } from "../../analysis/dataflow/comparisons.js";
import { columnSlot, resourceSlot } from "../../analysis/dataflow/slots.js";
import { isConstant, valuesOf } from "../../analysis/dataflow/terms.js";
import { soundsLikeStock } from "../../analysis/roles/names.js";
import { isMirrorColumn } from "../../analysis/state/declared-mirrors.js";
import type { AnalysedDesign } from "../../explore/observed/setup.js";
import { columnsChanged, historyOf, type Write } from "../../explore/observed/writes.js";
import { advice, placeOf } from "../../fixes/advice/outline.js";
import { forGuard } from "../../fixes/advice/races.js";
import { rowLock } from "../../fixes/locking/row-lock.js";
import { atomicStep } from "../../fixes/races/atomic-step.js";
import { guardedUpdate } from "../../fixes/races/guarded-update.js";
import { nonNegativeGuard } from "../../fixes/races/non-negative-guard.js";
import type { Guide, Rule } from "../rule.js";
import { placeText } from "../runs/phrases.js";
import { placeSite } from "../runs/stale-reads.js";
import { valueText } from "../runs/value-text.js";
import { watchWrite } from "../runs/watched-values.js";

const guide: Guide = {
  level: "high, suspected",
  what: "A balance or a stock is decreased with no guard or CHECK, and a value below zero is committed.",
  why: "Something is handed out that does not exist.",
  mend: "Guard the update, or add a CHECK.",
  example: `
 entities:
   parts:
     fields: {id: int primary key, stock: int not null}
 operations:
   POST /parts/:id/use: |
-    UPDATE parts SET stock = stock - 1 WHERE id = :id
+    UPDATE parts SET stock = stock - 1 WHERE id = :id AND stock > 0
     require rows = 1`,
};

/** A comparison with zero alone does not cover an amount that may be larger than one. */
function isGuarded(lab: AnalysedDesign, { by, subject, kind }: Write, column: string, before: number): boolean {
  const slot = kind === "row" ? columnSlot(subject, column) : resourceSlot(subject);
  const tests = lab.usage
    .testsOf(slot)
    .filter(({ operation }) => operation === undefined || operation === by.program.operation);
  return tests.some(
    ({ right }) => before <= 0 || !isConstant(right) || valuesOf(right).some((value) => Number(value) < 0),
  );
}

/** Why the value is taken never to go below zero: nothing for a declaration, and undefined where it may. */
function guessesAbout(lab: AnalysedDesign, write: Write, column: string): string[] | undefined {
  const slot = write.kind === "row" ? columnSlot(write.subject, column) : resourceSlot(write.subject);
  const place = placeText(write, column);
  const isNonNegative = lab.roles.has(slot, "non-negative");
  if (lab.roles.declared(slot)?.some((role) => role === "non-negative" || role === "data"))
    return isNonNegative ? [] : undefined;
  if (
    soundsLikeStock(write.kind === "row" ? column : write.subject) &&
    !isGuarded(lab, write, column, Number(write.before?.[column] ?? 0))
  )
    return [`${place} read, by its name, as something that cannot go below zero`];
  const isChecked = lab.usage
    .testsOf(slot)
    .some((test) => test.operation === write.by.program.operation && isOrdering(test));
  return isNonNegative && isChecked
    ? [`${place} read, by its guard, as something that cannot go below zero`]
    : undefined;
}

export const negativeQuantity: Rule = {
  id: "negative-quantity",
  check: "concurrency",
  guide,
  fixes: [
    nonNegativeGuard,
    guardedUpdate,
    atomicStep,
    rowLock,
    advice(forGuard((flaw) => `${placeOf(flaw)} holds at least as much as is taken`)),
  ],
  diagnose(anomaly, { design }) {
    if (anomaly.kind !== "solo") return undefined;
    const { lab } = anomaly.trial;
    const { writes } = historyOf(anomaly.trail);
    for (const write of writes.filter(({ by, after }) => by === anomaly.attempt && after)) {
      const { kind, subject, step } = write;
      const column = columnsChanged(write).find((name) => {
        const [before, last] = [
          Number(write.before?.[name] ?? 0),
          writes.findLast((other) => other.id === write.id && other.subject === subject)?.after?.[name],
        ];
        const isDecrease = (kind === "entry" || write.before) && before >= 0 && typeof last === "number" && last < 0;
        return isDecrease && !isMirrorColumn(design, subject, name) && guessesAbout(lab, write, name);
      });
      if (column === undefined) continue;
      const { operation } = write.by.program;
      const place = placeText(write, column);
      const guesses = guessesAbout(lab, write, column) ?? [];
      return {
        operation,
        detail: [place],
        severity: "high",
        isEvident: guesses.length === 0,
        harmed: { kind, subject, column },
        guesses,
        watched: [watchWrite(design, write, column, "below zero")],
        message: `Nothing stops it from taking more than there is: ${place} goes from ${valueText(write.before?.[column] ?? 0)} to ${valueText(writes.findLast((other) => other.id === write.id && other.subject === subject)?.after?.[column])}.`,
        test: `Ask for more than ${place} holds, and assert that the request is turned away.`,
        site: { ...placeSite(lab, write, column), operation, step },
        question:
          guesses.length === 0
            ? undefined
            : {
                key: ["below-zero", place],
                text: `May ${place} go below zero?`,
                why: "As written, a request can take more than there is.",
                span: step.span,
                options: [
                  { key: "A", label: "No: a request for too much is turned away" },
                  { key: "B", label: "Yes: an overdraft or a back order is allowed", dismisses: true },
                ],
                recommended: "A",
              },
      };
    }
    return undefined;
  },
};
