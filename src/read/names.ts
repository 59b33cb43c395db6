import pluralize from "pluralize";
import { patternFor } from "../model/letters.js";

const afterSmall = patternFor(String.raw`([\p{Ll}\d])([\p{Lu}])`, "gu");
const afterCapitals = patternFor(String.raw`([\p{Lu}])([\p{Lu}][\p{Ll}]{2})`, "gu");
const wholeWord = patternFor(String.raw`[\p{L}\p{M}\p{N}]+`, "gu");

/** The lower-case words of a name: `OrderItem`, `order_items` and "order item" each have two. */
export function wordsOf(name: string): string[] {
  const spaced = name.replace(afterSmall(name), "$1 $2").replace(afterCapitals(name), "$1 $2");
  return spaced.toLowerCase().match(wholeWord(name)) ?? [];
}

/** Equal for spellings that differ only in case and separators: `userId` and `user_id`, `IN_REVIEW` and "in review". */
export function spellingKey(name: string): string {
  return name.toLowerCase().replace(/[\s_-]+/g, "") || name;
}

const MOST_REMEMBERED = 100_000;
const singulars = new Map<string, string>();

export function singular(word: string): string {
  if (singulars.size > MOST_REMEMBERED) singulars.clear();
  const known = singulars.get(word) ?? pluralize.singular(word);
  singulars.set(word, known);
  return known;
}

/** Equal for all the names of one entity: `OrderItem`, `order_items`, "order item". */
export function nameKey(name: string): string {
  const words = wordsOf(name);
  const last = words.pop();
  return last === undefined ? name : words.join("") + (singular(last) || last);
}

/** A name that SQL can use for a thing that prose names: "Order Item" gives `order_items`. */
export function tableNameOf(name: string): string {
  const words = wordsOf(name);
  const last = words.pop();
  if (last === undefined) return name;
  return [...words, /^[a-z]+$/.test(last) ? pluralize.plural(last) : last].join("_");
}

/** Finds things by name: spelled exactly, else in any letter case, else by the looser key when one is given. */
export class NameIndex<T> {
  private readonly levels: { readonly keyOf: (name: string) => string; readonly items: Map<string, T> }[];

  constructor(looseKey?: (name: string) => string) {
    const keys = [(name: string) => name, (name: string) => name.toLowerCase(), ...(looseKey ? [looseKey] : [])];
    this.levels = keys.map((keyOf) => ({ keyOf, items: new Map() }));
  }

  static of<T extends { readonly name: string }>(items: Iterable<T>, key?: (name: string) => string): NameIndex<T> {
    const index = new NameIndex<T>(key);
    for (const item of items) index.add(item.name, item);
    return index;
  }

  /** The first thing added under a name keeps it. */
  add(name: string, item: T): void {
    for (const { keyOf, items } of this.levels) if (!items.has(keyOf(name))) items.set(keyOf(name), item);
  }

  get(name: string): T | undefined {
    for (const { keyOf, items } of this.levels) {
      const item = items.get(keyOf(name));
      if (item !== undefined) return item;
    }
    return undefined;
  }

  names(): string[] {
    return [...(this.levels[0]?.items.keys() ?? [])];
  }
}

const LONGEST_NAME = 4;

/** The things that runs of words name, from left to right, the longest run first. */
export function namedIn<T>(text: string, find: (name: string) => T | undefined): T[] {
  const words = wordsOf(text);
  const found: T[] = [];
  for (let at = 0; at < words.length; at++) {
    for (let length = Math.min(LONGEST_NAME, words.length - at); length > 0; length--) {
      const thing = find(words.slice(at, at + length).join("_"));
      if (thing === undefined) continue;
      // `user_id` and "user service" do not speak of the users table.
      if (length > 1 || !/^(?:ids?|service|api)$/.test(words[at + 1] ?? "")) found.push(thing);
      at += length - 1;
      break;
    }
  }
  return found;
}
