import type { EntityDraft } from "../draft.js";
import { type Block, type Document, textOf } from "../markdown/document.js";
import { tableNameOf } from "../names.js";
import type { Known, Notation } from "./notation.js";
import { isInReleaseNotes, leadOf } from "./placement.js";
import { isOverEntities, SCHEMA_WORD } from "./schema/stored.js";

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
    return isRemark ? [] : { name: name.includes(" ") ? tableNameOf(name) : name, span: item.span };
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

/** Under "Tables", a heading in code names one, as those beside it that have fields do. */
function headedTables({ headings }: Document, known: Known): EntityDraft[] {
  const named = headings.flatMap(({ text, span, parent }) => {
    const name = /^[\d.\s]*`(\w{2,60})`\s*(?:\(.*\))?$/.exec(text)?.[1];
    return name && isOverEntities(parent) ? { name, span } : [];
  });
  return named.filter(({ name }) => known.entities.get(name)).length >= named.length / 2 ? named : [];
}

/** Lists, tables and sentences that name entities and give no fields. Only under a title such as "Database design" do they make a design. */
export const entityLists: Notation = (document, known) => {
  const described = describedTables(document);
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
    .concat(described, headedTables(document, known))
    .filter(({ name }) => !known.entities.get(name));
  return entities.length > 0 ? [{ rank: "loose", entities }] : [];
};
