import type { Violation } from "../checks/rule.js";
import type { Finding, Fix } from "../model/report.js";
import { flawId } from "./examine.js";

export function findingOf(flaw: Violation, fixes: readonly Fix[]): Finding {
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
    fixes,
    test,
    race,
  };
}
