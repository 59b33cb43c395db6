import type { DeletePolicy, Reference } from "../../../model/entity.js";
import type { Span } from "../../../model/source.js";
import type { EntityDraft } from "../../draft.js";
import { nameKey } from "../../names.js";
import { referenceTo } from "../../notations/schema/reference.js";
import type { Schema, Table } from "../schema.js";
import { HYPOTHETICAL, type Sentence } from "./sentences.js";

const DELETION =
  /\b(?:deleting|removing)\s+(.{3,40}?)\s+((?:also |will )?(?:deletes?|removes?|cascades?|sets?|is)\b.*)|\bwhen\s+(.{3,40}?)\s+(?:is|are) (?:deleted|removed),?\s+(.*)|^(.{3,40}?)\s+(cannot be deleted\b.*)/i;
const POLICIES: readonly (readonly [DeletePolicy, RegExp])[] = [
  ["restrict", /\bcannot be deleted|\b(?:blocked|refused|rejected|restricted)\b/i],
  ["set null", /\bnull\b/i],
  ["cascade", /^(?!.*\b(?:not|never|soft|kept|remain)\b).*\b(?:delete[sd]?|remove[sd]?|cascades?)\b/i],
];

const referencesTo = ({ entity }: Table, other: Table): Reference[] =>
  entity.references.filter(({ parent }) => nameKey(parent) === nameKey(other.name));

/** The references of `child` that a sentence about deleting `parent` gives a policy to. */
function referencesTold(child: Table, parent: Table, span: Span, onDelete: DeletePolicy): Reference[] {
  const isRelated = referencesTo(child, parent).length + referencesTo(parent, child).length > 0;
  if (!isRelated && child.open && child !== parent) return [referenceTo(parent.name, span, onDelete)];
  const open = referencesTo(child, parent).filter((reference) => reference.onDelete === "unstated");
  return open.length === 1 ? open.map((reference) => ({ ...reference, span, onDelete })) : [];
}

/** "Deleting a user deletes their posts" gives a policy to a reference that has none, or relates two sketches. */
export function deletionsIn(sentences: readonly Sentence[], schema: Schema): EntityDraft[] {
  const clauses = sentences.flatMap(({ passage }) => passage.split(/;\s/g));
  return clauses.flatMap(({ text, span }) => {
    const [subject = "", effect = ""] = DELETION.exec(text)?.slice(1).filter(Boolean) ?? [];
    const [parent] = schema.tablesIn(subject);
    const onDelete = POLICIES.find(([, words]) => words.test(effect))?.[0];
    if (!parent || !onDelete || HYPOTHETICAL.test(text)) return [];
    return schema.tablesIn(effect).flatMap((child) => {
      const references = referencesTold(child, parent, span, onDelete);
      return references.length > 0 ? [{ name: child.name, span, references }] : [];
    });
  });
}
