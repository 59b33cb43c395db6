import { wordsOf } from "../names.js";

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
