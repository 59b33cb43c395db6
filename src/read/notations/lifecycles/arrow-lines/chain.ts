import type { Passage } from "../../../markdown/document.js";
import type { Known } from "../../notation.js";
import { parseLabel } from "../states/label.js";
import { type DrawnMove, type End, endOf, namesIn } from "../states/moves.js";

/** One place in a line of arrows, with the arrow that leads to it. */
export interface Stop {
  /** Undefined for text that names no state. */
  readonly end?: End;
  readonly text: string;
  readonly line: Passage;
  /** Offsets into the line. */
  readonly start: number;
  readonly finish: number;
  readonly label: string;
  readonly bothWays: boolean;
}

export interface Chain {
  readonly line: Passage;
  /** Text before the first state, such as "Status:". */
  readonly lead: string;
  /** The first is empty on a line that starts with an arrow. */
  readonly stops: readonly Stop[];
  /** Text after the last state. */
  readonly remark: string;
}

const MAX_LINE = 2000;
const HEAD = "[>→▶►]";
export const ARROW = new RegExp(
  [
    "(?<both><[-─=]+>|←[-─]*→|[↔⇄⇌⟷])",
    String.raw`(?:(?<![-─—])(?:--|[─—]|-(?=[[(]))[-─—]*(?<label>[^-─—>→▶►](?:[^─—>→▶►-]|-(?=\w)){0,80}))[-─—]+${HEAD}`,
    String.raw`(?:(?<![-─—=])[-─—=]+${HEAD}|[→⟶⇒➜➔➡↘↳⤷]|\$\\(?:to|rightarrow)\$|&rarr;|-+&gt;)\ufe0f?(?:\|(?<piped>[^|]{1,80})\|)?`,
  ].join("|"),
  "g",
);

const unwrapped = (text: string): string =>
  text
    .replaceAll("`", "")
    .trim()
    .replace(/^[[(（](.*)[\])）][.;]?$/, "$1");

/** Splits "paid (by card)", "paid: by card" and "`paid` by card" into the state and the remark. */
function splitRemark(text: string, known: Known): [string, string] {
  const quoted = /^\s*`[^`]+`(?:(?:[\s,/|]|or\b|and\b)+`[^`]+`)*/.exec(text)?.[0].length;
  const mark =
    /(?<=\S)\s*(?:(?<!^\s*\d+)[:：]|[(（[;#←]|\/\/|\s[-–—]\s|(?<![|/,])\s{2,}(?![\s|/])|\s(?:when|if|on|after|via|by|once|is|are)\s|[.。](?:\s|$))/.exec(
      text,
    );
  const cut = quoted ?? mark?.index ?? text.length;
  const word = /^\s*[\w-]+/.exec(text)?.[0] ?? "";
  const isCutAtWord =
    !endOf(text.slice(0, cut), known) && (known.hasState(word.trim()) || /^\s*[A-Z_]{3,}$/.test(word));
  const at = isCutAtWord ? word.length : cut;
  return [text.slice(0, at), unwrapped(text.slice(at).replace(/^[\s:：#←/–—.。-]+/, ""))];
}

/** Where the first state starts, after "Status:" or "An order goes from". */
function startOfState(text: string, known: Known): number {
  const quoted = /`[^`]+`(?:(?:[\s,/|]|or\b|and\b)+`[^`]+`)*\s*$/.exec(text);
  if (quoted && !/^\W*(?:any|all)\b/i.test(text)) return quoted.index;
  const start =
    /^.*(?:[:：](?![^(（]*[)）])|\bfrom\s|[(（](?![^(（]*[)）]))|^\s*(?:\d+[.)]|[-*•])\s(?=\s*\S)/.exec(text)?.[0]
      .length ?? 0;
  const word = /[\w-]+\s*$/.exec(text);
  const isKnownWord =
    word &&
    known.hasState(word[0].trim()) &&
    !namesIn(endOf(text.slice(start), known)).every((name) => known.hasState(name));
  const isSentence =
    word && !endOf(text.slice(start), known) && (known.hasState(word[0].trim()) || /^[A-Z_]{3,}\s*$/.test(word[0]));
  return word && (isKnownWord || isSentence) ? word.index : start;
}

export function chainOf(line: Passage, known: Known): Chain | undefined {
  // A whole chain in one pair of backticks reads as if it had none.
  const text = line.text.replace(/`[^`]*`/g, (code) => (code.search(ARROW) < 0 ? code : `:${code.slice(1, -1)};`));
  const arrows = text.length > MAX_LINE ? [] : [...text.matchAll(ARROW)];
  const [first] = arrows;
  if (!first) return undefined;
  const leadEnd = startOfState(text.slice(0, first.index), known);
  let remark = "";
  const stops = [undefined, ...arrows].map((arrow, index): Stop => {
    const from = arrow ? arrow.index + arrow[0].length : leadEnd;
    let written = text.slice(from, arrows[index]?.index);
    if (index === arrows.length) [written, remark] = splitRemark(written.replace(/^([^(（]*)[)）].*/, "$1"), known);
    const start = from + written.length - written.trimStart().length;
    const label = unwrapped(arrow?.groups?.label ?? arrow?.groups?.piped ?? "");
    const isBlank = !/[\p{L}\p{N}*]/u.test(written);
    const isBefore = index === 0 && /^\s*\[(?:no|new|not) [^\]]*\]\s*$/i.test(written);
    const end = isBlank ? undefined : endOf(isBefore ? "" : written.trim(), known);
    const stop = { end, text: isBlank ? "" : written.trim(), line, start, finish: start + written.trim().length };
    return { ...stop, label, bothWays: Boolean(arrow?.groups?.both) };
  });
  return { line, lead: text.slice(0, leadEnd), stops, remark: remark.replace(/^;\s*/, "") };
}

/** The moves between the stops that are states. Those between them that are not become the event. */
export function movesOf(stops: readonly Stop[], remark: string, isState: (name: string) => boolean): DrawnMove[] {
  const moves: DrawnMove[] = [];
  let source: { stop: Stop; end: End } | undefined;
  let between: string[] = [];
  for (const [index, stop] of stops.entries()) {
    const { end } = stop;
    const isInner = index > 0 && index < stops.length - 1;
    const isEndMark =
      end?.kind === "none" && !isInner && (index === 0 || /^\W*(?:\*|none|end|terminal|final)\W*$/i.test(stop.text));
    if (!end || (end.kind === "none" && !isEndMark) || !namesIn(end).every(isState)) {
      between.push(stop.label, unwrapped(stop.text));
      continue;
    }
    if (source) {
      // After a longer chain, a remark is about the whole of it.
      const label = parseLabel(
        [...between, stop.label].filter(Boolean).join(" ") || (stops.length === 2 ? remark : ""),
      );
      const start = source.stop.line === stop.line ? source.stop.start : 0;
      const move = { from: source.end, to: end, label, span: stop.line.spanAt(start, stop.finish) };
      moves.push(move, ...(stop.bothWays ? [{ ...move, from: end, to: source.end }] : []));
    }
    [source, between] = [{ stop, end }, []];
  }
  return moves;
}

/** The moves of a cell that holds nothing but transitions. */
export function movesOfLine(cell: Passage, known: Known): DrawnMove[] {
  return cell.lines().flatMap((line) => movesOf(chainOf(line, known)?.stops ?? [], "", () => true));
}
