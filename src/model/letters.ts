import { remembered } from "./collections.js";

const IN_ASCII: Readonly<Record<string, string>> = { L: "a-zA-Z", Lu: "A-Z", Ll: "a-z", N: "0-9", M: "" };
const BEYOND_ASCII = /[^\0-\x7f]/;

/** Rewrites the classes of Unicode in a pattern's source. They must stand between square brackets. */
type Spelling = (source: string) => string;

const asWritten: Spelling = (source) => source;
const inAscii: Spelling = (source) => source.replace(/\\p\{(\w+)\}/g, (all, name: string) => IN_ASCII[name] ?? all);

/**
 * V8 takes about a millisecond for each pattern with a class such as `\p{L}`, and most designs are in ASCII. This gives
 * what `make` builds for the alphabet of a text, and builds it when it is first needed.
 */
export function byAlphabet<Made>(make: (spelled: Spelling) => Made): (text: string) => Made {
  const made = new Map<Spelling, Made>();
  return (text) => {
    const spelling = BEYOND_ASCII.test(text) ? asWritten : inAscii;
    return made.get(spelling) ?? remembered(made, spelling, () => make(spelling));
  };
}

export function patternFor(source: string, flags: string): (text: string) => RegExp {
  return byAlphabet((spelled) => new RegExp(spelled(source), flags));
}
