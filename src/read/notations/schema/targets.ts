import { nameKey } from "../../names.js";
import { allWords, type Field, isIdentifier, saysReference } from "./field.js";

interface Target {
  readonly table: string;
  readonly column?: string;
  /** Written so that it can only be a table, even one that the document does not define. */
  readonly isCertain?: boolean;
}

const POINTER =
  /(\b(?:references?|refs?|fk|foreign[ _]?key|links?|points)\b|→|->|外键|关联|参照)((?:\W{0,4}(?:to|the|a|an|of|on|references?|referencing)\b){0,2}[\s:：=>→(（"'-]{0,6})((?:public|auth|dbo)\.)?(?=([\p{L}_][\p{L}\p{N}_]*)(?:\.(\w+)| ?\((\w*(?:id|code|key))\)|( [A-Z]?[a-z]+))?)/giu;

function targetsIn(field: Field, match: RegExpMatchArray): Target[] {
  const [, pointer = "", link = "", schema, table = "", dotted, bracketed, nextWord] = match;
  // In `Inventory.Copy` the first name is a module.
  if (dotted && /^[A-Z][a-z]/.test(dotted) && !/(?:id|code|key)$/i.test(dotted))
    return [{ table: dotted, isCertain: true }];
  const column = dotted ?? bracketed;
  const isKeyWord = /^(?:fk|foreign|references$)/i.test(pointer);
  const isTableLike =
    link === " " && !nextWord && (table.includes("_") || nameKey(field.name) === `${nameKey(table)}id`);
  const isPointedAt =
    isKeyWord &&
    (/→|[-=]>/.test(link) || isTableLike || (/to\s*$/.test(link) && /^[A-Z]|_|s$/.test(table) && !nextWord));
  const isSql =
    /^references$/i.test(pointer) && link === " " && /^[a-z_]+s$/.test(table) && /^(?: on)?$/i.test(nextWord ?? "");
  const isNamesake = saysReference(field) && nameKey(field.name) === `${nameKey(table)}id`;
  const isArrowed = /→|->/.test(pointer) && isIdentifier(field) && /^[a-z_]+s$/.test(table) && !nextWord;
  const isCertain =
    Boolean(schema) ||
    isArrowed ||
    isNamesake ||
    isSql ||
    isPointedAt ||
    (column !== undefined && (isKeyWord || column === "id"));
  return [...(nextWord ? [{ table: table + nextWord }] : []), { table, column, isCertain }];
}

/** The tables, with their columns, that a field's words point to: "FK -> users.id", "references orders(id)". */
export function targetsOf(field: Field): Target[] {
  const words = allWords(field).replace(/(?<=^|[\s(,;])(?=\w+\.(?:id|uuid)\b)/g, "→ ");
  return [...words.matchAll(POINTER)].flatMap((match) => targetsIn(field, match));
}
