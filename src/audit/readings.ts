import type { Inquiry } from "../analysis/flaw.js";
import type { Design, Operation } from "../model/design.js";
import { allSteps } from "../model/steps.js";
import { printSteps } from "../write/steps.js";

function askAboutReading(operation: Operation, { database }: Design): Inquiry {
  return {
    key: ["reading", operation.name],
    text: `${operation.name} was read from prose. Is the reading right?`,
    span: operation.span,
    reading: printSteps(operation.steps, database).trimEnd(),
    options: [
      {
        key: "A",
        label: "Yes: write it down as exact steps",
        tradeOff: "Its findings become confirmed.",
        edit: { operations: [{ ...operation, confidence: "confirmed" }] },
      },
      { key: "B", label: "No: I will write the steps myself", tradeOff: "Until then its findings stay suspected." },
    ],
    recommended: "A",
  };
}

/** One question for each operation that was read, whole, from a loose notation. */
export function readingQuestions(design: Design): Inquiry[] {
  return design.operations
    .filter(({ confidence, steps }) => confidence === "suspected" && allSteps(steps).every((s) => s.kind !== "unread"))
    .map((operation) => askAboutReading(operation, design));
}
