import { type Block, captionOf, textOf } from "../../markdown/document.js";
import type { Known } from "../notation.js";
import { type Field, isForeign, isPrimary } from "./field.js";

/** Says that tables or entities follow. */
export const SCHEMA_WORD =
  /data ?(?:model|base|dictionary|schema)|domain model|\b(?:db|erd|entit(?:y|ies)|entidad(?:e|es)?|tables?|tablas?|tabelas?|tabellen?|collections?)\b|modelo de dat|datenmodell|数据(?:模型|库|表|字典)|資料(?:模型|庫|表)|表(?:结构|设计|$|[\s(（:：])|实体|テーブル|エンティティ|データモデル|테이블|엔티티|데이터 ?(?:모델|베이스)|스키마|bảng/i;
const WEAK_SCHEMA_WORD = /\b(?:schemas?|models?|storage|persistence)\b|模型/i;
/** Fields of something that is not stored as a row. */
const NOT_STORED =
  /\b(?:requests?|responses?|param(?:eter)?s?|payloads?|config(?:uration)?|options|props|query|headers?|body|inputs?|outputs?|arguments|dtos?|env|environment|endpoints?|api|flags|filters?|value objects?|enums?|(?:GET|POST|PUT|PATCH|DELETE) \/)\b|请求|响应|返回|参数|配置|요청|응답|파라미터|リクエスト|レスポンス/i;
const FILLER =
  /\b(?:the|new|existing|modified|updated|extended|table|tabla|tabela|entity|entidad|model|collection|schema|fields?|columns?|attributes?|properties|structure|definitions?|aggregate|root|campos|atributos|key|core|main)\b(?![_\w])|(?:数据)?表(?:结构|名)?|实体|字段(?:说明|定义)?|테이블|엔티티|컬럼|필드|속성|テーブル/gi;
const GENERIC =
  /^(?:data|database|db|domain|entities|tables|models|overview|design|details?|description|example|summary|logical|physical|relationships?|indexes|constraints|validation rules?|notes?|purpose|logical data|physical data|database design|storage|数据模型|数据库设计|设计|说明)$/i;
const IDENTIFIER = /[A-Za-z_][\w.]*/;

/** The entity that a heading or label names: "3.1 Order Item entity", "用户表 (users)", "Table: `orders`". */
export function entityNameIn(label: string): string | undefined {
  const text = label.replace(/\p{Extended_Pictographic}\ufe0f?/gu, "").replace(/^\W*\d+(?:[.-]\d+)*[.)、]?\s*/, "");
  const coded = /`([A-Za-z_][\w.]*)`/.exec(text)?.[1];
  if (coded && !/\.(?:ts|js|py|go|java|rs|md|sql|json|ya?ml|prisma)$/.test(coded)) return coded.replace(/^.*\./, "");
  const clean = (part: string): string =>
    part
      .replace(FILLER, " ")
      .replace(/[\s:：`]+/g, " ")
      .trim();
  const aside = clean(/[(（]([^()（）]*)[)）]/.exec(text)?.[1] ?? "");
  const parts = text
    .replace(/[(（][^()（）]*[)）]/g, " ")
    .split(/\s[—–-]+\s|[:：]|—/)
    .map(clean);
  const name = parts.find((part) => part && !/^\d+$/.test(part)) ?? "";
  const isLatin = /^[\p{Script=Latin}\d_ .-]+$/u.test(name);
  if (/^\w+$/.test(aside) && (!isLatin || /^[a-z]+_[a-z_]+$/.test(aside))) return aside;
  if (!isLatin)
    return IDENTIFIER.exec(name)?.[0] ?? (/^\p{L}{1,10}$/u.test(name) && !GENERIC.test(name) ? name : undefined);
  return name.split(" ").length <= 3 && !GENERIC.test(name) ? name.replace(/^\w+\./, "") : undefined;
}

/** The labels before a block that may name its entity, nearest first. */
function labelsOf(block: Block): string[] {
  const labels: string[] = [];
  let paragraph = captionOf(block);
  for (; paragraph && labels.length < 4; paragraph = captionOf(paragraph)) {
    for (const line of paragraph.body.text.split("\n").reverse()) {
      const table =
        /(?:`(\w+)`|\b(\w+_\w+)) (?:table|collection|entity)\b|^(?:table|collection)(?: name)?\W{1,4}(\w+)\W*$|表名\W{1,4}(\w+)/i.exec(
          line,
        );
      const isLabel =
        line.length < 60 &&
        !/[.。]$|[:：]\s*\S/.test(line) &&
        (/[:：]$/.test(line) || /^[*_`]/.test(paragraph.raw.text) || Boolean(block.item));
      if (table) labels.push(`\`${table.slice(1).find(Boolean)}\``);
      else if (isLabel && !/\b(?:following|below|has|have|are|is|with|contains?)\b/i.test(line)) labels.push(line);
    }
  }
  const outer = block.item?.parent && textOf(block.item.parent);
  return [...labels, ...(outer ? [outer.body.text] : [])];
}

/** Whether the text around a block says that it shows stored data. */
export function isInSchema(block: Block, fields: readonly Field[]): boolean {
  const context = [
    ...labelsOf(block),
    captionOf(block)?.body.text.slice(-120) ?? "",
    ...block.headings.map(({ text }) => text),
  ];
  const near = [labelsOf(block)[0] ?? "", ...block.headings.slice(0, 2).map(({ text }) => text)].slice(
    0,
    block.headings.length > 2 ? 3 : 2,
  );
  const hasKeys = fields.some((field) => isPrimary(field) || isForeign(field));
  if (hasKeys) return true;
  if (near.some((text) => NOT_STORED.test(text) && !SCHEMA_WORD.test(text))) return false;
  const hasIdentity = fields.some(({ name }) => /^_?id$|_id$|[a-z]Id$|^created_?at$/i.test(name));
  const isTyped = fields.filter(({ type }) => type).length >= fields.length / 2;
  const isSqlTyped = fields.some(
    ({ type, marks }) => /^(?:varchar|bigint|timestamptz|jsonb|serial)/i.test(type) || /not null/i.test(marks),
  );
  if (isSqlTyped && hasIdentity) return true;
  if (context.some((text) => SCHEMA_WORD.test(text)))
    return (
      hasIdentity ||
      isSqlTyped ||
      (isTyped &&
        near.some((text) => SCHEMA_WORD.test(text)) &&
        block.headings.length > 1 &&
        /entit/i.test(near.join()))
    );
  return (
    isTyped && fields.some(({ name }) => /^_?id$/i.test(name)) && context.some((text) => WEAK_SCHEMA_WORD.test(text))
  );
}

/** The entity whose fields a block lists. A name that the document has already used wins over a nearer one. */
export function subjectOf(block: Block, known: Known): string | undefined {
  const labels = labelsOf(block);
  const headings = block.headings.slice(0, 2).map(({ text }) => text);
  const [nearest, outer] = headings.map(entityNameIn);
  const isFiller = !headings[0]?.replace(FILLER, "").match(/\p{L}/u);
  const names = [...labels.map(entityNameIn), nearest ?? (isFiller ? outer : undefined)].filter(
    (name) => name !== undefined,
  );
  return names.find((name) => known.entities.get(name)) ?? names[0];
}
