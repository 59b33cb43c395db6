import type { Span } from "../../../model/source.js";
import type { Passage } from "../../markdown/document.js";
import { type Diagram, statementsOf } from "../diagram.js";
import { mermaidField } from "../entity-diagram/members.js";
import { type DrawnEntity, ID, type Relationship, relationshipOf } from "../entity-diagram/relationship.js";
import type { Field } from "../schema/field.js";

export interface DrawnClass extends DrawnEntity {
  /** In lower case, from `<<entity>>`, or a word such as `interface` before its name. */
  stereotypes: string;
}

const MAX_LINE = 1000;
const DECLARATION = new RegExp(
  String.raw`^(abstract class|abstract|class|entity|enum|interface|annotation)\s+(${ID})(?:~[^~]*~|<[^<>]+>|\[[^\]]*\])?(?:\s+as\s+(${ID}))?([^{}]*)(\{)?\s*(\})?$`,
  "u",
);
const STEREOTYPE = /^(?:<<|«)([^<>»]*)(?:>>|»)\s*(\w+)?$/;
const MEMBER = /^(\w+)\s*:\s*(.+)$/;
const GROUPING = /^(?:\}$|(?:namespace|package|together|cssClass|link|callback)\b)/;
const METHOD = /(?<!char|decimal|numeric|string|enum)\(/i;

/** "+String name", "name: String" or "name". A method is no field. */
function fieldOfMember(line: Passage): Field | undefined {
  const member = line.blank(/^[-+#~*]|[$*;]$|\{\w+\}/g).trim();
  if (METHOD.test(member.text.replace(/\s\(.*/, ""))) return undefined;
  const [, name = "", type, marks = ""] = /^(\w+)\??\s*:\s*(\S+)(.*)$/.exec(member.text) ?? [];
  return type === undefined ? mermaidField(member) : { name, type, marks, span: line.span };
}

/** Mermaid and PlantUML draw classes alike. */
export class ClassDiagram {
  readonly classes = new Map<string, DrawnClass>();
  readonly relationships: Relationship[] = [];
  readonly strays: Passage[] = [];
  private open: DrawnClass | undefined;

  constructor(diagram: Diagram) {
    for (const line of statementsOf(diagram)) {
      if (line.text.length > MAX_LINE || !this.read(line)) this.strays.push(line);
    }
  }

  private read(line: Passage): boolean {
    // A declaration ends the class before it, even if that one's brace is missing.
    if (this.open && !/^class\s.*\{$/.test(line.text)) {
      const closes = line.text.endsWith("}") && !line.text.includes("{");
      this.readMember(closes ? line.slice(0, line.text.length - 1).trim() : line, this.open);
      if (closes) this.open = undefined;
      return true;
    }
    return GROUPING.test(line.text) || this.readStatement(line);
  }

  private readStatement(line: Passage): boolean {
    if (this.readDeclaration(line)) return true;
    const relationship = relationshipOf(line, (written) => this.named(written, line.span));
    if (relationship) return this.relationships.push(relationship) > 0;
    const [, owner, member = line.text] = MEMBER.exec(line.text) ?? [];
    const name = owner ?? STEREOTYPE.exec(line.text)?.[2];
    if (name) this.readMember(line.slice(line.text.length - member.length), this.named(name, line.span));
    return name !== undefined;
  }

  private readDeclaration({ text, span }: Passage): boolean {
    const [, keyword, name, alias, rest, opens, closes] = DECLARATION.exec(text) ?? [];
    if (!name) return false;
    const drawn = this.named(alias ?? name, span);
    if (alias && /^"?\w+"?$/.test(name)) drawn.name = name.replaceAll('"', "");
    drawn.stereotypes += ` ${keyword} ${/<<.*>>/.exec(rest ?? "")?.[0] ?? ""}`.toLowerCase();
    this.open = opens && !closes ? drawn : undefined;
    return true;
  }

  private readMember(line: Passage, drawn: DrawnClass): void {
    const stereotype = STEREOTYPE.exec(line.text)?.[1];
    const field = stereotype === undefined ? fieldOfMember(line) : undefined;
    if (field) drawn.fields.push(field);
    drawn.stereotypes += stereotype ? ` ${stereotype.toLowerCase()}` : "";
  }

  private named(written: string, span: Span): DrawnClass {
    const name = written.replaceAll('"', "");
    const drawn = this.classes.get(name) ?? { name, span, fields: [], notes: [], stereotypes: "" };
    this.classes.set(name, drawn);
    return drawn;
  }
}
