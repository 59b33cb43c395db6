import type { EntityDraft } from "../../draft.js";
import type { Block } from "../../markdown/document.js";
import { blanked } from "../../markdown/passage.js";
import { type Line, leadOf, linesIn } from "../blocks.js";
import type { Known, Notation } from "../notation.js";
import { deletePolicyOf, referenceTo } from "./schema/reference.js";
import { headingSubjectOf, isOverEntities } from "./schema/subject.js";

const ANNOUNCED =
  /relation|entities|domain model|associations|foreign keys?|\bfks?\b|\berd?\b|relaci[oó]n|beziehung|关系|关联|外键|관계|외래|リレーション/i;
const MAX_LINE = 300;
/** How many lines a branch may stand below its entity. */
const MAX_REACH = 60;

const MANY = String.raw`(?:[nm*]|many|[01]\.\.[n*])`;
const numbered = (left: string, right: string): string =>
  String.raw`(?<![\w.])${left}[\s)\]"]*(?:[:：对]|[-─—=<>→←↔]+)[\s(["]*${right}(?![\w.])`;
/** Which side of each phrase is the child. The first that fits counts. */
const PHRASES = Object.entries({
  neither: `many[-_ ]?to[-_ ]?many|belongs? to (?:one or more|many|multiple)|多对多|${numbered(MANY, MANY)}`,
  left: String.raw`many[-_ ]?to[-_ ]?one|belongs?[ _]?to|owned by|\breferences\b(?! (?:it|them)\b)|foreign key to|多对一|>[-─—]{2}|${numbered(MANY, "1")}`,
  right: String.raw`one[-_ ]?to[-_ ]?many|(?:has|have|contains?|owns?)[ _]?(?:many|multiple|several|one\b|zero or more)|一对多|[-─—]{2}<|${numbered("1", MANY)}`,
}).map(([side, words]) => ({ side, words: new RegExp(words, "i") }));

interface Link {
  readonly child: string;
  readonly parent: string;
  readonly isManyToMany: boolean;
}

/** The entities on the two sides of a phrase. `owner` stands in for a left side that is left out. */
function linksIn(text: string, owner: string | undefined, known: Known): Link[] {
  const { side, words } = PHRASES.find((phrase) => phrase.words.test(text)) ?? {};
  const [before = "", after = ""] = words ? text.split(words) : [];
  const [left, right] = [before, after.replace(/\([^()]*\)|\b(?:via|through|as|for)\b.*/g, "")].map((part) =>
    known.entitiesIn(part),
  );
  // "User → Order (1:N)" names both before the phrase.
  const [one, ...others] = right?.length
    ? [left?.at(-1) ?? owner, ...right.slice(0, /\sand\s/.test(after) ? undefined : 1)]
    : (left ?? []);
  return others.flatMap((other) => {
    const [child, parent] = side === "right" ? [other, one] : [one, other];
    return child && parent && child !== parent ? { child, parent, isManyToMany: side === "neither" } : [];
  });
}

/** In a tree, a branch hangs from the entity above it, on the nearest line that starts further left. */
function branchOwner(lines: readonly Line[], at: number, known: Known): string | undefined {
  const column = /^[\s│|]*(?=[├└+])/.exec(lines[at]?.text ?? "")?.[0].length;
  if (column === undefined) return undefined;
  const isAbove = ({ text }: Line): boolean => /\p{L}/u.test(text) && text.search(/[^\s│|]/) < Math.max(1, column);
  return known.entitiesIn(lines.slice(Math.max(0, at - MAX_REACH), at).findLast(isAbove)?.text ?? "")[0];
}

/** A drawn line such as "a --< b --< c" is a line for each two neighbours. */
function neighboursIn(text: string, known: Known): string[] {
  const names = [...text.replace(/\([^()]{3,}\)/g, blanked).matchAll(/\w+/g)].filter(([word]) =>
    known.entities.get(word),
  );
  const pairs = names.slice(1).map(({ 0: name, index }, at) => text.slice(names[at]?.index, index + name.length));
  return pairs.length > 1 && pairs.every((pair) => /[-─—]{2}/.test(pair)) ? pairs : [text];
}

function isAnnounced(block: Block): boolean {
  const start = block.kind === "paragraph" ? block.body.text.slice(0, 20) : "";
  return ANNOUNCED.test(`${leadOf(block)} ${block.headings[0]?.text} ${start}`) || isOverEntities(block.headings[1]);
}

/** "Belongs to User" and "users 1 --- N orders", under a label or heading that says relations. */
export const relationLines: Notation = (document, known) => {
  const blocks = document.blocks.filter((block) => !document.isRead(block) && isAnnounced(block));
  const links = blocks.flatMap((block) => {
    const subject = known.entities.get(headingSubjectOf(block) ?? "");
    const lines = linesIn(block).filter(({ text }) => /\p{L}/u.test(text));
    const found = lines.flatMap(({ text, span }, at) =>
      neighboursIn(text.length < MAX_LINE ? text.replaceAll("`", "") : "", known)
        .flatMap((part) => linksIn(part, branchOwner(lines, at, known) ?? subject, known))
        .map((link) => ({ ...link, span, reference: referenceTo(link.parent, span, deletePolicyOf(text)) })),
    );
    if (block.kind === "fence" && found.length > 0 && found.length >= lines.length) document.markRead(block);
    return found;
  });
  // "Has many" on one side may be half of a many-to-many that the other side names.
  const pairOf = ({ child, parent }: Link): string => [child, parent].sort().join("\n");
  const mutual = new Set(links.filter((link) => link.isManyToMany).map(pairOf));
  const amendments = links
    .filter((link) => !mutual.has(pairOf(link)) && !known.isDefined(link.child))
    .map(({ child, span, reference }): EntityDraft => ({ name: child, span, references: [reference] }));
  return amendments.length > 0 ? [{ rank: "loose", amendments }] : [];
};
