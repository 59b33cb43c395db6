/** Gives each text a short name, so that keys made of other keys stay short. */
export class Names {
  readonly #names = new Map<string, string>();

  of(text: string): string {
    let name = this.#names.get(text);
    if (name === undefined) {
      name = this.#names.size.toString(36);
      this.#names.set(text, name);
    }
    return name;
  }
}
