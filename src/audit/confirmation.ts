/** Nothing that rests on a model's reading fails a run until the author has confirmed that reading. */
import type { Design } from "../model/design.js";
import { idOf } from "../model/ids.js";
import type { Translation } from "../model/reading.js";
import type { Finding, Question } from "../model/report.js";
import { inspectStated } from "./implied-invariants.js";
import type { Inspect, Inspection } from "./inspection.js";

/** What rests on nothing but the exact notations and the confirmed parts of the reading. */
export interface Footing {
  /** The audits whose gaps can fail a run. */
  readonly inspections: readonly Inspection[];
  /** The finding, as suspected where it needs a part that is not confirmed. */
  weigh(finding: Finding): Finding;
}

/** A finding does not rest on the unconfirmed parts exactly when it is also found without them. */
export function footingOf({ reading }: Design, all: readonly Inspection[], inspect: Inspect): Footing {
  if (!reading || reading.unconfirmed.length + reading.stale.length === 0)
    return { inspections: all, weigh: (finding) => finding };
  const confirmed = reading.confirmedDesign();
  const firm = confirmed && inspectStated(confirmed, inspect).stated;
  const note = "it rests on a reading of the document that its author has not confirmed";
  return {
    inspections: firm ? [firm] : [],
    weigh: (finding) =>
      firm?.ids.has(finding.id)
        ? finding
        : { ...finding, confidence: "suspected", readings: [...finding.readings, note] },
  };
}

export function askToConfirm(translation: Translation): Question {
  const { operation, span, parts, text } = translation;
  return {
    id: idOf(operation === undefined ? ["reading"] : ["reading", operation]),
    text: `Is this what the document says${operation === undefined ? "" : ` about ${operation}`}?`,
    file: span.file,
    line: span.line,
    reading: text,
    confirms: translation,
    options: [
      {
        key: "A",
        label: "Yes: I have compared them",
        tradeOff: "Findings on it can then fail a run.",
        confirms: parts,
      },
      {
        key: "B",
        label: "No, or not yet",
        tradeOff: "Correct the reading. Until then its findings stay suspected.",
        confirms: [],
      },
    ],
    recommended: "B",
  };
}
