import type { Unread } from "../../../model/design.js";
import type { Span } from "../../../model/source.js";
import type { Passage } from "../../markdown/document.js";
import { type Diagram, labelLines, statementsOf } from "../diagram.js";
import { unreadPart } from "../unread.js";
import { mermaidField, plantUmlField } from "./members.js";
import { type DrawnEntity, ID, type Relationship, relationshipOf, superclassEnd } from "./relationship.js";

const MAX_LINE = 1000;
const DECLARATION = new RegExp(
  String.raw`^(?:(?:entity|class|table|object)\s+)?(${ID})(?:\s*\[\s*"?([^\]"]*)"?\s*\]|\s+as\s+(${ID}))?(?::::\w+)?(?:\s*<<[^<>]*>>|\s*#\w+)*\s*(?:(\{)(.*))?$`,
  "u",
);
const MACRO = /^table\(\s*"?(\w+)"?[^()]*(?:\([^()]*\)[^()]*)?\)\s*(\{)?$/i;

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

  private readRelationship(line: Passage): boolean {
    const relationship = relationshipOf(line, (written) => this.entity(written, line.span));
    if (!relationship) return false;
    this.open = undefined;
    if (!superclassEnd(relationship)) this.relationships.push(relationship);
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
    const entity = this.entities.get(name) ?? { name: name.replace(/^\w+\.(?=\w)/, ""), span, fields: [], notes: [] };
    this.entities.set(name, entity);
    return entity;
  }
}
