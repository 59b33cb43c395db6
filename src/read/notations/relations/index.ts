import type { EntityDraft } from "../../draft.js";
import type { Block } from "../../markdown/document.js";
import { blanked } from "../../markdown/passage.js";
import { type Line, rowLine } from "../lines.js";
import type { Known, Notation } from "../notation.js";
import { leadOf } from "../placement.js";
import { deletePolicyOf, referenceTo } from "../schema/reference.js";
import { isOverEntities } from "../schema/stored.js";
import { headingSubjectOf } from "../schema/subject.js";
import { isPlain } from "../tags.js";
import { parentsInDefinition, type Relation, relationsIn } from "./phrases.js";

const ANNOUNCED =
  /relation|entities|domain model|associations|foreign keys?|\bfks?\b|\berd?\b|relaci[oó]n|beziehung|关系|关联|外键|관계|외래|リレーション/i;
const MAX_LINE = 300;
/** How many lines a branch may stand below its entity. */
const MAX_REACH = 60;

const DRAWN = /^\s*([A-Za-z]\w+)[\s(]+[1N*][\s)]*[-─—]+[<>]?[\s(]*[1N*][\s)]+([A-Za-z]\w+)/;

function linesOf(block: Block): Line[] {
  if (block.kind === "table") return block.rows.map(rowLine);
  if (block.kind === "paragraph") return block.body.lines().flatMap((line) => line.split(/[;；]|\.\s/g));
  return block.kind === "fence" && isPlain(block) ? block.body.lines() : [];
}

function isAnnounced(block: Block): boolean {
  const start = block.kind === "paragraph" ? block.body.text.slice(0, 20) : "";
  return (
    ANNOUNCED.test(`${leadOf(block)} ${block.headings[0]?.text} ${start}`) ||
    /^(?:associations|relationships)$/i.test(block.headings[1]?.text ?? "") ||
    (block.kind === "paragraph" && isOverEntities(block.headings[1]))
  );
}

/** Lines that do nothing but relate two names are a diagram, and declare them. */
function drawnIn(block: Block): EntityDraft[] {
  return (block.kind === "fence" ? linesOf(block) : []).flatMap(({ text, span }) =>
    (DRAWN.exec(text)?.slice(1) ?? []).map((name) => ({ name, span, sketched: true })),
  );
}

/** In a tree, a branch hangs from the entity above it, on the nearest line that starts further left. */
function branchOwner(lines: readonly Line[], at: number, known: Known): string | undefined {
  const column = /^[\s│|]*(?=[├└+])/.exec(lines[at]?.text ?? "")?.[0].length;
  if (column === undefined) return undefined;
  const above = lines
    .slice(Math.max(0, at - MAX_REACH), at)
    .findLast(({ text }) => /\p{L}/u.test(text) && text.search(/[^\s│|]/) < Math.max(1, column));
  const text = above?.text.replace(/\([^()]*\)/g, blanked) ?? "";
  const reach = column + text.slice(column).search(/\W|$/);
  return known.entitiesIn(text.slice(0, reach)).at(-1) ?? known.entitiesIn(text)[0];
}

/** A drawn line such as "a --< b --< c" gives a link for each two neighbours. */
function linksOf(text: string, known: Known): string[] {
  const names = [...text.replace(/\([^()]{3,}\)/g, blanked).matchAll(/\w+/g)].filter(([word]) =>
    known.entities.get(word),
  );
  const links = names.slice(1).map(({ 0: name, index }, at) => text.slice(names[at]?.index, index + name.length));
  return links.length > 1 && links.every((link) => /[-─—]{2}/.test(link)) ? links : [text];
}

function relationsOf(block: Block, known: Known): (Relation & { readonly line: Line })[] {
  const above = { ...block, headings: block.headings.slice(1) };
  const subject = [block, above].map((each) => known.entities.get(headingSubjectOf(each) ?? "")).find(Boolean);
  return linesOf(block).flatMap((line, at, lines) => {
    const text = line.text.length < MAX_LINE ? line.text.replaceAll("`", "") : "";
    const owner = branchOwner(lines, at, known) ?? subject;
    const stated = linksOf(text, known).flatMap((link) => relationsIn(link, owner, known));
    return (stated.length > 0 ? stated : parentsInDefinition(text, known)).map((relation) => ({ ...relation, line }));
  });
}

/** "Belongs to User", "users 1 --- N orders" and "`user_id` → users", under a label or heading that says relations. */
export const relationLines: Notation = (document, known) => {
  const blocks = document.blocks.filter((block) => !document.isRead(block) && isAnnounced(block));
  const drawn = blocks.flatMap(drawnIn);
  for (const { name } of drawn) known.entities.add(name, name);
  const relations = blocks.flatMap((block) => {
    const found = relationsOf(block, known);
    const worded = linesOf(block).filter(({ text }) => /\p{L}/u.test(text));
    if (block.kind === "fence" && found.length > 0 && found.length >= worded.length) document.markRead(block);
    return found;
  });
  // "Has many" on one side may be half of a many-to-many that the other side names.
  const pairOf = ({ child, parent }: Relation): string => [child, parent].sort().join("\n");
  const mutual = new Set(relations.filter((relation) => relation.isManyToMany).map(pairOf));
  const amendments = relations
    .filter((relation) => !mutual.has(pairOf(relation)) && !known.isDefined(relation.child))
    .map(({ child, parent, column, line: { text, span } }): EntityDraft => {
      return { name: child, span, references: [referenceTo(parent, span, deletePolicyOf(text), column)] };
    });
  return amendments.length > 0 ? [{ rank: "loose", entities: drawn, amendments }] : [];
};
