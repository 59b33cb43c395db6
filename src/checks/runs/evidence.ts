import { refusalsIn } from "../../analysis/refusals.js";
import type { Trail } from "../../explore/observed/trail.js";
import { columnsChanged, historyOf } from "../../explore/observed/writes.js";
import { groupBy, unique } from "../../model/collections.js";
import { type Design, named, type Resource, type Unread } from "../../model/design.js";
import type { Confidence } from "../../model/source.js";
import { allSteps, resourceOf, type Step } from "../../model/steps.js";
import type { UnreadGuard } from "../../model/unread-parts.js";
import { sameName } from "../../sql/walk.js";
import { printStepLine } from "../../write/steps.js";

export function resourceReadings({ confidence, span, name, in: place }: Resource): string[] {
  return confidence === "suspected" ? [`line ${span.line} read as: ${name} is kept in ${place}`] : [];
}

/** The constraints and triggers that were not read, and that one of the run's writes would have met. */
function unreadGuardsIn({ unread }: Design, trail: Trail): Unread[] {
  const isTested = ({ table, words }: UnreadGuard): boolean =>
    historyOf(trail).writes.some(
      (write) =>
        sameName(write.subject, table) &&
        (!words ||
          (write.after &&
            (!write.before || columnsChanged(write).some((column) => words.some((word) => sameName(word, column)))))),
    );
  return unread.filter(({ guard }) => guard && isTested(guard));
}

/** What a run rests on that the design does not state exactly. */
export function evidenceOfRun(
  design: Design,
  trail: Trail,
  guesses: readonly string[] = [],
): { confidence: Confidence; readings: string[]; linesRead: string[] } {
  const { events } = historyOf(trail);
  const operations = unique(events.flatMap(({ by }) => by?.program.operation ?? []));
  const taken = new Set(events.map(({ step }) => step));
  const steps = operations.flatMap((operation) =>
    allSteps(operation.steps).filter(
      (step) => operation.confidence === "suspected" && (taken.has(step) || step.kind === "begin"),
    ),
  );
  const byLine = groupBy(steps, ({ span }) => span.line);
  const unread = operations.flatMap((operation) => allSteps(operation.steps)).filter(({ kind }) => kind === "unread");
  const resources = unique(
    [...taken].flatMap((step) => named(design.resources, (step && resourceOf(step)) ?? "") ?? []),
  );
  // A guessed step that stands for no words is one answer to what the text leaves open.
  const shown = (step: Step): string =>
    printStepLine(step, design.database) + (step.prose === undefined ? " (supposed)" : "");
  const stepLines = [...byLine].map(([line, read]) => `line ${line} read as: ${read.map(shown).join("; ")}`);
  const resourceLines = resources.flatMap(resourceReadings);
  const readings = [
    ...stepLines,
    ...[...unread, ...unreadGuardsIn(design, trail)].map(
      ({ span }) => `line ${span.line} was not read, and may prevent this`,
    ),
    ...refusalsIn(design)
      .filter(({ step }) => step && taken.has(step) && !design.databaseAssumed)
      .map(({ span }) => `line ${span.line} was run as it is meant, though the database refuses it`),
    ...resourceLines,
    ...guesses,
  ];
  return {
    confidence: readings.length > 0 ? "suspected" : "confirmed",
    readings: unique(readings),
    linesRead: [...stepLines, ...resourceLines],
  };
}
