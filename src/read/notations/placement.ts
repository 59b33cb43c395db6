import type { Block } from "../markdown/document.js";

const RELEASE_NOTES =
  /change ?log|release notes|^\W*(?:v(?:ersion )?)?\d+\.\d+\.\d+(?![\d.])(?:\W*$|\W+\d{4}-)|^\W*unreleased/i;

/** A label that only points at its block, as the summary of a `<details>` does. */
const POINTER =
  /^(?:\W*\b(?:click|here|to|expand|show|view|see|more|the|details|diagram|source|code|below)\b){1,6}\W*$/i;

/** The sentence that leads into a block; for the text of a list item, into its list. */
export function leadOf(block: Block): string {
  const before = [block.previous, block.previous?.previous ?? block.item?.previous];
  const [near, far] = before.map((lead) => (lead?.kind === "paragraph" ? (lead.sentences.at(-1)?.text ?? "") : ""));
  return (!block.previous || POINTER.test(near ?? "") ? far : near) ?? "";
}

export function isInReleaseNotes(block: Block): boolean {
  return block.headings.some((heading) => RELEASE_NOTES.test(heading.text));
}
