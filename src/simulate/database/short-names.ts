import { remembered } from "../../model/collections.js";

/** Gives each text a short name, so that keys made of other keys stay short. */
export class Names {
  readonly #names = new Map<string, string>();

  of(text: string): string {
    return remembered(this.#names, text, () => this.#names.size.toString(36));
  }
}
