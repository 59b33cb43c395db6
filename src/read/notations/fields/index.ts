import { groupBy } from "../../../model/collections.js";
import type { Unread } from "../../../model/design.js";
import { type Block, type Document, textOf } from "../../markdown/document.js";
import { tableNameOf } from "../../names.js";
import { type Line, rowLine } from "../lines.js";
import type { Notation } from "../notation.js";
import { type Field, isForeign, isPrimary, saysReference } from "../schema/field.js";
import { entitiesOf, type Sketch } from "../schema/sketch.js";
import { areStored, isInEntitySection, isKeyField, isTransient, SCHEMA_WORD } from "../schema/stored.js";
import { entityName, headingSubjectOf, labelSubjectOf, subjectOf } from "../schema/subject.js";
import { isPlain } from "../tags.js";
import { unreadPart } from "../unread.js";
import { isKeyLine, listingIn, listingsOf } from "./fence.js";
import { fieldsOfLine } from "./line.js";
import { fieldsOfTable, listingsOfRows } from "./table.js";

interface Candidate {
  readonly block: Block;
  readonly name?: Line;
  readonly fields: readonly Field[];
  readonly others: readonly Line[];
  readonly notes?: readonly Line[];
}

function candidatesIn(block: Block): Candidate[] {
  if (block.kind === "table") {
    const listings = listingsOfRows(block);
    if (listings.length > 0) return listings.map((listing) => ({ block, ...listing }));
    const rows = fieldsOfTable(block) ?? [];
    const others = block.rows.filter((_, index) => rows[index]?.length === 0);
    return [{ block, fields: rows.flat(), others: others.map(rowLine) }];
  }
  if (block.kind === "list") {
    const lines = block.items.flatMap((item) => textOf(item)?.body ?? []);
    // Each item of such a list is a table, and is read as a paragraph.
    if (lines.filter((line) => listingIn(line, false)[0]?.fields.some(isPrimary)).length > 1) return [];
    const fields = lines.map((line) => (isKeyLine(line) ? [] : fieldsOfLine(line)));
    return [{ block, fields: fields.flat(), others: lines.filter((_, at) => fields[at]?.length === 0) }];
  }
  if (block.kind === "paragraph") {
    const isItem = block.item !== undefined && SCHEMA_WORD.test(block.headings[0]?.text ?? "");
    return block.sentences.flatMap((sentence) => listingIn(sentence, isItem)).map((listing) => ({ block, ...listing }));
  }
  const isListing = isPlain(block) || /^(?:sql|ya?ml)$/.test(block.language);
  return isListing ? listingsOf(block).map((listing) => ({ block, ...listing })) : [];
}

/** A list of names is one of fields when it gives types or keys, or names a key and little but identifiers. */
function listsFields({ block, name, fields, others }: Candidate, isDataDocument: boolean): boolean {
  const strays = others.filter((line) => !isKeyLine(line));
  if (fields.length > Math.max(1, strays.length) && isInEntitySection(block, fields)) return true;
  if (fields.length < 2 || strays.length > fields.length / 3) return false;
  const share = (test: (field: Field) => unknown): number => fields.filter(test).length / fields.length;
  // "Purpose: ...", "Indexes: ..." are remarks about an entity, whatever keys they mention.
  if (!fields.some(isKeyField) && share(({ name, type }) => !type && /^\p{Lu}\p{Ll}+$/u.test(name)) > 0.5) return false;
  const hasKey = fields.some((field) => isKeyField(field) || isForeign(field) || saysReference(field));
  const isNamedTable = name && block.headings.slice(0, 2).some(({ text }) => SCHEMA_WORD.test(text));
  const isTimestamped =
    block.kind === "list" &&
    fields.some(({ name }) => /_at$/.test(name)) &&
    /\bfields\b/i.test(block.headings[0]?.text ?? "");
  const isShaped =
    isNamedTable ||
    isTimestamped ||
    share(({ type }) => type) >= 0.5 ||
    (hasKey && (block.kind !== "fence" || share(isPrimary) > 0));
  // Under an entity's heading, a labelled list with no key describes a value that the entity holds.
  const isPart = block.kind === "list" && !hasKey && labelSubjectOf(block) && headingSubjectOf(block);
  // A row of a table of entities says by its header that these are stored.
  if (name && block.kind === "table") return hasKey || share(({ name }) => /_|[a-z][A-Z]/.test(name)) > 0;
  return isShaped && !isPart && areStored(fields, block, isDataDocument);
}

/** A table of bare field names is an entity's when its heading starts with the name of a table that the text uses. */
function tableNamedBy({ block, fields, others }: Candidate, codeWords: ReadonlySet<string>): Line | undefined {
  const [heading] = block.headings;
  const isOfColumns =
    block.kind === "table" && others.length === 0 && fields.filter(({ name }) => name.includes("_")).length > 1;
  if (!heading || !isOfColumns || isTransient(heading.text)) return undefined;
  const words = /^[\d.\s]*([A-Za-z][A-Za-z ]*)/.exec(heading.text)?.[1]?.trim().split(" ") ?? [];
  const names = [2, 1].map((length) => tableNameOf(words.slice(0, length).join(" ")));
  const text = names.find((name) => codeWords.has(name));
  return text ? { text, span: block.span } : undefined;
}

/** What is said after each block of fields, up to the next one, about keys over several columns. */
function notesAfter(document: Document, candidates: readonly Candidate[]): Map<Block, Line[]> {
  const owners = new Set(candidates.map(({ block }) => block));
  const notes = new Map<Block, Line[]>();
  let owner: Block | undefined;
  for (const block of document.blocks) {
    if (owners.has(block)) {
      owner = block;
      notes.set(block, []);
    }
    const section = owner?.headings[0];
    const isNear =
      block.headings.some((heading) => heading === section) ||
      /index|constraint|索引|约束/i.test(block.headings[0]?.text ?? "");
    if (!owner || !isNear || block === owner) continue;
    if (block.kind === "paragraph") notes.get(owner)?.push(...block.body.lines());
    if (block.kind === "table") notes.get(owner)?.push(...block.rows.map(rowLine));
  }
  return notes;
}

const NAME_AFTER =
  /^(?:the (?:\w+ above|above \w+)|this(?: table)?|these(?: columns| fields)?) (?:is|are|describes?|shows?|defines?|makes? up|belongs? to) (?:called |named |the )?`(\w+)`/i;

/** The blocks that the sentence after them names: "The table above is `recipes`." */
function namesGivenAfter(document: Document): Map<Block, string> {
  return new Map(
    document.all("paragraph").flatMap(({ previous, body }) => {
      const name = NAME_AFTER.exec(body.text)?.[1];
      return previous && name ? [[previous, name] as const] : [];
    }),
  );
}

/** Field tables, field lists and bare columns, under an entity's heading or label. */
export const fieldListings: Notation = (document, known) => {
  const isDataDocument = document.headings.some(({ depth, text }) => depth === 1 && SCHEMA_WORD.test(text));
  const codeWords = new Set(document.source.text.match(/(?<=`)[a-z_]{3,60}(?=`)/g));
  const candidates = document.blocks
    .flatMap((block) => (document.isRead(block) ? [] : candidatesIn(block)))
    .flatMap((candidate) => {
      if (listsFields(candidate, isDataDocument)) return candidate;
      const name = tableNamedBy(candidate, codeWords);
      return name ? { ...candidate, name } : [];
    });
  const notes = notesAfter(document, candidates);
  const namedAfter = namesGivenAfter(document);
  const sketches: Sketch[] = [];
  const unread: Unread[] = [];
  for (const [block, listings] of groupBy(candidates, (candidate) => candidate.block)) {
    if (block.kind !== "paragraph") document.markRead(block);
    for (const { name: title, fields, others, notes: own = [] } of listings) {
      const written = title?.text ?? namedAfter.get(block) ?? subjectOf(block, known);
      const name = written && entityName(written);
      if (!name) {
        unread.push({
          span: block.span,
          about: "schema",
          reason: "these are fields, but no heading or label names their entity",
        });
        continue;
      }
      sketches.push({
        name,
        span: title?.span ?? block.span,
        fields,
        notes: [...others, ...own, ...(notes.get(block) ?? [])],
      });
      const strays = others.filter((line) => !isKeyLine(line) && /\p{L}/u.test(line.text));
      unread.push(...strays.map((line) => unreadPart(line, "other", `this is not read as a field of ${name}`)));
    }
  }
  return candidates.length > 0 ? [{ rank: "exact", entities: entitiesOf(sketches, known), unread }] : [];
};
