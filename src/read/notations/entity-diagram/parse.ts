import type { Unread } from "../../../model/design.js";
import type { Span } from "../../../model/source.js";
import type { Passage } from "../../markdown/document.js";
import { type Diagram, labelLines, statementsOf } from "../diagram.js";
import { type Field, fieldOfLine, isFieldName, isType } from "../schema/field.js";
import { unreadPart } from "../unread.js";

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
}

const MAX_LINE = 1000;
const ID = String.raw`"[^"]+"|[\p{L}\p{N}_]+(?:[.-][\p{L}\p{N}_]{2,})*`;
const END = String.raw`(${ID})(?:::(\w+))?`;
const WORDS = String.raw`one or (?:zero|more|many)|zero or (?:one|more|many)|only one|many(?:\([01]\))?|one|[01]\+|1`;
const SHAFT = String.raw`[-.]+(?:\[[^\]]*\]|(?:up|down|left|right|[udlr])(?=[-.]))?[-.]*`;
const RELATIONSHIP = new RegExp(
  String.raw`^${END}\s*(?:"([^"]*)"\s*)?([|}{o*<]{1,2}|(?<=\s)(?:${WORDS}))?\s*(?:${SHAFT}|(?:optionally )?to\s)\s*([|}{o*>]{1,2}(?=[\s"])|[|o][|{}]|[{>]|(?:${WORDS})(?=\s))?\s*(?:"([^"]*)"\s+(?!:))?${END}\s*(?::(.*))?$`,
  "u",
);
const DECLARATION = new RegExp(
  String.raw`^(?:(?:entity|class|table|object)\s+)?(${ID})(?:\s*\[\s*"?([^\]"]*)"?\s*\]|\s+as\s+(${ID}))?(?::::\w+)?(?:\s*<<[^<>]*>>|\s*#\w+)*\s*(?:(\{)(.*))?$`,
  "u",
);
const MACRO = /^table\(\s*"?(\w+)"?[^()]*(?:\([^()]*\)[^()]*)?\)\s*(\{)?$/i;

function cardinalityOf(marks = "", count = ""): Cardinality | undefined {
  if (/[{}]|many|more|\+/.test(marks) || /[*nm]|many/i.test(count)) return "many";
  if (/\|o|o\||zero/.test(marks) || /^0/.test(count)) return "optional";
  return /\||one|1/.test(marks) || count ? "one" : undefined;
}

/** Mermaid puts the type first, though many authors do not. */
function mermaidField(line: Passage): Field | undefined {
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

/** `*` marks a required column, and macros such as `primary_key(id)` are common. */
function plantUmlField(line: Passage): Field | undefined {
  const [, macro = ""] = /^\W*(primary_key|foreign_key|pk|fk|unique|not_null|column)\(/i.exec(line.text) ?? [];
  const unwrapped = macro ? line.blank(/^\W*\w+\(|(?<=^\W*\w+\([^()]*)\)/g) : line;
  const field =
    fieldOfLine(unwrapped.blank(/<\/?[biu]>|\*\*|""|\{field\}|^~/g).trim()) ??
    mermaidField(line.blank(/^[*+#~-]/g).trim());
  const required = /^\*(?!\*)/.test(line.text) ? "not null" : "";
  return field && { ...field, span: line.span, marks: `${field.marks} ${macro} ${required}` };
}

/** Mermaid's `erDiagram` and PlantUML's entities share their crow's feet, so one parser reads both, line by line. */
export class EntityDiagram {
  readonly entities = new Map<string, DrawnEntity>();
  readonly relationships: Relationship[] = [];
  readonly unread: Unread[] = [];
  private open: DrawnEntity | "other" | undefined;

  constructor(private readonly diagram: Diagram) {
    for (const line of statementsOf(diagram)) {
      if (line.text.length <= MAX_LINE && this.read(line)) continue;
      this.unread.push(unreadPart(line, "schema", "this line of an entity diagram is no entity, field or relation"));
    }
  }

  private read(line: Passage): boolean {
    if (/^(?:\}|end)$/.test(line.text)) this.open = undefined;
    else if (/^enum\s.*\{$/.test(line.text)) this.open = "other";
    else if (
      /^(?:package|together|namespace|subgraph|rectangle|database|schema)\b\s[^|]*$/.test(line.text) &&
      !this.open
    )
      return true;
    else if (this.open && !/\{$|[|}o][-.]{2}[|o]/.test(line.text))
      return this.open === "other" || this.readField(line, this.open);
    else return this.readRelationship(line) || this.readDeclaration(line);
    return true;
  }

  private readField(line: Passage, entity: DrawnEntity): boolean {
    if (/^[-=._…]{2}|^…/.test(line.text)) return true;
    if (/^\W*(?:unique|index|primary key|constraint)\b[^()]*\([^()]*,/i.test(line.text))
      return entity.notes.push(line) > 0;
    const field = this.diagram.language === "mermaid" ? mermaidField(line) : plantUmlField(line);
    if (field) entity.fields.push(field);
    return field !== undefined;
  }

  private readRelationship({ text, span }: Passage): boolean {
    const [, left, leftColumn, leftCount, leftMarks, rightMarks, rightCount, right, rightColumn, label = ""] =
      RELATIONSHIP.exec(text) ?? [];
    if (!left || !right || (!leftMarks && !rightMarks && !/\s[-.]|--/.test(text))) return false;
    this.open = undefined;
    const [one, other] = [this.entity(left, span), this.entity(right, span)];
    if (/<\||\|>/.test(`${leftMarks} ${rightMarks}`)) return true;
    const ends = [
      { entity: one, cardinality: cardinalityOf(leftMarks, leftCount), column: leftColumn },
      { entity: other, cardinality: cardinalityOf(rightMarks, rightCount), column: rightColumn },
    ] as const;
    this.relationships.push({ ends, label: labelLines(label).join(" "), span });
    return true;
  }

  private readDeclaration(line: Passage): boolean {
    const macro = MACRO.exec(line.text);
    const [, first, label, second, opens, rest = ""] = macro
      ? [macro[0], macro[1], "", "", macro[2]]
      : (DECLARATION.exec(line.text) ?? []);
    if (!first) return false;
    const [id, alias] = second && !second.startsWith('"') ? [second, first] : [first, second || label];
    const entity = this.entity(id, line.span);
    // An alias is the name when it is one that a table could have.
    const named = /^[A-Za-z_][\w.]*(?: [A-Za-z]+)?(?=\s*(?:$|[(（]))/.exec(labelLines(alias ?? "")[0] ?? "")?.[0];
    if (alias && (named || /^[a-z]{1,2}\d*$/i.test(id))) entity.name = named ?? labelLines(alias)[0] ?? id;
    this.open = opens && !rest.includes("}") ? entity : undefined;
    const inline = line
      .slice(line.text.length - rest.length)
      .blank(/\}/g)
      .trim();
    return !inline.text || this.readField(inline, entity);
  }

  private entity(written: string, span: Span): DrawnEntity {
    const name = written.replace(/^"|"$/g, "");
    const entity = this.entities.get(name) ?? { name: name.replace(/^\w+\./, ""), span, fields: [], notes: [] };
    this.entities.set(name, entity);
    return entity;
  }
}
