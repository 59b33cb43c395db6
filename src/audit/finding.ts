import type { Violation } from "../checks/rule.js";
import type { Design } from "../model/design.js";
import type { Finding, Fix } from "../model/report.js";
import { linesCitedBy } from "./cited-lines.js";
import { flawId } from "./examine.js";

export function findingOf(flaw: Violation, fixes: readonly Fix[], { reading }: Design): Finding {
  const { rule, severity, confidence, subject, span, message, test, readings = [], linesRead, story, race } = flaw;
  const place = { file: span.file, line: span.line };
  return {
    id: flawId(flaw),
    rule: rule.id,
    check: rule.check,
    severity,
    confidence,
    subject,
    ...place,
    message,
    ...story,
    readings,
    linesRead,
    ...(reading && { evidence: linesCitedBy(flaw, reading), roots: flaw.roots }),
    fixes,
    test,
    race,
  };
}
