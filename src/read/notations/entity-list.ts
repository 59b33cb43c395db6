import { uniqueBy } from "../../model/collections.js";
import type { EntityDraft } from "../draft.js";
import { type Block, type Document, textOf } from "../markdown/document.js";
import type { Known, Notation } from "./notation.js";
import { isInReleaseNotes, leadOf } from "./placement.js";
import { isOverEntities, isTransient, SCHEMA_WORD, TRANSIENT_TYPE } from "./schema/stored.js";
import { entityName, headingSubjectOf } from "./schema/subject.js";

const ANNOUNCED =
  /^[^\p{L}]*(?:(?:key|core|main|domain|database|new) )?(?:entities|tables|domain model|data model|entidades|数据库?表|实体|테이블 목록)\P{L}*(?:\(.*\))?$/iu;
/** "**Order**: ...", "A **channel** is ...", "`orders` - ..." */
const DEFINED = /^(?:(?:an?|the|each) )?(?:\*\*`?([\w ]{2,40}?)`?:?\*\*|`(\w{2,60})`)/i;
const DESCRIBED = /^The `(\w{2,60})` (?:table|collection) (?:represents|stores|holds|contains|records|tracks|keeps)\b/;
const NO_ENTITY =
  /value object|\b(?:rules?|invariants?|notes?|indexes|relationships?|purpose|constraints?|storage|fields?)$/i;

function namesIn(block: Block): EntityDraft[] {
  if (block.kind === "table") {
    const isOfEntities = /^(?:table|entity|tabla|entidad|表名?|实体|테이블)(?: name|명)?$/i.test(
      block.header.cells[0]?.text ?? "",
    );
    return block.rows.flatMap(({ cells, span }) => {
      const name = /^`?([A-Za-z_]\w+)`?$/.exec(cells[0]?.text ?? "")?.[1];
      return isOfEntities && name ? { name, span } : [];
    });
  }
  if (block.kind !== "list" || block.item?.parent) return [];
  const names = block.items.flatMap((item) => {
    const raw = textOf(item)?.raw.text ?? "";
    const [, bold, code] = DEFINED.exec(raw) ?? [];
    const name = (bold ?? code)?.replace(/ (?:entity|aggregate|table)$/i, "");
    const isRemark = !name || name.split(" ").length > 3 || (NO_ENTITY.test(name) && !/^an? /i.test(raw));
    return isRemark ? [] : { name: entityName(name), span: item.span };
  });
  return names.length >= Math.max(2, block.items.length * 0.7) ? names : [];
}

/** "The `wallets` table holds ..." */
function describedTables(document: Document): EntityDraft[] {
  return document
    .all("paragraph")
    .filter((block) => !isInReleaseNotes(block))
    .flatMap(({ sentences }) => sentences)
    .flatMap(({ text, span }) => {
      const name = DESCRIBED.exec(text)?.[1];
      return name ? { name, span } : [];
    });
}

const OF_TABLE =
  /^(?:fields|columns|attributes|relationships)\b|^an? (?:\w+ )?(?:table|entity) (?:that|which|of|for)\b|^(?:an? |the )?(?:foreign|primary) key\b/i;

/** Under "Tables", a heading names one when its section says so, or when it is in code, like others that are known. */
function headedTables(document: Document, known: Known): EntityDraft[] {
  const told = document
    .all("paragraph")
    .filter(({ body, headings }) => OF_TABLE.test(body.text) && isOverEntities(headings[1]));
  const described = uniqueBy(told, ({ headings }) => headings[0]?.text ?? "").flatMap((block) => {
    const name = headingSubjectOf(block);
    const isEntity = name && !isTransient(name) && !TRANSIENT_TYPE.test(name) && !NO_ENTITY.test(name);
    return isEntity ? { name: entityName(name), span: block.headings[0]?.span ?? block.span } : [];
  });
  const coded = document.headings.flatMap(({ text, span, parent }) => {
    const name = /^[\d.\s]*`(\w{2,60})`\s*(?:\(.*\))?$/.exec(text)?.[1];
    return name && isOverEntities(parent) ? { name, span } : [];
  });
  return [
    ...described,
    ...(coded.filter(({ name }) => known.entities.get(name)).length >= coded.length / 2 ? coded : []),
  ];
}

/** Lists, tables and sentences that name entities and give no fields. Only under a title such as "Database design" do they make a design. */
export const entityLists: Notation = (document, known) => {
  const described = [...describedTables(document), ...headedTables(document, known)];
  const isOfData = described.length > 1 && SCHEMA_WORD.test(document.headings[0]?.text ?? "");
  if (!known.hasDesign && !isOfData) return [];
  const entities = document.blocks
    .filter((block) => !document.isRead(block))
    .filter(
      (block) =>
        ANNOUNCED.test(leadOf(block)) ||
        (ANNOUNCED.test(block.headings[0]?.text ?? "") && !leadOf(block).endsWith(":")),
    )
    .flatMap(namesIn)
    .concat(described)
    .filter(({ name }) => !known.entities.get(name));
  return entities.length > 0 ? [{ rank: "loose", entities }] : [];
};
