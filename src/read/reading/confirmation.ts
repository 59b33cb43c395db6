/** What the author has confirmed of a reading, and how the rest is put to them. */
import type { Design } from "../../model/design.js";
import type { Citation, Translation } from "../../model/reading.js";
import type { Span } from "../../model/source.js";
import { child, plainOf, textOf } from "../yaml/node.js";
import { BLANK, digest, linesIn, printsOf } from "./drift.js";
import type { OpenReading } from "./open.js";
import type { FollowedPart } from "./pins.js";
import { reliedOn } from "./reliance.js";

const COMMENT = /[ \t]*--[ \t]*(?:\S+\.\w+[:# ] ?)?L?\d.*/g;
const LINES_KEY = /^\s*lines:.*|\blines: (?:\[[^\]]*\]|[^,}]*), |, lines: (?:\[[^\]]*\]|[^,}]*)/;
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

/** A part as it is written, with each line that it cites quoted above the first step that comes from there or later. */
function besideItsText(part: FollowedPart, { source, documents }: OpenReading): string[] {
  const quotes = documents.flatMap(({ file, text }) =>
    linesIn(text).flatMap((words, index) => {
      const line = index + 1;
      const isCited = part.citations.some((each) => each.file === file && each.first <= line && line <= each.last);
      const place = file === documents[0]?.file ? line : `${file}:${line}`;
      return isCited && words.trim() ? { file, line, text: `${place} | ${words.trim()}` } : [];
    }),
  );
  const takeUpTo = ({ file, last }: Citation): string[] =>
    quotes
      .splice(0, quotes.findLastIndex((quote) => quote.file === file && quote.line <= last) + 1)
      .map(({ text }) => text);
  const hasMarks = part.citations.some(({ isMark }) => isMark);
  const lead = hasMarks ? [] : quotes.splice(0).map(({ text }) => text);
  const margin = part.span.start - source.lineRange(part.span.line).start;
  const written = linesIn(" ".repeat(margin) + source.text.slice(part.span.start, part.span.end));
  const body = written.flatMap((text, index) => {
    const marks = part.citations.filter(
      ({ isMark, numbers }) => isMark && source.spanAt(numbers.start, numbers.end).line === part.span.line + index,
    );
    const bare = text.slice(margin).replace(COMMENT, "").replace(LINES_KEY, "");
    return [...marks.flatMap(takeUpTo), ...(bare.trim() ? [`    ${bare}`] : [])];
  });
  return [...lead, ...body, ...quotes.map(({ text }) => text)];
}

export interface Standing {
  readonly unconfirmed: readonly Translation[];
  /** The confirmed parts, less the operations that rely on an unconfirmed one. */
  readonly firm: readonly FollowedPart[];
}

export function standingOf(reading: OpenReading, design: Design, cite: (span: Span) => Span): Standing {
  const claims = reading.parts.filter(isClaim);
  const confirmed = confirmedIds(reading);
  const isOpen = ({ id }: FollowedPart): boolean => !confirmed.has(id);
  const groups = claims.filter(({ section }) => section === "operations").map((each) => reliedOn(each, claims, design));
  const rest = claims.filter((part) => isOpen(part) && !groups.some((group) => group.includes(part)));
  const unconfirmed = [...groups, rest].flatMap((group): Translation[] => {
    const [lead] = group;
    if (!lead || !group.some(isOpen)) return [];
    const shown = group.filter((part) => part === lead || isOpen(part));
    return [
      {
        operation: group === rest ? undefined : lead.name,
        span: cite({ ...lead.span, end: lead.span.start }),
        parts: group.map(({ id }) => id),
        text: shown.map((part) => besideItsText(part, reading).join("\n")).join("\n\n"),
      },
    ];
  });
  const waiting = groups.filter((group) => group.some(isOpen)).map(([operation]) => operation);
  return { unconfirmed, firm: claims.filter((part) => !isOpen(part) && !waiting.includes(part)) };
}
