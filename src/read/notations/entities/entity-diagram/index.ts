import { compact } from "../../../../sql/build.js";
import type { Passage } from "../../../markdown/document.js";
import { leadOf } from "../../blocks.js";
import { type Diagram, diagramOf } from "../../diagram.js";
import { blockNotation, type Notation } from "../../notation.js";
import { type Field, isKeyField } from "../schema/field.js";
import { DATA_MODEL, TRANSIENT_TYPE } from "../schema/words.js";
import { linkedEntities } from "./links.js";
import type { DrawnEntity, Relationship, RelationshipEnd } from "./parse.js";
import { EntityDiagram, mermaidField, plantUmlField } from "./parse.js";

function isEntityDiagram({ language, type, body }: Diagram): boolean {
  if (language === "mermaid") return type === "erdiagram";
  // A sequence diagram has entities too, and they have no body.
  return /^[ \t]*(?:entity\s.*\{|table\()|[|}][|o][-.]{1,2}[|o][|{]/im.test(body.text);
}

/** Mermaid `erDiagram` and PlantUML entities. */
export const entityDiagrams: Notation = blockNotation("fence", (fence, known) => {
  const diagram = diagramOf(fence);
  if (!diagram || !isEntityDiagram(diagram)) return undefined;
  const { entities, relationships, unread } = new EntityDiagram(diagram, diagram.type ? mermaidField : plantUmlField);
  return { rank: "exact", ...linkedEntities([...entities.values()], relationships, known), unread };
});

/** "+String name" or "name: String". A method is a member, and no field. */
function classMember(line: Passage): Field | [] | undefined {
  const member = line.blank(/^[-+#~*]|[$*;]$/g).trim();
  const [, name = "", type] = /^(\w+)\??\s*:\s*(\S+)/.exec(member.text) ?? [];
  if (/\w\((?!\d)/.test(member.text)) return [];
  return type ? { name, type, marks: "", span: line.span } : mermaidField(member);
}

/** Where a line has no counts, a part belongs to its whole. */
function counted({ ends: [left, right], ...rest }: Relationship): Relationship | [] {
  const endOf = (end: RelationshipEnd, other: RelationshipEnd): RelationshipEnd =>
    /^[*o]$/.test(other.marks) ? { cardinality: "many", ...compact(end) } : end;
  const ends = [endOf(left, right), endOf(right, left)] as const;
  return ends.some(({ cardinality }) => cardinality) ? { ...rest, ends } : [];
}

/** A class diagram under a title such as "Domain model". Beside a schema, classes are only the code's view of it. */
export const classDiagrams: Notation = blockNotation("fence", (fence, known) => {
  const diagram = diagramOf(fence);
  const hasClasses = diagram?.type === "classdiagram" || (diagram?.type === "" && /^\s*class\s/m.test(fence.body.text));
  const titles = [diagram?.title, leadOf(fence), ...fence.headings.map(({ text }) => text)];
  if (!diagram || !hasClasses || known.has("schema") || !DATA_MODEL.test(titles.join())) return undefined;
  const { entities, relationships, unread } = new EntityDiagram(diagram, classMember);
  const mayBeStored = ({ name, stereotype, fields }: DrawnEntity): boolean =>
    stereotype ? /entity|aggregate|table/.test(stereotype) : fields.length > 0 && !TRANSIENT_TYPE.test(name);
  const links = relationships.flatMap(counted).filter(({ ends }) => ends.every(({ entity }) => mayBeStored(entity)));
  const tied = new Set(links.flatMap(({ ends }) => ends.map(({ entity }) => entity)));
  const classes = [...entities.values()];
  const stored = classes.filter((each) => mayBeStored(each) && (tied.has(each) || each.fields.some(isKeyField)));
  const enums = classes
    .filter(({ stereotype }) => stereotype?.includes("enum"))
    .map(({ name, span, fields }) => ({ name, span, values: fields.map((field) => field.name) }));
  return links.length > 0 ? { rank: "loose", ...linkedEntities(stored, links, known), enums, unread } : undefined;
});
