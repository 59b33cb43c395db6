import { parser, Strikethrough } from "@lezer/markdown";
import { decodeString } from "micromark-util-decode-string";
import { plainSpacing } from "../normalise.js";
import type { Range } from "../source.js";
import type { Passage } from "./passage.js";

const inlineParser = parser.configure(Strikethrough);

/** What an embedded image becomes. Many a pattern, and the parser too, is quadratic in such a run. */
const LONG_BLANK = / {100,}/g;

const MARKUP = /[*_[<&\\~]|^[!?]{3}/g;
/** The parser's time grows with the square of this. Text that has more is no prose, and stays as it is. */
const MOST_MARKS = 1000;
/** Anything else in angle brackets is a placeholder, as in `/orders/<id>`. */
const HTML_TAG =
  /^<\/?(?:a|b|i|em|strong|code|span|sub|sup|kbd|p|div|details|summary|center|font|img|u|tt|mark|small)[\s/>]/i;
/** The kind of an admonition, and bold marks that Markdown does not pair, as in `**Note: **` or `**注意：**先`. */
const LEFT_OVER = /(`[^`]{1,400}`)|^(?:!!!|\?\?\?\+?) \w+|^\[!\w+\]|(?<=^|\s)\*\*(?=[^\s*])|(?<=[^\s*])\*\*/g;

/** A piece of markup, and the character that a reader sees in its place, if any. */
interface Markup extends Range {
  readonly shown?: string;
}

type Element = ReturnType<typeof inlineParser.parseInline>[number] & { readonly children: readonly Element[] };

function markupOf({ type, from: start, to: end, children }: Element, text: string): Markup[] {
  const written = text.slice(start, end);
  const inside = (elements: readonly Element[]): Markup[] => elements.flatMap((child) => markupOf(child, text));
  switch (inlineParser.nodeSet.types[type]?.name) {
    case "Strikethrough":
    case "EmphasisMark":
      return [{ start, end }];
    case "Escape":
      return [{ start, end: start + 1 }];
    case "Entity":
      return decodeString(written) === written ? [] : [{ start, end, shown: plainSpacing(decodeString(written)) }];
    case "HTMLTag":
      if (/^<br\b/i.test(written)) return [{ start, end, shown: "\n" }];
      return HTML_TAG.test(written) ? [{ start, end }] : [];
    case "Emphasis":
      // The stars of `count(*) + count(*)` pair up.
      return inside(written.startsWith("*)") ? children.slice(1, -1) : children);
    case "Link":
    case "Image": {
      // With no target it is text in brackets, such as a guard.
      const label = children.findIndex(({ from, to }) => text.slice(from, to) === "]");
      const [opening, closing] = [children[0], children[label]];
      if (!opening || !closing || !written.endsWith(")")) return inside(children);
      return [{ start, end: opening.to }, ...inside(children.slice(1, label)), { start: closing.from, end }];
    }
    default:
      return inside(children);
  }
}

function without(raw: Passage, markup: readonly Markup[]): Passage {
  if (markup.length === 0) return raw;
  const kept: Range[] = [];
  let text = "";
  for (const { start, end, shown = "" } of markup) {
    kept.push({ start: text.length, end: start + shown.length });
    text += raw.text.slice(text.length, start) + shown.padEnd(end - start);
  }
  return raw
    .rewritten(text + raw.text.slice(text.length))
    .keep([...kept, { start: text.length, end: raw.text.length }]);
}

/** Drops emphasis marks, link targets, HTML tags and what is struck out. Code keeps its backticks. */
export function plain(written: Passage): Passage {
  const blanks = [...written.text.matchAll(LONG_BLANK)];
  const raw = without(
    written,
    blanks.map(({ 0: run, index }) => ({ start: index + 1, end: index + run.length })),
  );
  const marks = raw.text.match(MARKUP)?.length ?? 0;
  if (marks === 0 || marks > MOST_MARKS) return raw.trim();
  const elements = inlineParser.parseInline(raw.text, 0) as Element[];
  const parsed = without(
    raw,
    elements.flatMap((element) => markupOf(element, raw.text)),
  );
  const leftOver = [...parsed.text.matchAll(LEFT_OVER)].filter(([, code]) => !code);
  return without(
    parsed,
    leftOver.map(({ 0: mark, index }) => ({ start: index, end: index + mark.length })),
  ).trim();
}

const CODE_OR_STOP = /`[^`]{1,400}`|(?<stop>(?<!\b(?:e\.g|i\.e|etc|vs|cf))[.!?](?=\s)|[。！？])/g;

export function sentencesOf(body: Passage): Passage[] {
  const line = body.rewritten(body.text.replaceAll("\n", " "));
  const stops = [...line.text.matchAll(CODE_OR_STOP)].filter((match) => match.groups?.stop);
  const ends = [...stops.map((match) => match.index + 1), line.text.length];
  return ends.map((end, index) => line.slice(ends[index - 1] ?? 0, end).trim()).filter((sentence) => sentence.text);
}
