import { remembered } from "../../../../model/collections.js";
import type { Unread } from "../../../../model/design.js";
import type { Span } from "../../../../model/source.js";
import type { Passage } from "../../../markdown/document.js";
import { type Line, unreadPart } from "../../blocks.js";
import { type Diagram, labelLines, statementsOf } from "../../diagram.js";
import { type Field, fieldOfLine, isFieldName, isType } from "../schema/field.js";

export interface DrawnEntity {
  name: string;
  /** In lower case, from `<<entity>>`. */
  stereotype?: string;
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

const ID = String.raw`"[^"]+"|[\p{L}\p{N}_]+(?:[.-][\p{L}\p{N}_]{2,})*`;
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
function relationshipOf({ text, span }: Line, entityOf: (name: string) => DrawnEntity): Relationship | undefined {
  const [, left, leftColumn, leftCount, leftMarks = "", rightMarks = "", rightCount, right, rightColumn, label = ""] =
    RELATIONSHIP.exec(text) ?? [];
  if (!left || !right || (!leftMarks && !rightMarks && !/\s[-.]|--/.test(text))) return undefined;
  const end = (name: string, marks: string, count?: string, column?: string): RelationshipEnd => {
    return { entity: entityOf(name), cardinality: cardinalityOf(marks, count), column, marks };
  };
  const ends = [end(left, leftMarks, leftCount, leftColumn), end(right, rightMarks, rightCount, rightColumn)] as const;
  return { ends, label: labelLines(label).join(" "), span };
}

/** Mermaid puts the type first, though many authors do not. */
export function mermaidField(line: Passage): Field | undefined {
  const [, words = "", remark = ""] = /^([^"]*)(?:"(.*?)"?)?$/.exec(line.text) ?? [];
  const [first = "", second = "", ...marks] = words.replace(/^\*/, "").match(/(?:[^\s(]|\([^()]*\))+/g) ?? [];
  const isKey = /^(?:PK|FK|UK),?$/.test(second);
  const isReversed =
    !second ||
    isKey ||
    (isType(second) && (first === "id" || !isType(first)) && !/^[A-Z][a-z]/.test(first)) ||
    !isFieldName(second.replace(/^\*|-/g, ""));
  const [type, name] = isReversed ? [isKey ? "" : second, first] : [first, second.replace(/^\*/, "")];
  const field = { name, span: line.span, type, marks: [...(isKey ? [second] : []), ...marks].join(" "), remark };
  return isFieldName(name.replaceAll("-", "")) ? field : undefined;
}

/** `*` marks a required column. A macro such as `primary_key(id)` is the author's own, and is not read. */
export function plantUmlField(line: Passage): Field | undefined {
  if (/^\W*\w+\(/.test(line.text)) return undefined;
  const field = fieldOfLine(line.blank(/<\/?[biu]>|\*\*|""|\{field\}|^~/g).trim());
  const stated = { required: /^\*(?!\*)/.test(line.text) };
  return field ? { ...field, span: line.span, stated } : mermaidField(line.blank(/^[*+#~-]/g).trim());
}

const MAX_LINE = 1000;
const DECLARATION = new RegExp(
  String.raw`^(?:(?:entity|class|table|object)\s+)?(${ID})(?:\s*\[\s*"?([^\]"]*)"?\s*\]|\s+as\s+(${ID}))?(?::::\w+)?(?:\s*<<[^<>]*>>|\s*#\w+)*\s*(?:(\{)(.*))?$`,
  "u",
);
const GROUPING = /^(?:package|together|namespace|subgraph|rectangle|database|schema)\b\s[^|]*$/;

/** Entities and classes are boxes and lines in both Mermaid and PlantUML, so one parser reads all, line by line. */
export class EntityDiagram {
  readonly entities = new Map<string, DrawnEntity>();
  readonly relationships: Relationship[] = [];
  readonly unread: Unread[] = [];
  private open: DrawnEntity | "other" | undefined;

  /** `fieldOf` gives an empty list for a member that is no field. */
  constructor(
    diagram: Diagram,
    private readonly fieldOf: (line: Passage) => Field | [] | undefined,
  ) {
    for (const line of statementsOf(diagram)) {
      if (line.text.length <= MAX_LINE && this.read(line)) continue;
      this.unread.push(unreadPart(line, "schema", "this line of an entity diagram is no entity, field or relation"));
    }
  }

  private read(line: Passage): boolean {
    if (this.open && /^[^{]+\}$/.test(line.text))
      return this.read(line.blank(/\}$/g).trim()) && this.read(line.slice(line.text.length - 1));
    if (/^(?:\}|end)$/.test(line.text)) this.open = undefined;
    else if (/^enum\s.*\{$/.test(line.text)) this.open = "other";
    else if (GROUPING.test(line.text) && !this.open) return true;
    else if (this.open && !/\{$|[|}o][-.]{2}[|o]/.test(line.text))
      return this.open === "other" || this.readField(line, this.open);
    else return this.readRelationship(line) || this.readDeclaration(line);
    return true;
  }

  private readField(line: Passage, entity: DrawnEntity): boolean {
    if (/^[-=._…]{2}|^…/.test(line.text)) return true;
    if (/^\W*(?:unique|index|primary key|constraint)\b[^()]*\([^()]*,/i.test(line.text))
      return entity.notes.push(line) > 0;
    const field = line.text.startsWith("<<") ? [] : this.fieldOf(line);
    entity.stereotype ??= /^<<(.*)>>/.exec(line.text)?.[1]?.toLowerCase();
    entity.fields.push(...[field ?? []].flat());
    return field !== undefined;
  }

  private readRelationship(line: Passage): boolean {
    const relationship = relationshipOf(line, (written) => this.entity(written, line.span));
    if (!relationship) return false;
    this.open = undefined;
    // Inheritance is no relation.
    if (!relationship.ends.some(({ marks }) => /<\||\|>/.test(marks))) this.relationships.push(relationship);
    return true;
  }

  private readDeclaration(line: Passage): boolean {
    const [, first, label, second, opens, rest = ""] = DECLARATION.exec(line.text) ?? [];
    if (!first) return false;
    const [id, alias] = second && !second.startsWith('"') ? [second, first] : [first, second || label];
    const entity = this.entity(id, line.span);
    // An alias is the name when it is one that a table could have.
    const named = /^[A-Za-z_][\w.]*(?: [A-Za-z]+)?(?=\s*(?:$|[(（]))/.exec(labelLines(alias ?? "")[0] ?? "")?.[0];
    if (alias && (named || /^[a-z]{1,2}\d*$/i.test(id))) entity.name = named ?? labelLines(alias)[0] ?? id;
    entity.stereotype ??= /<<(.*)>>/.exec(line.text)?.[1]?.toLowerCase();
    this.open = opens && !rest.includes("}") ? entity : undefined;
    const inline = line
      .slice(line.text.length - rest.length)
      .blank(/\}/g)
      .trim();
    return !inline.text || this.readField(inline, entity);
  }

  private entity(written: string, span: Span): DrawnEntity {
    const name = written.replace(/^"|"$/g, "");
    return remembered(this.entities, name, () => ({
      name: name.replace(/^\w+\.(?=\w)/, ""),
      span,
      fields: [],
      notes: [],
    }));
  }
}
