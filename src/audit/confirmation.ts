/** Nothing that rests on a model's reading fails a run until the author has confirmed that reading. */
import { type Design, isAtLeast } from "../model/design.js";
import { idOf } from "../model/ids.js";
import type { Translation } from "../model/reading.js";
import type { Finding, Question } from "../model/report.js";
import { flawId } from "./examine.js";
import { inspectStated } from "./implied-rules.js";
import type { Inspect, Inspection } from "./inspection.js";
import type { Stakes } from "./stakes.js";

/** What rests on nothing but the exact notations and the confirmed parts of the reading. */
export interface Footing {
  /** The audits whose gaps can fail a run. */
  readonly inspections: readonly Inspection[];
  /** The finding, as suspected where it needs a part that is not confirmed, and then as med unless its harm is plain. */
  weigh(finding: Finding): Finding;
}

/** Why a finding that rests on a translation cannot be called serious: documents leave out much that makes an outcome harmless. */
function doubtOf(id: string, versions: readonly Inspection[], { supposed }: Stakes): string | undefined {
  const silence = supposed.get(id);
  if (silence) return `it happens only if the answer to this is yes: ${silence.ask}`;
  const flaw = versions.flatMap(({ flaws }) => flaws).find((each) => flawId(each) === id);
  if (flaw && !flaw.isEvident) return "no run shows a stated rule broken, or a wrong payment or amount";
  // What is only at stake stands under a question already.
  return flaw?.presumes && versions[0]?.flaws.includes(flaw) ? `it holds only if ${flaw.presumes}` : undefined;
}

/** A finding does not rest on the unconfirmed parts exactly when it is also found without them. */
export function footingOf({ reading }: Design, stated: Inspection, stakes: Stakes, inspect: Inspect): Footing {
  const all = [stated, ...stakes.inspected];
  if (!reading || reading.unconfirmed.length + reading.stale.length === 0)
    return { inspections: all, weigh: (finding) => finding };
  const confirmed = reading.confirmedDesign();
  const firm = confirmed && inspectStated(confirmed, inspect).stated;
  const note = "it rests on a reading of the document that its author has not confirmed";
  return {
    inspections: firm ? [firm] : [],
    weigh(finding) {
      if (firm?.ids.has(finding.id)) return finding;
      const doubt = isAtLeast(finding.severity, "high") ? doubtOf(finding.id, all, stakes) : undefined;
      const readings = [...finding.readings, doubt ? `${note}, and is med until then, since ${doubt}` : note];
      return { ...finding, severity: doubt ? "med" : finding.severity, confidence: "suspected", readings };
    },
  };
}

export function askToConfirm(translation: Translation): Question {
  const { operation, span, parts, text } = translation;
  return {
    id: idOf(operation === undefined ? ["reading"] : ["reading", operation]),
    topic: "reading",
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
