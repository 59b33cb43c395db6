import type { EntityDraft } from "../../draft.js";
import { type Block, textOf } from "../../markdown/document.js";
import { isInReleaseNotes, leadOf } from "../blocks.js";
import type { Notation } from "../notation.js";
import { entityName } from "./schema/subject.js";

const ANNOUNCED =
  /^[^\p{L}]*(?:(?:key|core|main|domain|database|new) )?(?:entities|tables|domain model|data model|entidades|数据库?表|实体|테이블 목록)\P{L}*(?:\(.*\))?$/iu;
/** "**Order**: ...", "A **channel** is ...", "`orders` - ..." */
const DEFINED = /^(?:(?:an?|the|each) )?(?:\*\*`?(\w+(?: \w+){0,2}?)(?: entity| table)?`?:?\*\*|`(\w{2,60})`)/i;
const NO_ENTITY = /^(?:rules|invariants?|notes?|indexes|relationships?|purpose|constraints?|storage|fields?)$/i;
const DESCRIBED = /^The `(\w{2,60})` (?:table|collection) (?:represents|stores|holds|contains|records|tracks|keeps)\b/;

function namesIn(block: Block): EntityDraft[] {
  const named = (name: string | undefined, { span }: Pick<Block, "span">): EntityDraft[] =>
    name && !NO_ENTITY.test(name) ? [{ name: entityName(name), span }] : [];
  if (block.kind === "paragraph") return block.sentences.flatMap((each) => named(DESCRIBED.exec(each.text)?.[1], each));
  const lead = leadOf(block);
  if (!ANNOUNCED.test(lead) && (lead.endsWith(":") || !ANNOUNCED.test(block.headings[0]?.text ?? ""))) return [];
  if (block.kind === "table" && /^(?:table|entity)(?: name)?$/i.test(block.header.cells[0]?.text ?? ""))
    return block.rows.flatMap((row) => named(/^`?([A-Za-z_]\w+)`?$/.exec(row.cells[0]?.text ?? "")?.[1], row));
  const items = block.kind === "list" && !block.item ? block.items : [];
  const names = items.flatMap((item) =>
    named(
      DEFINED.exec(textOf(item)?.raw.text ?? "")
        ?.slice(1)
        .join(""),
      item,
    ),
  );
  return names.length >= Math.max(2, items.length * 0.7) ? names : [];
}

/** Lists, tables and sentences that name entities and give no fields. They add to a design, and make none. */
export const entityLists: Notation = (document, known) => {
  const blocks = document.blocks.filter(
    (block) => known.hasDesign && !document.isRead(block) && !isInReleaseNotes(block),
  );
  return [{ rank: "loose", entities: blocks.flatMap(namesIn).filter(({ name }) => !known.entities.get(name)) }];
};
