import { remembered } from "../model/collections.js";

const WORD = /[A-Z]+s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+/g;
const MOST_REMEMBERED = 100_000;
const split = new Map<string, readonly string[]>();

/** `failedAttemptsByIP` is failed, attempts, by, ip. */
export function wordsOf(name: string): readonly string[] {
  if (split.size > MOST_REMEMBERED) split.clear();
  return remembered(split, name, () => name.match(WORD)?.map((word) => word.toLowerCase()) ?? []);
}

/** Words that a name may hold, in the singular or the plural. */
export class Vocabulary {
  private readonly words: ReadonlySet<string>;

  constructor(words: string) {
    this.words = new Set(words.trim().split(/\s+/));
  }

  has(word: string | undefined): boolean {
    return word !== undefined && (this.words.has(word) || (word.endsWith("s") && this.words.has(word.slice(0, -1))));
  }

  isIn(name: string): boolean {
    return wordsOf(name).some((word) => this.has(word));
  }

  starts(name: string): boolean {
    return this.has(wordsOf(name)[0]);
  }

  ends(name: string): boolean {
    return this.has(wordsOf(name).at(-1));
  }
}

/** Each name in a list, with what the list stands for. */
export function tableOf<Meaning extends string>(lists: Partial<Record<Meaning, string>>): ReadonlyMap<string, Meaning> {
  const entries = Object.entries(lists) as [Meaning, string][];
  return new Map(entries.flatMap(([meaning, names]) => names.split(/\s+/).map((name) => [name, meaning] as const)));
}
