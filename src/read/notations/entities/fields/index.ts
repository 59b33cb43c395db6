import { groupBy } from "../../../../model/collections.js";
import type { Unread } from "../../../../model/design.js";
import type { Block, Document } from "../../../markdown/document.js";
import { type Line, linesIn, unreadPart } from "../../blocks.js";
import type { Notation } from "../../notation.js";
import { entitiesOf, type Sketch } from "../schema/sketch.js";
import { entityName, subjectOf } from "../schema/subject.js";
import { SCHEMA_WORD } from "../schema/words.js";
import { isKeyLine, type Listing, listingsIn } from "./listing.js";
import { listsFields } from "./stored.js";

type Candidate = Listing & { readonly block: Block };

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
    if (block.kind !== "fence")
      notes.get(owner)?.push(...(block.kind === "paragraph" ? block.body.lines() : linesIn(block)));
  }
  return notes;
}

/** "The table above is `recipes`." */
const NAME_AFTER =
  /^(?:the (?:\w+ above|above \w+)|this(?: table)?|these(?: columns| fields)?) (?:is|are|describes?|shows?|defines?|makes? up|belongs? to) (?:called |named |the )?`(\w+)`/i;

/** Field tables, field lists and bare columns, under an entity's heading or label. */
export const fieldListings: Notation = (document, known) => {
  const isDataDocument = document.headings.some(({ depth, text }) => depth === 1 && SCHEMA_WORD.test(text));
  const candidates = document.blocks
    .flatMap((block) => (document.isRead(block) ? [] : listingsIn(block).map((listing) => ({ block, ...listing }))))
    .filter((candidate) => listsFields(candidate, candidate.block, isDataDocument));
  const notes = notesAfter(document, candidates);
  const following = new Map(document.all("paragraph").map(({ previous, body }) => [previous, body.text]));
  const sketches: Sketch[] = [];
  const unread: Unread[] = [];
  for (const [block, listings] of groupBy(candidates, (candidate) => candidate.block)) {
    if (block.kind !== "paragraph") document.markRead(block);
    for (const { name: title, fields, others, notes: own = [] } of listings) {
      const written = title?.text ?? NAME_AFTER.exec(following.get(block) ?? "")?.[1] ?? subjectOf(block, known);
      const name = written && entityName(written);
      if (!name) {
        const reason = "these are fields, but no heading or label names their entity";
        unread.push({ span: block.span, about: "schema", reason });
        continue;
      }
      const remarks = [...others, ...own, ...(notes.get(block) ?? [])];
      sketches.push({ name, span: title?.span ?? block.span, fields, notes: remarks });
      const strays = others.filter((line) => !isKeyLine(line) && /\p{L}/u.test(line.text));
      unread.push(...strays.map((line) => unreadPart(line, "other", `this is not read as a field of ${name}`)));
    }
  }
  return candidates.length > 0 ? [{ rank: "exact", entities: entitiesOf(sketches, known), unread }] : [];
};
