import { unique } from "../../model/collections.js";
import type { Unread } from "../../model/design.js";
import { type Block, captionOf, type Document, type Fence } from "../markdown/document.js";
import { diagramOf } from "./diagram.js";
import { rowText } from "./lines.js";
import type { Known, Notation } from "./notation.js";
import { unreadPassages } from "./passages/index.js";
import { isInReleaseNotes } from "./placement.js";
import { SCHEMA_WORD } from "./schema/stored.js";
import { announcement } from "./states/context.js";
import { isCommonState, LIFECYCLE_NAME } from "./states/vocabulary.js";
import { isPlain, isTaggedSql } from "./tags.js";

type Cause = Omit<Unread, "span">;

const DML = /^\s*(?:select\s[\s\S]{0,2000}?\bfrom\b|insert\s+into|update\s+\S+\s+set|delete\s+from)/im;
const ORM_CODE =
  /@Entity\b|\(models\.Model\)|__tablename__|\bcreate_table\b|new (?:mongoose\.)?Schema\(|gorm:"|sequelize\.define|Schema::create/;
const SCHEMA_HEADING = /\berd\b|\ber[- ]diagram|entity.relation|data model|database schema/i;
const ARROWS = /-+>|--\+|[→↓▼▶►┐]/;

const isUnderSchema = ({ headings }: Block): boolean => headings.slice(0, 2).some(({ text }) => SCHEMA_WORD.test(text));

/** A picture or code beside a notation that was read most likely shows the same, and holds up no check. */
const unlessRead = (about: "schema" | "lifecycle", known: Known): Unread["about"] =>
  known.has(about) ? "other" : about;

function causeOfFence(fence: Fence, known: Known): Cause | undefined {
  const { language, body } = fence;
  const diagram = diagramOf(fence);
  const isOfStates = announcement(fence, diagram?.title) === "lifecycle";
  if (diagram?.type === "sequencediagram") return undefined;
  if (diagram?.type === "classdiagram" && isUnderSchema(fence)) {
    return { about: "other", reason: "these classes are not read as stored entities; an erDiagram would be" };
  }
  if (isOfStates && (diagram || isPlain(fence) || /^(?:dot|graphviz|d2)$/.test(language)) && ARROWS.test(body.text)) {
    const words = unique(body.text.match(/[\p{L}\p{N}_]+/gu) ?? []);
    const isDrawnElsewhere = words.filter((word) => known.hasDrawn(word)).length > 1;
    const namesStates = words.filter((word) => known.hasState(word) || isCommonState(word)).length > 1;
    return {
      about: isDrawnElsewhere || !namesStates ? "other" : "lifecycle",
      reason: "this drawing is not read as states; a Mermaid stateDiagram would be",
    };
  }
  if (isTaggedSql(fence) && DML.test(body.text))
    return { about: "operation", reason: "this SQL is not read as an operation" };
  if (ORM_CODE.test(body.text)) {
    return {
      about: unlessRead("schema", known),
      reason: "tables defined in this ORM's code are not read; give them as SQL",
    };
  }
  const isOfTables = isPlain(fence) && SCHEMA_HEADING.test(fence.headings[0]?.text ?? "") && body.text.includes("\n");
  return isOfTables
    ? { about: unlessRead("schema", known), reason: "this text is not read as tables; SQL or an erDiagram would be" }
    : undefined;
}

function causeOf(block: Block, known: Known): Cause | undefined {
  if (block.kind === "fence") return causeOfFence(block, known);
  if (block.kind === "table") {
    const header = rowText(block.header);
    if (announcement(block) === "lifecycle" && /\bfrom\b.*\bto\b|\bnext\b|transition/i.test(header)) {
      return { about: "lifecycle", reason: "the columns of this table are not read as transitions" };
    }
    const isOfFields = isUnderSchema(block) && /\b(?:field|column)\b.*\btype\b/i.test(header);
    return isOfFields
      ? { about: "other", reason: "these fields show no key, so they are not read as an entity" }
      : undefined;
  }
  if (block.kind !== "paragraph" || !/^\[?!\[|^<img\b|^<table\b/.test(block.raw.text)) return undefined;
  const what = block.raw.text.startsWith("<table") ? "an HTML table" : "a picture";
  if (announcement(block, block.body.text.slice(0, 80)) === "lifecycle") {
    return { about: unlessRead("lifecycle", known), reason: `${what} of states is not read` };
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
  const passages = unreadPassages(
    document,
    blocks.filter((block) => !causes.get(block)),
    known,
  );
  const isDesign = known.hasDesign || passages.length > 0;
  const unread = [...causes].flatMap(([block, cause]): Unread | [] => {
    // A picture or a query does not make a README a design. It is still listed, and holds up no check.
    const counts = isDesign || (block.kind === "fence" && cause?.about === "lifecycle");
    const isText = block.kind !== "paragraph" || block.raw.text.startsWith("<table");
    return cause
      ? { span: block.span, ...cause, ...(!counts && { about: "other" }), ...(isText && { prose: true }) }
      : [];
  });
  const untold = unread.some(({ reason }) => /states|transitions/.test(reason)) ? [] : untoldLifecycle(document, known);
  const tooDeep = document.tooDeep.map(
    (span): Unread => ({ span, about: "other", reason: "this line is too long or nested too deeply to read" }),
  );
  return [{ rank: "loose", unread: [...unread, ...passages, ...untold, ...tooDeep] }];
};
