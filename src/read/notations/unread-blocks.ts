import { unique } from "../../model/collections.js";
import type { Unread } from "../../model/design.js";
import { type Block, captionOf, type Document, type Fence } from "../markdown/document.js";
import { isInReleaseNotes, isPlain, isTaggedSql, rowLine } from "./blocks.js";
import { diagramOf } from "./diagram.js";
import { headingSubjectOf, isOverEntities } from "./entities/schema/subject.js";
import { SCHEMA_WORD } from "./entities/schema/words.js";
import { announcement } from "./lifecycles/states/names.js";
import { isCommonState, LIFECYCLE_NAME } from "./lifecycles/states/vocabulary.js";
import type { Known, Notation } from "./notation.js";
import { unreadPassages } from "./passages/index.js";

type Cause = Pick<Unread, "about" | "reason"> & { readonly isOfStates?: boolean };

const DML = /^\s*(?:select\s[\s\S]{0,2000}?\bfrom\b|insert\s+into|update\s+\S+\s+set|delete\s+from)/im;
const ORM_CODE =
  /@Entity\b|\(models\.Model\)|__tablename__|\bcreate_table\b|new (?:mongoose\.)?Schema\(|gorm:"|sequelize\.define|Schema::create/;
const SCHEMA_HEADING = /\berd\b|\ber[- ]diagram|entity.relation|data model|database schema/i;
const TRANSITION_RECORDS = /\{[^{}]{0,200}\b(?:from|source)["']?: [^{}]{0,200}\b(?:to|target|dest)["']?: |_next["']?: /;
const ARROWS = /-+>|--\+|[→↓▼▶►┐]/;

const ofStates = (about: Cause["about"], reason: string): Cause => ({ about, reason, isOfStates: true });

const isUnderSchema = ({ headings }: Block): boolean => headings.slice(0, 2).some(({ text }) => SCHEMA_WORD.test(text));

/** A picture or code beside a notation that was read most likely shows the same, and holds up no check. */
const unlessRead = (about: "schema" | "lifecycle", known: Known): Unread["about"] =>
  known.has(about) ? "other" : about;

function causeOfFence(fence: Fence, known: Known): Cause | undefined {
  const { language, body, headings } = fence;
  const diagram = diagramOf(fence);
  if (diagram?.type === "sequencediagram") return undefined;
  const isDrawn = (diagram || isPlain(fence) || /^(?:dot|graphviz|d2)$/.test(language)) && ARROWS.test(body.text);
  if (isDrawn && announcement(fence, diagram?.title) === "lifecycle") {
    const words = unique(body.text.match(/[\p{L}\p{N}_]+/gu) ?? []);
    const isDrawnElsewhere = words.filter((word) => known.hasDrawn(word)).length > 1;
    const namesStates = words.filter((word) => known.hasState(word) || isCommonState(word)).length > 1;
    const about = isDrawnElsewhere || !namesStates ? "other" : "lifecycle";
    return ofStates(about, "this drawing is not read as states; a Mermaid stateDiagram would be");
  }
  if (isTaggedSql(fence) && DML.test(body.text))
    return { about: "operation", reason: "this SQL is not read as an operation" };
  if (!diagram && /transitions|states/i.test(body.text) && TRANSITION_RECORDS.test(body.text))
    return ofStates(unlessRead("lifecycle", known), "these transitions are not read; a stateDiagram would be");
  const isOfTables = isPlain(fence) && SCHEMA_HEADING.test(headings[0]?.text ?? "") && body.text.includes("\n");
  const isOfClasses = diagram?.type === "classdiagram" && isUnderSchema(fence);
  const reason = "this is not read as tables; SQL or an erDiagram would be";
  return isOfTables || isOfClasses || ORM_CODE.test(body.text)
    ? { about: unlessRead("schema", known), reason }
    : undefined;
}

function causeOf(block: Block, known: Known): Cause | undefined {
  if (block.kind === "fence") return causeOfFence(block, known);
  if (block.kind === "table") {
    const header = rowLine(block.header).text;
    const hasChains = /life-?cycle/i.test(header) && block.rows.some((row) => ARROWS.test(rowLine(row).text));
    if ((announcement(block) === "lifecycle" && /\bfrom\b.*\bto\b|\bnext\b|transition/i.test(header)) || hasChains) {
      return ofStates("lifecycle", "the columns of this table are not read as transitions");
    }
    const isOfFields = isUnderSchema(block) && /\b(?:field|column)\b.*\btype\b/i.test(header);
    return isOfFields
      ? { about: "other", reason: "these fields show no key, so they are not read as an entity" }
      : undefined;
  }
  // Whatever stands under "Tables" was meant to give one.
  if (block.kind === "list" && isOverEntities(block.headings[1]) && !known.entities.get(headingSubjectOf(block) ?? ""))
    return { about: "other", reason: "this list is not read as the fields of a table" };
  if (block.kind !== "paragraph" || !/^\[?!\[|^<img\b|^<table\b/.test(block.raw.text)) return undefined;
  const what = block.raw.text.startsWith("<table") ? "an HTML table" : "a picture";
  if (announcement(block, block.body.text.slice(0, 80)) === "lifecycle") {
    return ofStates(unlessRead("lifecycle", known), `${what} of states is not read`);
  }
  const label = `${block.headings[0]?.text} ${captionOf(block)?.body.text.slice(-60)}`;
  return SCHEMA_HEADING.test(label)
    ? { about: unlessRead("schema", known), reason: `${what} of the schema is not read` }
    : undefined;
}

/** A document that promises a lifecycle, by a heading or a list of states, and gave none. */
function untoldLifecycle(document: Document, known: Known): Unread[] {
  const heading = document.headings.find(({ text }) => LIFECYCLE_NAME.test(text));
  const span =
    heading?.span ?? known.drafts.flatMap(({ stateLists = [] }) => stateLists).find((list) => list.closed)?.span;
  const reason = "no transitions between these states were read; give them as arrows, a table or a stateDiagram";
  return span && !known.has("lifecycle")
    ? [{ span, reason, about: known.hasDesign && heading ? "lifecycle" : "other", prose: true }]
    : [];
}

/** Lists what looks like design and no notation has read. */
export const leftovers: Notation = (document, known) => {
  const blocks = document.blocks.filter((block) => !document.isRead(block) && !isInReleaseNotes(block));
  const causes = new Map(blocks.map((block) => [block, causeOf(block, known)]));
  const others = blocks.filter((block) => !causes.get(block));
  const passages = unreadPassages(document, others, known);
  const isDesign = known.hasDesign || passages.length > 0;
  const unread = [...causes].flatMap(([block, cause]): Unread | [] => {
    if (!cause) return [];
    // A picture or a query does not make a README a design. It is still listed, and holds up no check.
    const about = isDesign || (block.kind === "fence" && cause.about === "lifecycle") ? cause.about : "other";
    const isText = block.kind !== "paragraph" || block.raw.text.startsWith("<table");
    return { span: block.span, about, reason: cause.reason, ...(isText && { prose: true }) };
  });
  const untold = [...causes.values()].some((cause) => cause?.isOfStates) ? [] : untoldLifecycle(document, known);
  const tooDeep = document.tooDeep.map(
    (span): Unread => ({ span, about: "other", reason: "this line is too long or nested too deeply to read" }),
  );
  return [{ rank: "loose", unread: [...unread, ...passages, ...untold, ...tooDeep] }];
};
