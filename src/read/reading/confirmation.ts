/** What the author has confirmed of a reading, and how the rest is put to them. */
import type { Design } from "../../model/design.js";
import type { Citation, Translation } from "../../model/reading.js";
import type { Span } from "../../model/source.js";
import { child, plainOf, textOf } from "../yaml/node.js";
import { overlaps, type WrittenCitation } from "./citations.js";
import { BLANK, digest, linesIn, printsOf } from "./drift.js";
import type { OpenReading } from "./open.js";
import type { FollowedPart } from "./pins.js";
import { reliedOn } from "./reliance.js";

const COMMENT = /[ \t]*--[ \t]*(?:\S+\.\w+[:# ] ?)?L?\d.*/g;
const LINES_KEY = /^\s*lines:.*|\blines: (?:\[[^\]]*\]|[^,}]*), |, lines: (?:\[[^\]]*\]|[^,}]*)/;
const MARGIN = 4;
/** Parts that say nothing that a finding could rest on. */
const IDLE_SECTIONS = ["skipped", "title", "logic_audit", "$schema"];

function isClaim({ section, isStale }: FollowedPart): boolean {
  return !isStale && !IDLE_SECTIONS.includes(section);
}

/** The mark of each part: a hash of what it says and of the text that it cites, so that a change to either undoes it. */
export function marksOf({ parts, documents }: OpenReading): Map<string, string> {
  const prints = new Map(documents.map(({ file, text }) => [file, printsOf(text)]));
  const cited = ({ file, first, last }: Citation): string[] =>
    prints
      .get(file)
      ?.slice(first - 1, last)
      .filter((print) => print !== BLANK) ?? [];
  const said = (_: string, value: unknown): unknown => (typeof value === "string" ? value.replace(COMMENT, "") : value);
  const markOf = ({ id, node, citations }: FollowedPart): string =>
    digest(JSON.stringify([id, plainOf(node), citations.flatMap(cited)], said), 12);
  return new Map(parts.filter(isClaim).map((part) => [part.id, markOf(part)]));
}

export function confirmedIds(reading: OpenReading): Set<string> {
  const written = child(reading.root, "confirmed");
  const marks = written ? [...marksOf(reading)] : [];
  return new Set(marks.flatMap(([id, mark]) => (textOf(child(written, id)) === mark ? id : [])));
}

/** The lines that the parts cite, in the order of the documents. */
function quotesFor(parts: readonly FollowedPart[], { documents }: OpenReading): string[] {
  const citations = parts.flatMap((part) => part.citations);
  return documents.flatMap(({ file, text }) => {
    const quotes = linesIn(text).flatMap((words, index) => {
      const isCited = citations.some((each) => overlaps(each, { file, first: index + 1, last: index + 1 }));
      return isCited && words.trim() ? `${index + 1} | ${words.trim()}` : [];
    });
    return quotes.length > 0 && documents.length > 1 ? [`${file}:`, ...quotes] : quotes;
  });
}

/** A part as it is written, with the line that each step comes from in the margin. */
function writtenLinesOf({ span, citations }: FollowedPart, { source }: OpenReading): string[] {
  const margin = span.start - source.lineRange(span.line).start;
  return linesIn(" ".repeat(margin) + source.text.slice(span.start, span.end)).flatMap((text, index) => {
    const isHere = ({ isMark, numbers }: WrittenCitation): boolean =>
      isMark ? source.spanAt(numbers.start, numbers.end).line === span.line + index : index === 0;
    const { first } = citations.find(isHere) ?? {};
    const bare = text.slice(margin).replace(COMMENT, "").replace(LINES_KEY, "");
    return bare.trim() ? `${(first ? `L${first}` : "").padEnd(MARGIN)} ${bare}` : [];
  });
}

/** The lead part under its text, and then the others under theirs. */
function comparisonOf([lead, ...others]: readonly [FollowedPart, ...FollowedPart[]], reading: OpenReading): string {
  const own = quotesFor([lead], reading);
  const more = quotesFor(others, reading).filter((quote) => !own.includes(quote) || quote.endsWith(":"));
  const blocks = [
    own,
    writtenLinesOf(lead, reading),
    others.length > 0 ? ["Along with:", ...more] : [],
    others.flatMap((part) => writtenLinesOf(part, reading)),
  ];
  return blocks.flatMap((lines) => (lines.length > 0 ? lines.join("\n") : [])).join("\n\n");
}

export interface Confirmations {
  readonly unconfirmed: readonly Translation[];
  /** The confirmed parts, less the operations that rely on an unconfirmed one. */
  readonly firm: readonly FollowedPart[];
}

export function standingOf(reading: OpenReading, design: Design, cite: (span: Span) => Span): Confirmations {
  const claims = reading.parts.filter(isClaim);
  const confirmed = confirmedIds(reading);
  const isOpen = ({ id }: FollowedPart): boolean => !confirmed.has(id);
  const groups = claims.filter(({ section }) => section === "operations").map((each) => reliedOn(each, claims, design));
  const rest = claims.filter((part) => isOpen(part) && !groups.some((group) => group.includes(part)));
  const unconfirmed = [...groups, rest].flatMap((group): Translation[] => {
    const [lead] = group;
    if (!lead || !group.some(isOpen)) return [];
    return [
      {
        operation: group === rest ? undefined : lead.name,
        span: cite({ ...lead.span, end: lead.span.start }),
        parts: group.map(({ id }) => id),
        text: comparisonOf([lead, ...group.slice(1).filter(isOpen)], reading),
      },
    ];
  });
  const waiting = groups.filter((group) => group.some(isOpen)).map(([operation]) => operation);
  return { unconfirmed, firm: claims.filter((part) => !isOpen(part) && !waiting.includes(part)) };
}
