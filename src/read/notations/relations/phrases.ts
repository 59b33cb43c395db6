import type { Known } from "../notation.js";

export interface Relation {
  readonly child: string;
  readonly parent: string;
  readonly column?: string;
  readonly isManyToMany?: boolean;
}

const MANY = String.raw`(?:[nm*]|many|[01]\.\.[n*])`;
const LINK = String.raw`[\s)\]"]*(?:[:：对]|[-─—=<>→←↔]+)[\s(["]*`;
const numbered = (left: string, right: string): string => String.raw`(?<![\w.])${left}${LINK}${right}(?![\w.])`;
/** Which side of each phrase is the child. The first that fits counts. */
const PHRASES: readonly (readonly ["left" | "right" | "neither", RegExp])[] = [
  [
    "neither",
    new RegExp(
      `many[-_ ]?to[-_ ]?many|has_many(?=.*through:)|belongs? to (?:one or more|many|multiple)|多对多|${numbered(MANY, MANY)}`,
      "i",
    ),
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
  ["left", /\b(?:references|refers to|foreign key (?:to|of|that links to)|is (?:a )?(?:part|child) of)\b/i],
  ["right", /\b(?:is|are) referenced by\b/i],
  ["right", /has[ _]?one\b|(?<=\w[\s(]+)1\)?\s*[-─—]+\s*\(?1(?![\w.])/i],
];
const FOREIGN_KEY = /(?:(\w+)\.)?(\w+(?:_id|Id|_by))\)?\s*(?:→|->|references?)\s*(\w+)/i;

const isPaired = (names: readonly string[], part: string): boolean =>
  names.length > 1 && /→|->|↔|\||\s(?:to|-|—)\s/.test(part);

/** The entities that follow a phrase: the first, and those that it is listed with. */
function listedIn(text: string, known: Known): string[] {
  const [first = "", ...others] = text.split(/,\s*(?:and\s)?|\sand\s/);
  const end = others.findIndex((part) => !known.entities.get(part.replace(/^\s*(?:many|multiple|several)\s/, "")));
  return [
    known.entitiesIn(first)[0] ?? known.entitiesIn(text)[0] ?? [],
    ...others.slice(0, end < 0 ? undefined : end).map((part) => known.entitiesIn(part)),
  ].flat();
}

/** The entities on the left and the right of a phrase. `owner` stands in for a side that is left out. */
function pairsAround(before: string, after: string, owner: string | undefined, known: Known): [string, string][] {
  const rest = after.replace(/\([^()]*\)|\b(?:via|through|as|for)\b.*/g, " ");
  const [left, right] = [known.entitiesIn(before), known.entitiesIn(rest)];
  const pairs = (one: string | undefined, others: readonly string[]): [string, string][] =>
    one ? others.map((other) => [one, other]) : [];
  // "User → Order (1:N)" and "One-to-many: User → Order" name both on one side of the phrase.
  if (isPaired(left, before)) return pairs(left[0], left.slice(1, 2));
  if (left.length === 0 && isPaired(right, after)) return pairs(right[0], right.slice(1, 2));
  // In "Orders: one-to-many" the name is a label, and no subject.
  if (right.length === 0 && left.length === 1 && /[^\w\s]\s*$/.test(before)) return pairs(owner, left);
  return pairs(left.at(-1) ?? owner, listedIn(rest, known));
}

export function relationsIn(text: string, owner: string | undefined, known: Known): Relation[] {
  const [, table, column, target = ""] = FOREIGN_KEY.exec(text) ?? [];
  const [keyed, referred] = [table ? known.entities.get(table) : owner, known.entities.get(target)];
  const [side, phrase] = PHRASES.find(([, pattern]) => pattern.test(text)) ?? [];
  if (keyed && referred && (table || side !== "right")) return [{ child: keyed, parent: referred, column }];
  const match = phrase?.exec(text);
  if (!match) return [];
  const pairs = pairsAround(text.slice(0, match.index), text.slice(match.index + match[0].length), owner, known);
  return pairs
    .filter(([one, other]) => one !== other || /parent|self|child/i.test(text))
    .map(([one, other]) =>
      side === "right"
        ? { child: other, parent: one }
        : { child: one, parent: other, isManyToMany: side === "neither" },
    );
}

/** "A **delivery** is the per-event, per-channel record": what an entity has exactly one of is its parent. */
export function parentsInDefinition(text: string, known: Known): Relation[] {
  const [, name = "", rest = ""] =
    /^(?:an?|each|every) (.{2,40}?) (?:is|records|represents|belongs)\b(.*)/is.exec(text) ?? [];
  const child = known.entities.get(name);
  return [...rest.matchAll(/\b(?:per|(?<!or )one|a single)[- ](\w+)/gi)].flatMap(([, word = ""]) => {
    const parent = known.entities.get(word);
    return child && parent && parent !== child ? { child, parent } : [];
  });
}
