import { closest, distance } from "fastest-levenshtein";

export function nearest(word: string, known: readonly string[]): string | undefined {
  const guess = closest(word, known);
  return distance(word, guess) <= Math.min(2, word.length / 2) ? guess : undefined;
}
