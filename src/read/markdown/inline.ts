import { plainSpacing } from "../normalise.js";
import type { Range } from "../source.js";
import type { Passage } from "./passage.js";

// remark's inline parser is quadratic on runs of brackets and emphasis marks, so it is switched off, and the little
// that readers need of it is done here. Every repeat is bounded, which keeps the cost linear.
const INLINE = new RegExp(
  [
    /(?<code>`[^`]{1,400}`)/,
    // The kind of an admonition is no word of the text.
    /^(?:!!!|\?\?\?\+?) \w+|^\[!\w+\]/,
    /(?<struck>~~[^~\n]{1,400}~~)/,
    /!?\[(?<label>[^[\]]{0,200})\]\((?:[^()\s]|\([^()\s]{0,80}\)){0,600}(?: "[^"\n]{0,200}")?\)/,
    /(?<lineBreak><br ?\/?>)/,
    /&(?<entity>nbsp|lt|gt|amp|quot|apos|rarr|#\d{2,5}|#x[\da-f]{2,4});/,
    /<\/?(?:a|b|i|em|strong|code|span|sub|sup|kbd|p|div|details|summary|center|font|img|u|tt|mark|small)(?: [^<>\n]{0,400})?\/?>/,
    /\\(?<escaped>[!-/:-@[-`{-~])/,
    /(?<!\*)(?<mark>\*{1,3})(?<stressed>[^\s*)](?:[^*]{0,400}[^\s*(])?)\k<mark>(?!\*)/,
    /(?<![\p{L}\p{N}_])(?<line>_{1,2})(?<lined>[^\s_](?:(?:[^_]|(?<=[\p{L}\p{N}])_(?=[\p{L}\p{N}])){0,400}[^\s_])?)\k<line>(?![\p{L}\p{N}_])/u,
    /(?<=^|\s)\*\*(?=[^\s*])|(?<=[^\s*])\*\*/,
  ]
    .map((part) => part.source)
    .join("|"),
  "dgiu",
);

const ENTITIES: Readonly<Record<string, string>> = {
  nbsp: " ",
  lt: "<",
  gt: ">",
  amp: "&",
  quot: '"',
  apos: "'",
  rarr: "→",
};

/** The one character that a `<br>` or an entity stands for. */
function characterOf({ groups: { lineBreak, entity } = {} }: RegExpExecArray): string | undefined {
  if (!entity) return lineBreak && "\n";
  return ENTITIES[entity.toLowerCase()] ?? plainSpacing(String.fromCharCode(Number(entity.replace("#", "0"))));
}

/** The part of a piece of markup that a reader sees. */
function visiblePart(match: RegExpExecArray): Range | undefined {
  const groups = match.indices?.groups ?? {};
  const [start, end] = groups.code ?? groups.label ?? groups.escaped ?? groups.stressed ?? groups.lined ?? [];
  if (groups.lineBreak ?? groups.entity) return { start: match.index, end: match.index + 1 };
  return start === undefined || end === undefined ? undefined : { start, end };
}

function withoutOuterMarkup(raw: Passage): Passage {
  const ranges: Range[] = [];
  let [start, text] = [0, ""];
  for (const match of raw.text.matchAll(INLINE)) {
    const visible = visiblePart(match);
    ranges.push({ start, end: match.index }, ...(visible ? [visible] : []));
    text += raw.text.slice(start, match.index) + (characterOf(match)?.padEnd(match[0].length) ?? match[0]);
    start = match.index + match[0].length;
  }
  if (start === 0) return raw;
  return raw.rewritten(text + raw.text.slice(start)).keep([...ranges, { start, end: raw.text.length }]);
}

/** Drops emphasis marks, link targets, HTML tags and what is struck out. Code keeps its backticks. */
export function plain(raw: Passage): Passage {
  const once = withoutOuterMarkup(raw);
  const isNested = once !== raw && /\*|\]\(|&#?\w+;|<br|\\_|^_/i.test(once.text);
  return (isNested ? withoutOuterMarkup(once) : once).trim();
}

const CODE_OR_STOP = /`[^`]{1,400}`|(?<stop>(?<!\b(?:e\.g|i\.e|etc|vs|cf))[.!?](?=\s)|[。！？])/g;

export function sentencesOf(body: Passage): Passage[] {
  const line = body.rewritten(body.text.replaceAll("\n", " "));
  const stops = [...line.text.matchAll(CODE_OR_STOP)].filter((match) => match.groups?.stop);
  const ends = [...stops.map((match) => match.index + 1), line.text.length];
  return ends.map((end, index) => line.slice(ends[index - 1] ?? 0, end).trim()).filter((sentence) => sentence.text);
}
