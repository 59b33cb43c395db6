/** Gives each text a short name, so that keys made of other keys stay short. */
export class Names {
  readonly #names = new Map<string, string>();

  of(text: string): string {
    return remembered(this.#names, text, () => this.#names.size.toString(36));
  }
}

export function remembered<Key, Kept>(map: Map<Key, Kept>, key: Key, make: () => Kept): Kept {
  let kept = map.get(key);
  if (kept === undefined) {
    kept = make();
    map.set(key, kept);
  }
  return kept;
}
