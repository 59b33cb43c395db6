import { distance } from "fastest-levenshtein";
import { spellingKey } from "./names.js";

/** The known name that the word is most likely a slip for, if any is close. */
export function nearest(word: string, known: Iterable<string>): string | undefined {
  const key = spellingKey(word);
  let best: string | undefined;
  let limit = key.length < 4 ? 1 : Math.max(2, Math.floor(key.length / 3));
  for (const name of known) {
    const other = spellingKey(name);
    if (Math.abs(other.length - key.length) > limit) continue;
    const edits = distance(key, other);
    if (edits <= limit) [best, limit] = [name, edits - 1];
  }
  return best;
}

/** A mend such as "Did you mean `operations`?", or undefined when no known name is close. */
export function didYouMean(word: string, known: Iterable<string>): string | undefined {
  const name = nearest(word, known);
  return name === undefined ? undefined : `Did you mean \`${name}\`?`;
}
