import { type Item, listOf } from "../../model/lists.js";
import type { Span } from "../../model/source.js";
import type { Value } from "../../model/sql.js";
import { spellingKey } from "../names.js";
import type { PlacedText } from "./placed-text.js";

/** A YAML value with its aliases expanded. Its accessors pass over a wrong shape, which validation reports. */
export type Node = Scalar | YamlList | Mapping;

export interface Scalar extends PlacedText {
  readonly kind: "scalar";
  readonly span: Span;
  readonly value: Value;
  /** As written, so that `null`, `01` and `1.0` can be names. */
  readonly text: string;
  /** The lines as they stand in the file, where YAML has joined several into one. */
  readonly unfolded?: PlacedText;
}

export interface YamlList {
  readonly kind: "list";
  readonly span: Span;
  readonly items: readonly Node[];
}

export interface Pair {
  readonly key: Scalar;
  readonly value: Node;
}

export interface Mapping {
  readonly kind: "mapping";
  readonly span: Span;
  readonly pairs: ReadonlyMap<string, Pair>;
}

export function isBlank(node: Node): boolean {
  return node.kind === "scalar" && node.value === null && node.text === "";
}

export function child(node: Node | undefined, key: string): Node | undefined {
  return node?.kind === "mapping" ? node.pairs.get(key)?.value : undefined;
}

/** Without the `x-` keys. */
export function pairsOf(node: Node | undefined): Pair[] {
  return node?.kind === "mapping" ? [...node.pairs.values()].filter(({ key }) => !key.text.startsWith("x-")) : [];
}

/** A single value counts as a list of one. */
export function itemsOf(node: Node | undefined): readonly Node[] {
  if (!node || isBlank(node)) return [];
  return node.kind === "list" ? node.items : [node];
}

export function scalarsOf(node: Node | undefined): Scalar[] {
  return itemsOf(node).filter((item): item is Scalar => item.kind === "scalar" && !isBlank(item));
}

export function scalarOf(node: Node | undefined): Scalar | undefined {
  return node?.kind === "scalar" && node.value !== null ? node : undefined;
}

export function textOf(node: Node | undefined): string | undefined {
  return scalarOf(node)?.text.trim() || undefined;
}

export function textsOf(node: Node | undefined): string[] {
  return scalarsOf(node).map((item) => item.text.trim());
}

/** A whole number from 1 up, quoted or not. */
export function countOf(node: Node | undefined): number | undefined {
  const count = Number(textOf(node)?.replace(/[_,](?=\d{3})/g, ""));
  return Number.isInteger(count) && count >= 1 ? count : undefined;
}

/** Also takes the `yes`, `no`, `on` and `off` of YAML 1.1. */
export function flagOf(node: Node | undefined): boolean | undefined {
  const text = textOf(node) ?? "";
  if (/^(true|yes|on)$/i.test(text)) return true;
  return /^(false|no|off)$/i.test(text) ? false : undefined;
}

const SYNONYMS = new Map([
  ["postgresql", "postgres"],
  ["sqlite3", "sqlite"],
  ["dynamo", "dynamodb"],
  ["mongo", "mongodb"],
  ["medium", "med"],
  ["1.0", "1"],
]);

/** The option that the node names, whatever its letter case and separators. */
export function choiceOf<T extends string>(node: Node | undefined, options: readonly T[]): T | undefined {
  const key = spellingKey(textOf(node) ?? "");
  return options.find((option) => spellingKey(option) === (SYNONYMS.get(key) ?? key));
}

/** As JSON would give it. A key such as `__proto__` is an ordinary one. */
export function plainOf(node: Node): unknown {
  if (node.kind === "scalar") return node.value;
  if (node.kind === "list") return node.items.map(plainOf);
  return Object.fromEntries([...node.pairs].map(([key, pair]) => [key, plainOf(pair.value)]));
}

/** What a request sends: a value, or a list. */
export function parameterOf(node: Node): Value {
  return node.kind === "list" ? listOf(node.items.map(plainOf) as Item[]) : (scalarOf(node)?.value ?? null);
}

/** From a key to the end of its value. */
export function spanOfPair({ key, value }: Pair): Span {
  return { ...key.span, end: Math.max(key.span.end, value.span.end) };
}
