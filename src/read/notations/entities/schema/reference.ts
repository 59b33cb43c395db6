/** What a reference points to, and what it does when that is deleted. */
import type { DeletePolicy, Reference } from "../../../../model/entity.js";
import type { Span } from "../../../../model/source.js";
import { nameKey } from "../../../names.js";
import { allWords, type Field, isIdentifier } from "./field.js";

const POLICIES: readonly (readonly [DeletePolicy, string])[] = [
  ["cascade", "cascade|级联删除"],
  ["restrict", "restrict|protect"],
  ["set null", "set[ _]?null|null(?=OnDelete)"],
  ["set default", "set[ _]?default"],
  ["no action", "no[ _]?action"],
];
const POLICY = POLICIES.map(([, words]) => `(${words})`).join("|");
/** "ON DELETE CASCADE", `cascadeOnDelete()`, or the bare word where it is not said of an update. */
const ON_DELETE = new RegExp(
  String.raw`(?<!update\W{1,3}|[a-z])(?:${POLICY})(?:s?(?![a-z_])(?! (?:on )?update)|OnDelete)`,
  "i",
);

export function deletePolicyOf(text: string): DeletePolicy {
  const found = ON_DELETE.exec(text);
  return POLICIES.find((_, at) => found?.[at + 1])?.[0] ?? "unstated";
}

/** A reference to the parent's key. A drawing or a sentence may name no column. */
export function referenceTo(parent: string, span: Span, onDelete: DeletePolicy, column?: string): Reference {
  return { span, columns: column ? [column] : [], parent, parentColumns: [], onDelete, enforced: true };
}

interface Target {
  readonly table: string;
  readonly column?: string;
  /** Written so that it can only be a table, even one that the document does not define. */
  readonly isCertain?: boolean;
}

const TARGET =
  /((?:\W{0,4}(?:to|the|a|an|of|on|references?|referencing)\b){0,2}[\s:：=>→(（"'-]{0,6})((?:public|auth|dbo)\.)?(?=([\p{L}_][\p{L}\p{N}_]*)(?:\.(\w+)| ?\((\w*(?:id|code|key))\)|( [A-Z]?[a-z]+))?)/iu;
const POINTER = new RegExp(
  String.raw`(\b(?:references?|refs?|fk|foreign[ _]?key|links?|points)\b|→|->|外键|关联|参照)${TARGET.source}`,
  "giu",
);
/** A cell under "Foreign key" needs no word that points. */
const CELL = new RegExp(`^()${TARGET.source}`, "giu");

function targetsIn(field: Field, match: RegExpMatchArray): Target[] {
  const [, pointer = "", link = "", schema, table = "", dotted, bracketed, nextWord] = match;
  const column = dotted ?? bracketed;
  const isKeyWord = /^(?:$|fk|foreign|references$)/i.test(pointer);
  // A word that stands alone after a key word or an arrow, and is spelled as a table is.
  const isAlone = /^(?: on)?$/i.test(nextWord ?? "") && (isKeyWord || isIdentifier(field));
  const isTableLike = /→|[-=]>/.test(pointer + link) || /^[A-Z]|_|s$/.test(table);
  const isNamesake = nameKey(field.name) === `${nameKey(table)}id`;
  const isCertain = !!schema || isNamesake || (column ? isKeyWord || column === "id" : isAlone && isTableLike);
  return [...(nextWord ? [{ table: table + nextWord }] : []), { table, column, isCertain }];
}

/** The tables, with their columns, that a field's words point to: "FK -> users.id", "references orders(id)". */
export function targetsOf(field: Field): Target[] {
  const words = allWords(field).replace(/(?<=^|[\s(,;])(?=\w+\.(?:id|uuid)\b)/g, "→ ");
  const matches = [...(field.stated?.foreign?.matchAll(CELL) ?? []), ...words.matchAll(POINTER)];
  return matches.flatMap((match) => targetsIn(field, match));
}
