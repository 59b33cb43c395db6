import { Document, isScalar, visit } from "yaml";
import type { Value } from "../model/sql.js";

/** A part of a design as plain YAML data. */
export type Data = Value | readonly Data[] | DataMap;

export interface DataMap {
  readonly [key: string]: Data;
}

const FLOW_WIDTH = 72;

function isEmpty(data: Data | undefined): boolean {
  return data === undefined || (typeof data === "object" && data !== null && Object.keys(data).length === 0);
}

/** Without the keys that say nothing. */
export function stated(data: Readonly<Record<string, Data | undefined>>): DataMap {
  return Object.fromEntries(Object.entries(data).filter((entry): entry is [string, Data] => !isEmpty(entry[1])));
}

export function byName<T extends { readonly name: string }>(items: readonly T[], dataOf: (item: T) => Data): DataMap {
  return Object.fromEntries(items.map((item) => [item.name, dataOf(item)]));
}

/** Ends in a line break. Short lists of words go on one line, and no text is folded. */
export function printData(data: Data): string {
  const document = new Document(data, { aliasDuplicateObjects: false });
  visit(document, {
    Seq(_, list) {
      const words = list.items.map((item) => (isScalar(item) ? String(item.value) : " "));
      list.flow = words.every((word) => !/\s/.test(word)) && words.join(", ").length <= FLOW_WIDTH;
    },
  });
  return document.toString({ lineWidth: 0, flowCollectionPadding: false, blockQuote: "literal" });
}

export function dataLines(data: Data): string[] {
  return printData(data).trimEnd().split("\n");
}

export function isMap(data: Data | undefined): data is DataMap {
  return typeof data === "object" && data !== null && !Array.isArray(data);
}

/** The value under a path of keys. */
export function nested(path: readonly string[], value: Data): Data {
  return path.reduceRight((inner: Data, key) => ({ [key]: inner }), value);
}

/** Maps are joined key by key, lists are joined end to end, and otherwise the second wins. */
export function joined(first: Data | undefined, second: Data): Data {
  if (Array.isArray(first) && Array.isArray(second)) return [...first, ...second];
  if (!isMap(first) || !isMap(second)) return second;
  const entries = new Map(Object.entries(first));
  for (const [key, value] of Object.entries(second)) entries.set(key, joined(entries.get(key), value));
  return Object.fromEntries(entries);
}
