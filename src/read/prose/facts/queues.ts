import type { Queue } from "../../../model/design.js";
import { compact } from "../../../sql/build.js";
import type { Part } from "../../draft.js";
import { spaced } from "../language/phrases.js";
import { placeIn } from "../language/vocabulary.js";
import { HYPOTHETICAL, type Sentence } from "./sentences.js";

/** What sentences say of delivery and order holds for the queues that they name, or for all when they name none. */
export function queuesIn(sentences: readonly Sentence[], names: readonly string[]): Part<Queue>[] {
  const stated = new Set<string>();
  return sentences.flatMap(({ text, passage }) => {
    if (stated.has(text)) return [];
    stated.add(text);
    const words = spaced(text);
    const times = /\b(at least|at most|exactly) once\b/.exec(words)?.[1];
    const ordered =
      /\b(?:fifo|partition(?:ed| key)|(?:delivered|processed|consumed) in order)\b/.test(words) || undefined;
    if (
      (!times && !ordered) ||
      HYPOTHETICAL.test(text) ||
      /\b(?:not|no|cannot)\b/.test(words) ||
      !(placeIn(words) === "queue" || /deliver|event|message/.test(words))
    )
      return [];
    const delivery = times === undefined ? undefined : (`${times.replace(" ", "-")}-once` as Queue["delivery"]);
    const named = names.filter((name) => text.includes(name));
    return (named.length > 0 ? named : names).map((name) => compact({ name, span: passage.span, delivery, ordered }));
  });
}
