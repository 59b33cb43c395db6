import type { Span } from "../../../model/source.js";
import type { Passage } from "../../markdown/document.js";
import { labelLines } from "../diagram.js";
import type { Line } from "../lines.js";
import type { Field } from "../schema/field.js";

export interface DrawnEntity {
  name: string;
  readonly span: Span;
  readonly fields: Field[];
  readonly notes: Passage[];
}

type Cardinality = "one" | "optional" | "many";

export interface Relationship {
  readonly ends: readonly [RelationshipEnd, RelationshipEnd];
  readonly label: string;
  readonly span: Span;
}

export interface RelationshipEnd {
  readonly entity: DrawnEntity;
  /** How many rows of this entity one row at the other end has. */
  readonly cardinality?: Cardinality;
  readonly column?: string;
  /** As drawn at this end: a crow's foot, a diamond or an arrowhead. */
  readonly marks: string;
}

export const ID = String.raw`"[^"]+"|[\p{L}\p{N}_]+(?:[.-][\p{L}\p{N}_]{2,})*`;
const END = String.raw`(${ID})(?:::(\w+))?`;
const WORDS = String.raw`one or (?:zero|more|many)|zero or (?:one|more|many)|only one|many(?:\([01]\))?|one|[01]\+|1`;
const SHAFT = String.raw`[-.]+(?:\[[^\]]*\]|(?:up|down|left|right|[udlr])(?=[-.]))?[-.]*`;
const RELATIONSHIP = new RegExp(
  String.raw`^${END}\s*(?:"([^"]*)"\s*)?([|}{o*<]{1,2}|(?<=\s)(?:${WORDS}))?\s*(?:${SHAFT}|(?:optionally )?to\s)\s*([|}{o*>]{1,2}(?=[\s"])|[|o][|{}]|[{>]|(?:${WORDS})(?=\s))?\s*(?:"([^"]*)"\s+(?!:))?${END}\s*(?::(.*))?$`,
  "u",
);

function cardinalityOf(marks = "", count = ""): Cardinality | undefined {
  if (/[{}]|many|more|\+/.test(marks) || /[*nm]|many|[2-9]|\d\d/i.test(count)) return "many";
  if (/\|o|o\||zero/.test(marks) || /^0/.test(count)) return "optional";
  return /\||one|1/.test(marks) || count ? "one" : undefined;
}

/** The line between two boxes. `entityOf` gives the box of a name as it is written. */
export function relationshipOf(
  { text, span }: Line,
  entityOf: (written: string) => DrawnEntity,
): Relationship | undefined {
  const [, left, leftColumn, leftCount, leftMarks = "", rightMarks = "", rightCount, right, rightColumn, label = ""] =
    RELATIONSHIP.exec(text) ?? [];
  if (!left || !right || (!leftMarks && !rightMarks && !/\s[-.]|--/.test(text))) return undefined;
  const ends = [
    { entity: entityOf(left), cardinality: cardinalityOf(leftMarks, leftCount), column: leftColumn, marks: leftMarks },
    {
      entity: entityOf(right),
      cardinality: cardinalityOf(rightMarks, rightCount),
      column: rightColumn,
      marks: rightMarks,
    },
  ] as const;
  return { ends, label: labelLines(label).join(" "), span };
}

/** The end that the other one inherits from, if the line is of that kind. */
export function superclassEnd({ ends }: Relationship): RelationshipEnd | undefined {
  return ends.find(({ marks }) => /<\||\|>/.test(marks));
}
