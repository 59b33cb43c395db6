/** Below this, a map of every key costs less than narrowing them down first. */
const FEW = 1000;

/**
 * A list that keeps every item whose key another item has too, and in a long list little else. Sorted numbers take a
 * tenth of the memory of a map, which matters when one entity has a million events.
 */
export function possibleCollisions<T>(items: readonly T[], keyOf: (item: T) => number): readonly T[] {
  if (items.length < FEW) return items;
  const keys = new Float64Array(items.length);
  items.forEach((item, index) => {
    keys[index] = keyOf(item);
  });
  const repeated = new Set(keys.sort().filter((key, index) => key === keys[index - 1]));
  return repeated.size ? items.filter((item) => repeated.has(keyOf(item))) : [];
}

/** FNV-1a. */
export function hashOf(text: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return hash;
}
