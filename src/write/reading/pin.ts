/** Writes the line numbers, pins and confirmations of a reading. All else in its file stays as it is. */
import { uniqueBy } from "../../model/collections.js";
import type { Citation } from "../../model/reading.js";
import { numbersOf, overlaps } from "../../read/reading/citations.js";
import { confirmedIds, marksOf } from "../../read/reading/confirmation.js";
import { BLANK, printsOf, UNSEEN } from "../../read/reading/drift.js";
import { type OpenReading, readingFrom } from "../../read/reading/open.js";
import { OWN_KEYS } from "../../read/reading/parts.js";
import { fingerprintOf, pinNameOf } from "../../read/reading/pins.js";
import { Source, type TextEdit } from "../../read/source.js";
import { pairsOf, plainOf, spanOfPair } from "../../read/yaml/node.js";
import { type Data, type DataMap, dataLines, printData, stated } from "../data.js";
import { before, linesAfter, replacement, textIn, withoutLines } from "../rewrite/text.js";

const PRINTS_TO_A_LINE = 19;
const NOTES: Readonly<Record<string, string>> = {
  pinned: "Written by logic-audit: a hash of each line that was read.",
  confirmed: "Written by `logic-audit resolve`: what the author has compared with the document.",
};

/** What a pinning carries over. Without it, the whole reading counts as true of the documents as they are. */
export interface Carried {
  readonly stale?: readonly string[];
  /** Lines that no reader has seen. */
  readonly unseen?: readonly Citation[];
  readonly confirmed?: ReadonlySet<string>;
}

function reopened({ source, documents }: OpenReading, text: string): OpenReading {
  return readingFrom(new Source(source.file, text), documents);
}

function withoutKeys({ source, root }: OpenReading, keys: readonly string[]): TextEdit[] {
  const pairs = pairsOf(root).filter(({ key }) => keys.includes(key.text));
  return pairs.map((pair) => withoutLines(source.text, spanOfPair(pair)));
}

/** Keys are added and removed as whole lines, which JSON and YAML's flow style do not allow. */
function inBlockStyle(reading: OpenReading): OpenReading {
  const { source, root } = reading;
  const isBlock = root.pairs.size > 0 && source.text[root.span.start] !== "{" && !before(source.text, root.span.start);
  return isBlock ? reading : reopened(reading, printData(root.pairs.size ? (plainOf(root) as Data) : { skipped: [] }));
}

/** The reading with each citation at the lines where its text stands now, and with no pins. */
export function renumbered(reading: OpenReading): OpenReading {
  const { source, parts } = reading;
  const edits = uniqueBy(
    parts.flatMap(({ citations }) => citations),
    ({ numbers }) => `${numbers.start}`,
  ).flatMap((citation) => {
    const [first, last = first] = textIn(source, citation.numbers).match(/\d+/g)?.map(Number) ?? [];
    return first === citation.first && last === citation.last ? [] : replacement(citation.numbers, numbersOf(citation));
  });
  const moved = inBlockStyle(reopened(reading, source.editedText(edits)));
  return reopened(reading, moved.source.editedText(withoutKeys(moved, ["pinned"])));
}

function wrapped(words: readonly string[]): string {
  const gapAfter = (index: number): string => ((index + 1) % PRINTS_TO_A_LINE === 0 ? "\n" : " ");
  return `${words
    .map((word, index) => word + gapAfter(index))
    .join("")
    .trimEnd()}\n`;
}

function pinsOf({ source, documents, parts }: OpenReading, { stale, unseen = [] }: Carried): DataMap {
  const texts = documents.map(({ file, text }, index) => {
    const isUnseen = (line: number): boolean =>
      unseen.some((each) => overlaps(each, { file, first: line, last: line }));
    const prints = printsOf(text).map((print, at) => (print !== BLANK && isUnseen(at + 1) ? UNSEEN : print));
    return [pinNameOf(source.file, documents, index), wrapped(prints)];
  });
  return stated({ parts: wrapped(parts.map(fingerprintOf)), stale, text: Object.fromEntries(texts) });
}

/** The text of the reading, pinned to its documents as they are now. A confirmation that no longer holds is dropped. */
export function pinned(old: OpenReading, carried: Carried = {}): string {
  const { confirmed = confirmedIds(old) } = carried;
  const current = renumbered(old);
  const reading = inBlockStyle(reopened(old, current.source.editedText(withoutKeys(current, OWN_KEYS))));
  const marks = [...marksOf(reading)].filter(([id]) => confirmed.has(id));
  const own = stated({ confirmed: Object.fromEntries(marks), pinned: pinsOf(reading, carried) });
  const lines = Object.entries(own).flatMap(([key, value]) =>
    dataLines({ [key]: value }).with(0, `${key}: # ${NOTES[key]}`),
  );
  const { source, root } = reading;
  const text = source.editedText([linesAfter(source.text, root.span.end, "", lines)]);
  return /[\r\n]$/.test(text) ? text : `${text}\n`;
}
