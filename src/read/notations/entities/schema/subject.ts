/** Which entity a heading or a label names. */
import { type Block, captionOf, type Heading, type Paragraph, textOf } from "../../../markdown/document.js";
import { tableNameOf } from "../../../names.js";
import type { Known } from "../../notation.js";

const FILLER =
  /\b(?:the|new|existing|modified|updated|extended|table|tabla|tabela|entity|entidad|model|collection|schema|fields?|columns?|attributes?|properties|structure|definitions?|aggregate|root|campos|atributos|key|core|main)\b(?![_\w])|(?:数据)?表(?:结构|名)?|实体|集合|字段(?:说明|定义|详解)?|테이블|엔티티|컬럼|필드|속성|テーブル/gi;
const GENERIC =
  /^(?:data|database|db|domain|entities|tables|models|overview|design|details?|description|example|summary|logical|physical|relationships?|indexes|constraints|validation rules?|notes?|purpose|(?:logical|physical) data|database design|storage|数据模型|数据库设计|设计|说明|定义)$/i;
/** "Required fields" and the like name a part of the entity above them. */
const PART_OF_ENTITY =
  /^[^`]*(?:fields|attributes|properties|columns|campos|atributos|字段|属性|필드|속성|컬럼)\W*(?:[(（].*)?$/i;
const QUALIFIER = /^(?:Required|Optional|Common|Primary|Audit|Basic|Additional|Other|Computed|System)$/;
const FILE_NAME = /\.(?:ts|js|py|go|java|rs|md|sql|json|ya?ml|prisma)$/;
const NAMED_TABLE =
  /(?:`(\w+)`|\b(\w+_\w+)) (?:table|collection|entity)\b|^(?:table|collection)(?: name)?\W{1,4}(\w+)\W*$|(?:表名|테이블명)\W{1,4}(\w+)/i;
/** "**orders** — one for each sale", or "`orders`, made by migration 7:". */
const INTRODUCED = /^\*\*(`\w+`|[A-Z]\w+|[a-z]+_\w+)\*\* ?[—–-]|^(`\w+`)(?:,| ?[—–(]).{0,120}[:：]$/;
const MAX_LABELS = 4;

/** A name of several words is spelled as a table's would be. */
export const entityName = (written: string): string => (written.includes(" ") ? tableNameOf(written) : written);
export const namesFields = (label: string): boolean => PART_OF_ENTITY.test(label);

const withoutFiller = (text: string): string =>
  text
    .replace(FILLER, " ")
    .replace(/[\s:：`]+/g, " ")
    .trim();

/** The entity that a heading or label names: "3.1 Order Item entity", "用户表 (users)", "Table: `orders`". */
function entityNameIn(label: string): string | undefined {
  const text = label
    .slice(0, 200)
    .replace(/\p{Extended_Pictographic}\ufe0f?/gu, "")
    .replace(/^[^\p{L}\d`]*\d+(?:[.-]\d+)*[.)、]?\s*/u, "");
  const coded = /`([A-Za-z_][\w.]*)`/.exec(text)?.[1];
  if (coded && !FILE_NAME.test(coded)) return coded.replace(/^.*\./, "");
  const qualified = /^(?:\w+\.)+(\w+)$/.exec(text)?.[1];
  if (qualified && !FILE_NAME.test(text) && qualified !== "db") return qualified;
  const aside = withoutFiller(/[(（]([^()（）]*)[)）]/.exec(text)?.[1] ?? "");
  const parts = text
    .replace(/[(（][^()（）]*[)）]/g, " ")
    .split(/\s[—–-]+\s|[:：]|—/)
    .map(withoutFiller);
  const name = parts.find((part) => part && !/^\d+$/.test(part)) ?? "";
  const isLatin = /^[\p{Script=Latin}\d_ .-]+$/u.test(name);
  const isOwner = /(?:columns|fields) \([a-z]\w+ (?:table|collection)\)/i.test(text);
  if (/^\w+$/.test(aside) && (!isLatin || isOwner || /^[a-z]+_[a-z_]+$/.test(aside))) return aside;
  if (GENERIC.test(name)) return undefined;
  if (!isLatin) return /[A-Za-z_]\w+/.exec(parts.join(" "))?.[0] ?? /^\p{L}{1,10}$/u.exec(name)?.[0];
  return name.split(" ").length <= 3 ? name.replace(/\.db$/, "") : undefined;
}

function labelsIn({ body, raw, item }: Paragraph): string[] {
  const introduced = INTRODUCED.exec(raw.text)?.slice(1).find(Boolean);
  if (introduced && !GENERIC.test(introduced)) return [introduced];
  const lines = body.text.slice(-600).split("\n").reverse();
  return lines.flatMap((line) => {
    const table = NAMED_TABLE.exec(line)?.slice(1).find(Boolean);
    if (table) return `\`${table}\``;
    const isSentence =
      line.length > 60 ||
      /[.。]$|[,，]|[:：]\s*\S|\b(?:following|below|has|have|are|is|with|contains?)\b|如下|以下/i.test(line);
    const isBareName = /^(?:[A-Z][a-z]+)+$|^[a-z]+(?:_[a-z]+)+$/.test(body.text);
    return !isSentence && (isBareName || /[:：]$/.test(line) || /^[*_`]/.test(raw.text) || item) ? line : [];
  });
}

/** The labels before a block that may name its entity, nearest first. */
export function labelsOf(block: Block): string[] {
  const labels: string[] = [];
  let paragraph = captionOf(block);
  for (let count = 0; paragraph && count < MAX_LABELS; count++, paragraph = captionOf(paragraph)) {
    labels.push(...labelsIn(paragraph));
  }
  const outer = block.item?.parent && textOf(block.item.parent);
  return [...labels, ...(outer ? labelsIn(outer) : [])];
}

/** "Fields" and "Relationships" are about the entity of a heading above them. */
function isPartHeading(text: string): boolean {
  const own = entityNameIn(text);
  const isPart =
    PART_OF_ENTITY.test(text) || /^\P{L}*relationships?$/iu.test(text) || !/\p{L}/u.test(withoutFiller(text));
  return isPart && (!own || !/^[A-Z`]|_/.test(own) || QUALIFIER.test(own));
}

/** The entity that a block's section is about. */
export function headingSubjectOf({ headings }: Block): string | undefined {
  const heading = headings.find(({ text }) => !isPartHeading(text)) ?? headings[0];
  return heading && entityNameIn(heading.text.replace(/ schema design$/i, ""));
}

/** The entity that the label before a block names. */
export function labelSubjectOf(block: Block): string | undefined {
  const labels = labelsOf(block).filter((label) => !PART_OF_ENTITY.test(label) || !headingSubjectOf(block));
  return labels.map(entityNameIn).find(Boolean);
}

/** The entity whose fields a block lists. A name that the document has already used wins over a nearer one. */
export function subjectOf(block: Block, known: Known): string | undefined {
  const [label, heading] = [labelSubjectOf(block), headingSubjectOf(block)];
  // Under a table's name in code, a label in plain words only groups some of its fields.
  const isGroup = block.headings[0]?.text.includes(`\`${heading}\``) && !/[`_]/.test(labelsOf(block)[0] ?? "");
  const names = [isGroup ? undefined : label, heading].filter((name) => name !== undefined);
  return names.find((name) => known.entities.get(name)) ?? names[0];
}

const OVER_ENTITIES =
  /^\P{L}*(?:\p{L}+ ){0,2}(?:entities|tables|collections|entity definitions|table definitions)\s*(?:\(.*\))?$/iu;

/** Whether each heading right under this one names an entity. */
export function isOverEntities(heading: Heading | undefined): boolean {
  return (
    OVER_ENTITIES.test(heading?.text ?? "") &&
    !/\b(?:future|planned|removed|api|client|frontend|ui)\b/i.test(heading?.text ?? "")
  );
}
