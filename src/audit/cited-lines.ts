/** The lines of a document that take part in a flaw, in the document's own words. */
import type { Violation } from "../checks/rule.js";
import type { Involved } from "../fixes/flaw.js";
import { uniqueBy } from "../model/collections.js";
import type { Reading } from "../model/reading.js";
import type { CitedLine } from "../model/report.js";

const MOST_LINES = 8;

/** The declarations that the flaw breaks, or that lack what would stop it. */
function declarationsOf({ rule, site }: Violation): Involved[] {
  const { entity, resource, key, reference, transition } = site;
  const roles = {
    "the key": key,
    "the reference": reference,
    "the transition": transition,
    "the table, with no key against it": rule.id === "duplicate-creation" ? entity : undefined,
    "where it is kept": resource,
  };
  return Object.entries(roles).flatMap(([role, declared]) => (declared ? { role, span: declared.span } : []));
}

/** In the document's order. A line that plays several parts is named by the most telling. */
export function linesCitedBy(flaw: Violation, reading: Reading): CitedLine[] {
  const promise = flaw.site.invariant ?? flaw.site.scenario;
  const steps = [...(flaw.involved ?? []), { role: "where it goes wrong", span: flaw.span }];
  const cited = (text: string, file: string, line: number): CitedLine => ({
    file,
    line,
    text,
    code: reading.lineAt({ file, line }),
  });
  const all = [
    ...[...steps, ...declarationsOf(flaw)].map(({ role, span }) => cited(role, span.file, span.line)),
    ...steps.flatMap(({ span }) =>
      reading.alsoCitedAt(span).map(({ file, first }) => cited(`the same step as line ${span.line}`, file, first)),
    ),
  ];
  const promised = promise && {
    file: promise.span.file,
    line: promise.span.line,
    text: promise.implied ? "what implies the rule" : "the promise",
    code: promise.says ?? reading.lineAt(promise.span),
  };
  return [...(promised ? [promised] : []), ...uniqueBy(all, ({ file, line }) => `${file}:${line}`)]
    .filter(({ code }) => code !== "")
    .slice(0, MOST_LINES)
    .sort((a, b) => a.file.localeCompare(b.file) || a.line - b.line);
}
