import type { CodeNode } from "../code.js";
import type { Grammar } from "../syntax/parser.js";
import type { Syntax } from "../syntax/tree.js";

import { Vocabulary } from "../words.js";

/** What an asynchronous loop waits on for ever, where any other ends with its file or its reply. */
export const ARRIVALS = new Vocabulary(
  "message consumer subscription subscribe socket websocket ws queue watch listen",
);

/** What a value is, as far as state goes. The last four bound themselves. */
export type Shape = "map" | "set" | "list" | "emitter" | "counter" | "record" | "weak" | "capped" | "expiring" | "pool";

/**
 * What a method does to its collection. `put` and `drop` take a key, `ensure` also gives the entry, `push` and `pop`
 * take none, `merge` adds many, `each` and `values` go through it, and `sweep` drops what a function picks.
 */
export type MethodEffect =
  | "put"
  | "ensure"
  | "push"
  | "merge"
  | "get"
  | "has"
  | "drop"
  | "pop"
  | "sweep"
  | "clear"
  | "each"
  | "values"
  | "size"
  | "add"
  | "store";

/** What a fix is written with. */
export interface Phrases {
  readonly comment: string;
  /** `type` is the name of the collection's type, since a set, a plain object and a `sync.Map` are each written their own way. */
  capMap(map: string, type: string): string;
  capList(list: string): string;
  remove(map: string, key: string, type: string): string;
  putBack(buffer: string, shape: Shape): string;
  store(state: string): string;
  load(state: string): string;
}

export interface CodeLanguage {
  readonly name: string;
  readonly grammars: Readonly<Record<string, Grammar>>;
  /** Whether a name belongs to its block, or to its whole function. */
  readonly blockScoped: boolean;
  /** Whether the files of a folder share their names. */
  readonly folderScoped: boolean;
  /** Whether a failure is a result, which a caller can leave unread. */
  readonly returnsFailures?: boolean;
  /** By the name of a type, with or without its package. */
  readonly shapes: ReadonlyMap<string, Shape>;
  readonly effects: ReadonlyMap<string, MethodEffect>;
  readonly phrases: Phrases;
  /** Rewrites what is newer than the grammar, keeping each line in its place. It is tried on a file that does not parse. */
  rewritten?(source: string): string;
  read(root: Syntax): CodeNode[];
  /** An import as a path: from the importing file's folder if it starts with a dot. Undefined for the standard library. */
  pathOf(from: string): string | undefined;
}
