import { groupsOf } from "../../../model/collections.js";
import type { EnumDraft } from "../../draft.js";
import { nameKey, spellingKey, wordsOf } from "../../names.js";
import { type Diagram, diagramOf } from "../diagram.js";
import { linkedEntities } from "../entity-diagram/links.js";
import {
  type DrawnEntity,
  type Relationship,
  type RelationshipEnd,
  superclassEnd,
} from "../entity-diagram/relationship.js";
import { blockNotation, type Notation } from "../notation.js";
import { leadOf } from "../placement.js";
import { DATA_MODEL, isKeyField, TRANSIENT_TYPE } from "../schema/stored.js";
import { unreadPart } from "../unread.js";
import { ClassDiagram, type DrawnClass } from "./parse.js";

const STORED = /entity|aggregate|table|document|model/;
const NOT_STORED =
  /enum|interface|abstract|annotation|value|\bvo\b|embed|service|repository|controller|dto|event|component|util/;
const BUSINESS_FIELD = /\b(?:(?:created|updated) at|date|email|password|phone|address|status|amount|price|balance)\b/;
const COLLECTION = /\[|^(?:i?list|set|array|i?collection|vec|seq|ienumerable)\w*\W/i;

function isClassDiagram({ language, type, body }: Diagram): boolean {
  return language === "mermaid" ? type === "classdiagram" : /^[ \t]*(?:abstract )?class\s/m.test(body.text);
}

function hasIdentity({ name, fields }: DrawnEntity): boolean {
  return fields.some(
    (field) => isKeyField(field) || [`${nameKey(name)}id`, `id${nameKey(name)}`].includes(spellingKey(field.name)),
  );
}

const isCounted = ({ ends }: Relationship): boolean => ends.some(({ cardinality }) => cardinality);

/** A conceptual model shows no keys. It is known by its counted lines, and by fields that only business data has. */
function isConceptual({ classes, relationships }: ClassDiagram): boolean {
  const fields = [...classes.values()].flatMap((each) => each.fields);
  const counted = relationships.filter(isCounted).length;
  return (
    counted >= Math.max(3, relationships.length / 2) &&
    fields.filter(({ name }) => BUSINESS_FIELD.test(wordsOf(name).join(" "))).length > 1
  );
}

const mayBeStored = ({ name, stereotypes }: DrawnClass): boolean =>
  !NOT_STORED.test(stereotypes) && (STORED.test(stereotypes) || !TRANSIENT_TYPE.test(name));

/** The classes that have an identity, their own or a base class's, and those that a counted line ties to one. */
function storedClasses(diagram: ClassDiagram): Set<DrawnEntity> {
  const classes = [...diagram.classes.values()];
  const identified = new Set<DrawnEntity>(classes.filter((each) => hasIdentity(each) || STORED.test(each.stereotypes)));
  const candidates = new Set<DrawnEntity>(classes.filter(mayBeStored));
  const stored = new Set([...identified].filter((each) => candidates.has(each)));
  const isKeyless = stored.size === 0 && isConceptual(diagram);
  for (const relationship of diagram.relationships) {
    const base = superclassEnd(relationship)?.entity;
    const hasMany = relationship.ends.some(({ cardinality }) => cardinality === "many");
    const isTied = isKeyless
      ? isCounted(relationship)
      : hasMany && relationship.ends.some(({ entity }) => stored.has(entity));
    const inherits = base !== undefined && identified.has(base) && !candidates.has(base);
    for (const { entity } of isTied || inherits ? relationship.ends : []) {
      if (candidates.has(entity) && (isKeyless || entity.fields.length > 0)) stored.add(entity);
    }
  }
  return stored;
}

/** Where a line has no counts, a part belongs to its whole, and an arrow's tail to what it has a key of. */
function withCounts(relationship: Relationship): Relationship | undefined {
  if (isCounted(relationship)) return relationship;
  const [left, right] = relationship.ends;
  const holdsKey = ({ entity }: RelationshipEnd, other: RelationshipEnd): boolean =>
    entity.fields.some(({ name }) => spellingKey(name).endsWith(`${nameKey(other.entity.name)}id`)) &&
    entity !== other.entity;
  const isChild = (end: RelationshipEnd, other: RelationshipEnd): boolean =>
    /^[*o]$/.test(other.marks) || holdsKey(end, other);
  if (isChild(left, right)) return { ...relationship, ends: [{ ...left, cardinality: "many" }, right] };
  return isChild(right, left) ? { ...relationship, ends: [left, { ...right, cardinality: "many" }] } : undefined;
}

/** A field whose type is another stored class is a relation, and no column. */
function takeHeld(holder: DrawnEntity, byName: ReadonlyMap<string, DrawnEntity>): Relationship[] {
  const held = holder.fields.flatMap((field) => {
    const entity = field.type
      .match(/\w+/g)
      ?.map((word) => byName.get(word))
      .find(Boolean);
    return entity ? { field, entity } : [];
  });
  return held.map(({ field, entity }) => {
    holder.fields.splice(holder.fields.indexOf(field), 1);
    const [own, other] = COLLECTION.test(field.type) ? ([undefined, "many"] as const) : (["optional", "one"] as const);
    const ends = [
      { entity: holder, cardinality: own, marks: "" },
      { entity, cardinality: other, marks: "" },
    ] as const;
    return { ends, label: "", span: field.span };
  });
}

function relationshipsOf(diagram: ClassDiagram, stored: ReadonlySet<DrawnEntity>): Relationship[] {
  const pairOf = ({ ends }: Relationship): string =>
    ends
      .map(({ entity }) => entity.name)
      .sort()
      .join();
  const drawn = diagram.relationships
    .filter((each) => !superclassEnd(each) && each.ends.every(({ entity }) => stored.has(entity)))
    .flatMap((each) => withCounts(each) ?? []);
  const byName = new Map([...stored].map((entity) => [entity.name, entity]));
  const pairs = new Set(drawn.map(pairOf));
  const held = [...stored].flatMap((entity) => takeHeld(entity, byName)).filter((each) => !pairs.has(pairOf(each)));
  // Two classes that each hold a collection of the other are related many to many.
  const collected = ({ ends }: Relationship): boolean => ends[1].cardinality === "many";
  return [
    ...drawn,
    ...groupsOf(held, pairOf).flatMap((group) =>
      group.filter(collected).length > 1 ? [] : (group.find(collected) ?? group[0]),
    ),
  ];
}

function enumsOf({ classes }: ClassDiagram): EnumDraft[] {
  return [...classes.values()]
    .filter(({ stereotypes }) => stereotypes.includes("enum"))
    .map(({ name, span, fields }) => ({ name, span, values: fields.map((field) => field.name) }));
}

/** A class diagram of a data model. Beside a schema or an entity diagram, classes are only the code's view of it. */
export const classDiagrams: Notation = blockNotation("fence", (fence, known) => {
  const diagram = diagramOf(fence);
  if (!diagram || !isClassDiagram(diagram) || known.has("schema")) return undefined;
  const parsed = new ClassDiagram(diagram);
  const stored = storedClasses(parsed);
  const relationships = relationshipsOf(parsed, stored);
  const isAnnounced = [diagram.title ?? "", leadOf(fence), ...fence.headings.map(({ text }) => text)].some((text) =>
    DATA_MODEL.test(text),
  );
  const isMostlyData = stored.size >= parsed.classes.size / 3 && parsed.relationships.some(isCounted);
  if (relationships.length < (isAnnounced ? 1 : 2) || !(isAnnounced || isMostlyData)) return undefined;
  const unread = parsed.strays.map((line) =>
    unreadPart(line, "other", "this line of a class diagram is no class or relation"),
  );
  return { rank: "loose", ...linkedEntities([...stored], relationships, known), enums: enumsOf(parsed), unread };
});
