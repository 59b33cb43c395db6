import { patternFor } from "./letters.js";

const word = patternFor(String.raw`[\p{L}\p{N}_.]+`, "gu");

/** A name as it stands in an id: `POST /orders/:id/pay` is `post-orders-id-pay`. Safe in a shell and in YAML. */
function slug(name: string): string {
  const words = name.normalize("NFKC").toLowerCase().match(word(name));
  return words?.join("-") ?? "x";
}

/** The id of a finding or question. It is made of names alone, so it outlives edits elsewhere in the design. */
export function idOf(parts: readonly string[]): string {
  return parts.map(slug).join(":");
}

/** The rule of a finding's id, or the topic of a question's. Ids are public, and users store them in this form. */
export function topicOf(id: string): string {
  return id.split(":", 1)[0] ?? id;
}
