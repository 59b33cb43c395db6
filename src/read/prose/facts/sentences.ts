import type { Document, Passage } from "../../markdown/document.js";
import { isInReleaseNotes } from "../../notations/placement.js";

/** Sentences that weigh an option, or deny something, state no fact. */
export const HYPOTHETICAL =
  /\b(?:could|would|might|should we|if|instead of|rather than|previously|alternative(?:ly)?|consider(?:ed)?|e\.g|for example|such as)\b|\?$/i;

export interface Sentence {
  readonly passage: Passage;
  readonly text: string;
  /** Its whole paragraph, where its bound may be given. */
  readonly paragraph: string;
}

export function sentencesIn(document: Document): Sentence[] {
  const paragraphs = document
    .all("paragraph")
    .filter(
      (block) =>
        !isInReleaseNotes(block) &&
        !block.headings.some(({ text }) => /alternative|rejected|non-goals?|future/i.test(text)),
    );
  return paragraphs.flatMap(({ sentences, body }) =>
    sentences
      .filter(({ text }) => text.length < 600)
      .map((passage) => ({ passage, text: passage.text, paragraph: body.text.slice(0, 2000) })),
  );
}
