import type { EntityDraft } from "../draft.js";
import type { Block } from "../markdown/document.js";
import { type Line, rowLine } from "./lines.js";
import type { Known, Notation } from "./notation.js";
import { leadOf } from "./placement.js";
import { deletePolicyOf, referenceTo } from "./schema/reference.js";
import { headingSubjectOf } from "./schema/subject.js";
import { isPlain } from "./tags.js";

interface Relation {
  readonly child: string;
  readonly parent: string;
  readonly column?: string;
  readonly isManyToMany?: boolean;
}

const ANNOUNCED =
  /relation|entities|domain model|associations|foreign keys?|\bfks?\b|\berd?\b|relaci[oó]n|beziehung|关系|关联|外键|관계|외래|リレーション/i;
const MAX_LINE = 300;

const MANY = String.raw`(?:[nm*]|many|[01]\.\.[n*])`;
const LINK = String.raw`[\s)\]"]*(?:[:：对]|[-─—=<>→←↔]+)[\s(["]*`;
const numbered = (left: string, right: string): string => String.raw`(?<![\w.])${left}${LINK}${right}(?![\w.])`;
/** Which side of each phrase is the child. The first that fits counts. */
const PHRASES: readonly (readonly ["left" | "right" | "neither", RegExp])[] = [
  [
    "neither",
    new RegExp(`many[-_ ]?to[-_ ]?many|belongs? to (?:one or more|many|multiple)|多对多|${numbered(MANY, MANY)}`, "i"),
  ],
  [
    "left",
    new RegExp(
      String.raw`many[-_ ]?to[-_ ]?one|belongs?[ _]?to|owned by|多对一|属于|>[-─—]{2}|\}[o|][-.]{2}|${numbered(MANY, "1")}`,
      "i",
    ),
  ],
  [
    "right",
    new RegExp(
      String.raw`one[-_ ]?to[-_ ]?many|(?:has|have|contains?|owns?|associated with)[ _]?(?:many|multiple|several|(?:one|zero) or (?:more|many))|一对多|[-─—]{2}<|[-.]{2}[o|]\{|${numbered("1", MANY)}`,
      "i",
    ),
  ],
  ["left", /\b(?:references|refers to|is (?:a )?(?:part|child) of)\b/i],
  ["right", /\b(?:is|are) referenced by\b/i],
  ["right", /has[ _]?one\b|(?<=\w[\s(]+)1\)?\s*[-─—]+\s*\(?1(?![\w.])/i],
];
const FOREIGN_KEY = /(?:(\w+)\.)?(\w+(?:_id|Id|_by))\)?\s*(?:→|->|references?)\s*(\w+)/i;
const DRAWN = /^\s*([A-Za-z]\w+)[\s(]+[1N*][\s)]*[-─—]+[<>]?[\s(]*[1N*][\s)]+([A-Za-z]\w+)/;

function relationsIn(text: string, owner: string | undefined, known: Known): Relation[] {
  const [, table, column, target = ""] = FOREIGN_KEY.exec(text) ?? [];
  const [keyed, referred] = [table ? known.entities.get(table) : owner, known.entities.get(target)];
  const [side, phrase] = PHRASES.find(([, pattern]) => pattern.test(text)) ?? [];
  if (keyed && referred && (table || side !== "right")) return [{ child: keyed, parent: referred, column }];
  const match = phrase?.exec(text);
  if (!match) return [];
  const withoutAsides = (part: string): string => part.replace(/\([^()]*\)|\b(?:via|through|as|for)\b.*/g, " ");
  const [before, after] = [text.slice(0, match.index), text.slice(match.index + match[0].length)];
  const [left, right] = [known.entitiesIn(before), known.entitiesIn(withoutAsides(after))];
  // "User → Order (1:N)" and "One-to-many: User → Order" name both on one side of the phrase.
  const isPaired = (names: string[], part: string): boolean =>
    names.length > 1 && /→|->|↔|\||\s(?:to|-|—)\s/.test(part);
  const paired = isPaired(left, before) ? left : left.length === 0 && isPaired(right, after) ? right : undefined;
  const isLabelled = !paired && right.length === 0 && left.length === 1;
  const [one, other] = paired ?? (isLabelled ? [owner, left[0]] : [left.at(-1) ?? owner, right[0]]);
  if (!one || !other || (one === other && !/parent|self|child/i.test(text))) return [];
  if (side === "neither") return [{ child: one, parent: other, isManyToMany: true }];
  return [side === "left" ? { child: one, parent: other } : { child: other, parent: one }];
}

/** "A **delivery** is the per-event, per-channel record": what an entity has exactly one of is its parent. */
function parentsInDefinition(text: string, known: Known): Relation[] {
  const [, name = "", rest = ""] =
    /^(?:an?|each|every) (.{2,40}?) (?:is|records|represents|belongs)\b(.*)/is.exec(text) ?? [];
  const child = known.entities.get(name);
  return [...rest.matchAll(/\b(?:per|(?<!or )one|a single)[- ](\w+)/gi)].flatMap(([, word = ""]) => {
    const parent = known.entities.get(word);
    return child && parent && parent !== child ? { child, parent } : [];
  });
}

function linesOf(block: Block): Line[] {
  if (block.kind === "table") return block.rows.map(rowLine);
  if (block.kind === "paragraph") return block.body.lines().flatMap((line) => line.split(/[;；]|\.\s/g));
  return block.kind === "fence" && isPlain(block) ? block.body.lines() : [];
}

/** "Belongs to User", "users 1 --- N orders" and "`user_id` → users", under a label or heading that says relations. */
export const relationLines: Notation = (document, known) => {
  const blocks = document.blocks.filter(
    (block) =>
      !document.isRead(block) &&
      ANNOUNCED.test(
        `${leadOf(block)} ${block.headings[0]?.text} ${block.kind === "paragraph" ? block.body.text.slice(0, 20) : ""}`,
      ),
  );
  const lines = blocks.flatMap((block) =>
    linesOf(block)
      .filter(({ text }) => text.length < MAX_LINE)
      .map((line) => ({ block, line })),
  );
  // Lines that do nothing but relate two names are a diagram, and declare them.
  const drawn = lines.flatMap(({ block, line }) =>
    (block.kind === "fence" ? (DRAWN.exec(line.text)?.slice(1) ?? []) : []).map((name) => ({
      name,
      span: line.span,
      sketched: true,
    })),
  );
  for (const { name } of drawn) known.entities.add(name, name);
  const relations = lines.flatMap(({ block, line }) => {
    const above = { ...block, headings: block.headings.slice(1) };
    const owner = [block, above].map((each) => known.entities.get(headingSubjectOf(each) ?? "")).find(Boolean);
    const text = line.text.replaceAll("`", "");
    const stated = relationsIn(text, owner, known);
    return (stated.length > 0 ? stated : parentsInDefinition(text, known)).map((relation) => ({ ...relation, line }));
  });
  // "Has many" on one side may be half of a many-to-many that the other side names.
  const pairOf = ({ child, parent }: Relation): string => [child, parent].sort().join("\n");
  const mutual = new Set(relations.filter((relation) => relation.isManyToMany).map(pairOf));
  const amendments = relations
    .filter((relation) => !mutual.has(pairOf(relation)) && !known.isDefined(relation.child))
    .map(
      ({ line, ...relation }): EntityDraft => ({
        name: relation.child,
        span: line.span,
        references: [referenceTo(relation.parent, line.span, deletePolicyOf(line.text), relation.column)],
      }),
    );
  return amendments.length > 0 ? [{ rank: "loose", entities: drawn, amendments }] : [];
};
