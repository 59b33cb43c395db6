/** Takes the YAML out of a reply, and joins it with the reading so far. A reply is never anything but data. */
import { type Document, isMap, isScalar, isSeq, type Pair, parseDocument, type YAMLMap } from "yaml";
import { InputError } from "../model/source.js";
import { lineOf } from "../read/problems.js";
import type { OpenReading } from "../read/reading/open.js";
import { OWN_KEYS, rootOf } from "../read/reading/parts.js";
import { Source } from "../read/source.js";
import { plainOf } from "../read/yaml/node.js";
import { type Data, printData } from "../write/data.js";

const FENCED = /^([ \t]*)(`{3,}|~{3,})[ \t]*(?:ya?ml|json)?[^\S\n]*\n([\s\S]*?)^\1\2[ \t]*$/gim;
const THINKING = /^\s*<think>[\s\S]*?<\/think>/;
const STYLE = { lineWidth: 0, flowCollectionPadding: false } as const;
/** No reader decides which files are read, nor what is pinned or confirmed. */
const NOT_FOR_READERS = [...OWN_KEYS, "reads"];

/** Throws an InputError, with lines of the YAML alone, where the reply holds no mapping. */
export function yamlIn(reply: string, file: string): string {
  const text = reply.replaceAll("\r\n", "\n").replace(THINKING, "");
  const fences = [...text.matchAll(FENCED)].map(([, , , body = ""]) => body);
  const source = new Source(file, fences.sort((a, b) => b.length - a.length)[0] ?? text);
  const root = rootOf(source);
  if (root.pairs.size === 0)
    throw new InputError([{ span: lineOf(file, 1), message: "the reply holds no reading", mend: "Reply with YAML." }]);
  // What is only JSON, or is valid only once its tabs are expanded, is laid out anew.
  const isUsable = source.text[root.span.start] !== "{" && !/[&*]\w/.test(source.text.replace(/\w[&*]|[&*]\W/g, ""));
  return isUsable && parseDocument(source.text).errors.length === 0 ? source.text : printData(plainOf(root) as Data);
}

function nameOf({ key }: Pair): string {
  return isScalar(key) ? String(key.source ?? key.value) : String(key);
}

function put(map: YAMLMap, pair: Pair): void {
  const at = map.items.findIndex((each) => nameOf(each) === nameOf(pair));
  const isRemoval = isScalar(pair.value) && pair.value.source === "null";
  map.items.splice(at < 0 ? map.items.length : at, at < 0 ? 0 : 1, ...(isRemoval ? [] : [pair]));
}

function mapOf(document: Document): YAMLMap {
  if (!isMap(document.contents)) throw new Error("A reading must be a mapping");
  document.contents.flow = false;
  return document.contents;
}

/** Entries replace their namesakes, and the items of lists are added. Comments stay. */
export function joinedWith(soFar: string, reply: string): string {
  const document = parseDocument(soFar);
  const root = mapOf(document);
  root.items = root.items.filter(({ value }) => !isSeq(value) || value.items.length > 0);
  for (const pair of mapOf(parseDocument(reply)).items) {
    if (NOT_FOR_READERS.includes(nameOf(pair))) continue;
    const [old, added] = [root.items.find((each) => nameOf(each) === nameOf(pair))?.value, pair.value];
    if (isMap(old) && isMap(added)) {
      old.flow = false;
      for (const entry of added.items) put(old, entry);
    } else if (isSeq(old) && isSeq(added)) {
      const known = new Set(old.items.map((item) => JSON.stringify(item)));
      old.items.push(...added.items.filter((item) => !known.has(JSON.stringify(item))));
    } else put(root, pair);
  }
  return document.toString(STYLE);
}

/** Splits a reading without pins into the parts with these ids and the rest. Either is undefined when it has none. */
export function splitOff({ source, parts }: OpenReading, ids: readonly string[]): { rest: string; taken?: string } {
  if (ids.length === 0) return { rest: source.verbatim };
  const keeping = (isWanted: (id: string) => boolean, others: boolean): string => {
    const document = parseDocument(source.text);
    const root = mapOf(document);
    const stays = (start = -1): boolean => {
      const part = parts.find(({ span }) => span.start <= start && start < span.end);
      return part ? isWanted(part.id) : others;
    };
    const startOf = (item: unknown): number | undefined =>
      ((item as Pair).key as { range?: number[] } | undefined)?.range?.[0] ?? (item as { range?: number[] }).range?.[0];
    root.items = root.items.filter((pair) => {
      const { value } = pair;
      if (!isMap(value) && !isSeq(value)) return stays(startOf(pair));
      value.items = (value.items as Pair[]).filter((item) => stays(startOf(item)));
      return value.items.length > 0;
    });
    return document.toString(STYLE);
  };
  return { rest: keeping((id) => !ids.includes(id), true), taken: keeping((id) => ids.includes(id), false) };
}

/** What a reader is shown of a reading: nothing that logic-audit wrote. Undefined where that leaves nothing. */
export function shownOf(reading: string): string | undefined {
  const document = parseDocument(reading);
  const root = mapOf(document);
  root.items = root.items.filter(
    (pair) => !NOT_FOR_READERS.includes(nameOf(pair)) && !(isSeq(pair.value) && pair.value.items.length === 0),
  );
  return root.items.length > 0 ? document.toString(STYLE) : undefined;
}

export function withReads(reading: string, reads: readonly string[] | undefined): string {
  const document = parseDocument(reading);
  const root = mapOf(document);
  const others = root.items.filter((pair) => nameOf(pair) !== "reads");
  root.items = [...(reads ? [document.createPair("reads", reads)] : []), ...others];
  return document.toString(STYLE);
}
