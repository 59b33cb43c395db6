import type { Draft } from "../draft.js";
import { NOTATIONS } from "../notations/index.js";
import { Known } from "../notations/notation.js";
import type { Source } from "../source.js";
import { Document } from "./document.js";

/** The facts that each notation finds in a Markdown file. */
export async function readMarkdown(source: Source): Promise<Draft[]> {
  const document = new Document(source);
  const known = new Known();
  for (const notation of NOTATIONS) {
    for (const draft of await notation(document, known)) known.add(draft);
  }
  const title = document.headings.find(({ depth }) => depth === 1)?.text.replaceAll("`", "");
  return [...known.drafts, { rank: "loose", settings: { title } }];
}
