import type { Key, Reference } from "../../../../model/entity.js";
import type { Span } from "../../../../model/source.js";
import type { EntityDraft } from "../../../draft.js";
import { NameIndex, nameKey, spellingKey, wordsOf } from "../../../names.js";
import type { Line } from "../../blocks.js";
import type { Known } from "../../notation.js";
import { allWords, columnOf, type Field, isForeign, isPrimary, isUnique } from "./field.js";
import { deletePolicyOf, referenceTo, targetsOf } from "./reference.js";

/** An entity as a field table, a list or a diagram shows it. */
export interface Sketch {
  readonly name: string;
  readonly span: Span;
  readonly fields: readonly Field[];
  /** Text beside the fields that may give keys over several of them. */
  readonly notes?: readonly Line[];
}

/** With `byKey`, `slot` also finds the entity whose primary key is `slot_id`. */
export type EntityFinder = (name: string, byKey?: true) => string | undefined;

/** Finds an entity among those that are being read and those read before. */
export function entityFinder(sketches: readonly Sketch[], known: Known): EntityFinder {
  const index = NameIndex.of(sketches, nameKey);
  const keyedBy = (name: string): Sketch[] =>
    sketches.filter(({ fields }) => nameKey(fields.find(isPrimary)?.name ?? "") === `${nameKey(name)}id`);
  return (name, byKey) => index.get(name)?.name ?? known.entities.get(name) ?? (byKey && keyedBy(name)[0]?.name);
}

/** The entity that a column's name points to: `author_user_id` to users. */
export function parentByName(column: string, owner: string, find: EntityFinder, isMarked?: true): string | undefined {
  const words = wordsOf(column)
    .join("_")
    .replace(/^(?:id|fk)_|_(?:id|fk|uuid|code|key|no)$/g, "")
    .split("_");
  const found = words.map((_, index) => find(words.slice(index).join("_"), isMarked)).find(Boolean);
  return found ?? (words.join() === "parent" ? owner : undefined);
}

function referenceOf(field: Field, owner: string, find: EntityFinder): Reference[] {
  const targets = targetsOf(field);
  const words = `${field.marks} ${field.remark}`;
  const isMarked = isForeign(field) || /\breferences\b/i.test(field.marks);
  const onDelete = deletePolicyOf(field.stated?.onDelete ?? allWords(field));
  if (!isMarked && !/(?:id|code|key|by)$/i.test(field.name)) return [];
  const target = targets.find(({ table }) => find(table)) ?? targets.find(({ isCertain }) => isCertain);
  const parent = target
    ? (find(target.table) ?? target.table)
    : isMarked && parentByName(field.name, owner, find, true);
  if (!parent || (isPrimary(field) && parent === owner)) return [];
  const enforced = !/\b(?:no|not an?|without|logical|soft) (?:fk|foreign key|reference|constraint)|逻辑外键|논리/i.test(
    words,
  );
  const parentColumns = target?.column ? [target.column] : [];
  return [{ ...referenceTo(parent, field.span, onDelete, field.name), parentColumns, enforced }];
}

const KEY_NOTE =
  /(primary key|\bpk\b|主键|unique|\buk\b|唯一|유니크)[^()（）\n]{0,60}[(（]([^()（）]{1,200})[)）]|\(([^()]{1,200})\)[^()\n]{0,20}?(primary key|\bpk\b|unique|唯一)/gi;

function notedKeys({ fields, notes = [] }: Sketch): Key[] {
  const names = new Map(fields.map(({ name }) => [spellingKey(name), name]));
  return notes.flatMap(({ text, span }) =>
    [...text.replaceAll("`", "").matchAll(KEY_NOTE)].flatMap((match): Key[] => {
      const written = (match[2] ?? match[3] ?? "").split(/[,+，]/);
      const columns = written.flatMap((name) => names.get(spellingKey(name.trim())) ?? []);
      const kind = /^(?:p|主)/i.test(match[1] ?? match[4] ?? "") ? "primary" : "unique";
      return columns.length === written.length && !/\bwhere\b|partial/i.test(text) ? [{ kind, span, columns }] : [];
    }),
  );
}

export function entityOf(sketch: Sketch, find: EntityFinder): EntityDraft {
  const { name, span, fields } = sketch;
  const primary = fields.filter(isPrimary);
  const keys: Key[] = [
    ...notedKeys(sketch),
    ...primary
      .slice(0, 1)
      .map(({ span }) => ({ kind: "primary" as const, span, columns: primary.map((field) => field.name) })),
    ...fields
      .filter((field) => isUnique(field) && !isPrimary(field))
      .map((field) => ({ kind: "unique" as const, span: field.span, columns: [field.name] })),
  ];
  const references = fields.flatMap((field) => referenceOf(field, name, find));
  return { name, span, sketched: true, columns: fields.map(columnOf), keys, references };
}

export function entitiesOf(sketches: readonly Sketch[], known: Known): EntityDraft[] {
  const find = entityFinder(sketches, known);
  return sketches.map((sketch) => entityOf(sketch, find));
}
