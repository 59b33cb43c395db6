/** What a reading may not do, beyond the mistakes that any design can have. */
import type { Problem } from "../../model/source.js";
import { child, textOf } from "../yaml/node.js";
import { confirmedIds } from "./confirmation.js";
import { linesIn } from "./drift.js";
import type { OpenReading } from "./open.js";
import type { FollowedPart } from "./pins.js";
import { quotedLine, quoteOf } from "./quotes.js";

const MUST_CITE = ["operations", "invariants", "scenarios", "unstated"];

function faultOf({ section, node, citations }: FollowedPart, isConfirmed: boolean): [string, string] | undefined {
  if (section === "include") return ["a reading has no `include`", "List the files that it covers under `reads`."];
  if (section === "skipped" && !(citations.length > 0 && textOf(child(node, "why"))))
    return ["this entry does not say what is skipped, and why", "Write `{lines: 1-10, why: introduction}`."];
  if (isConfirmed) return undefined;
  if (section === "answers") return ["only the author answers questions", "Remove it, and use `logic-audit resolve`."];
  return section === "accepted" && citations.length === 0
    ? ["a reading accepts only a risk that the document waives", "Give the `lines` that do, or remove the entry."]
    : undefined;
}

function beyondTheEnd({ source, parts, documents }: OpenReading, end: "first" | "last"): Problem[] {
  const lengths = new Map(documents.map(({ file, text }) => [file, linesIn(text).length]));
  return parts
    .flatMap(({ citations }) => citations)
    .filter((citation) => citation[end] > (lengths.get(citation.file) ?? 0))
    .map(({ file, numbers, ...lines }) => ({
      span: source.spanAt(numbers.start, numbers.end),
      message: `there is no line ${lines[end]} in ${file}`,
      mend: `Cite the lines that this comes from. The last is ${lengths.get(file)}.`,
    }));
}

export function errorsIn(reading: OpenReading): Problem[] {
  const confirmed = confirmedIds(reading);
  const faults = reading.parts.flatMap((part) => {
    const [message, mend = ""] = faultOf(part, confirmed.has(part.id)) ?? [];
    return message ? { span: part.span, message, mend } : [];
  });
  return [...reading.problems, ...faults, ...beyondTheEnd(reading, "first")];
}

export function slipsIn(reading: OpenReading): Problem[] {
  const uncited = reading.parts
    .filter(({ section, citations }) => MUST_CITE.includes(section) && citations.length === 0)
    .map(({ span, name }) => ({ span, message: `\`${name}\` cites nothing`, mend: "Give it `lines`." }));
  const misquoted = reading.parts
    .filter((part) => quoteOf(part) !== undefined && !quotedLine(part, reading.documents))
    .map(({ span, name }) => ({
      span,
      message: `what \`${name}\` quotes under \`says\` is not in the lines that it cites`,
      mend: "Copy the document's words exactly. Where none promise this, write `implied: true` instead.",
    }));
  return [...uncited, ...misquoted, ...beyondTheEnd(reading, "last")].map((problem) =>
    reading.source.withExcerpt(problem),
  );
}
