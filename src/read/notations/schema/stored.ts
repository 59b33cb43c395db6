import { type Block, captionOf, type Heading } from "../../markdown/document.js";
import { type Field, isForeign, isIdentifier, isPrimary } from "./field.js";
import { headingSubjectOf, labelsOf, namesFields } from "./subject.js";

/** Says that tables or entities follow. */
export const SCHEMA_WORD =
  /data ?(?:model|base|dictionary|schema)|domain model|\b(?:db|erd|entit(?:y|ies)|entidad(?:e|es)?|tables?(?! of contents)|tablas?|tabelas?|tabellen?|collections?)\b|modelo de dat|datenmodell|数据(?:模型|库|表|字典)|資料(?:模型|庫|表)|表(?:结构|设计|$|[\s(（:：])|实体|テーブル|エンティティ|データモデル|테이블|엔티티|데이터 ?(?:모델|베이스)|스키마|bảng/i;
const WEAK_SCHEMA_WORD = /\b(?:schemas?|models?|storage|persistence)\b|模型/i;
/** Fields of something that is not stored as a row. */
const NOT_STORED =
  /\b(?:requests?|responses?|param(?:eter)?s?|payloads?|config(?:uration)?|options|props|query|headers?|body|inputs?|outputs?|arguments|dtos?|env|environment|endpoints?|api|flags|filters?|value objects?|enums?|(?:GET|POST|PUT|PATCH|DELETE) \/)\b|请求|响应|返回|参数|配置|요청|응답|파라미터|リクエスト|レスポンス/i;
const SQL_TYPE = /^(?:n?varchar|bigint|timestamptz|jsonb|(?:big)?serial)/i;

export const isTransient = (label: string): boolean => NOT_STORED.test(label) && !SCHEMA_WORD.test(label);
export const isKeyField = (field: Field): boolean => /^_?id$/i.test(field.name) || isPrimary(field);

/** Whether fields are those of stored data, and not of a request, a configuration or a library's type. */
export function areStored(fields: readonly Field[], block: Block, isDataDocument: boolean): boolean {
  if (fields.some((field) => isPrimary(field) || isForeign(field))) return true;
  const headings = block.headings.map(({ text }) => text);
  const labels = labelsOf(block);
  const [isUnderEntities, hasId] = [/\bentit(?:y|ies)\b/i.test(headings.slice(0, 3).join()), fields.some(isKeyField)];
  // An entity may well be called "Refund Request", but its "Request body" is none.
  const near = [labels[0] ?? "", ...(isUnderEntities && hasId ? [] : headings.slice(0, headings.length > 2 ? 2 : 1))];
  if (near.some(isTransient)) return false;
  const hasIdentity = hasId || fields.some(({ name }) => /_id$|[a-z]Id$|_at$|^createdAt$/.test(name));
  const isTyped = fields.filter(({ type }) => type).length >= fields.length / 2;
  const isSqlTyped = fields.some(({ type, marks }) => SQL_TYPE.test(type) || /not null/i.test(`${type} ${marks}`));
  if (isSqlTyped && hasIdentity) return true;
  const context = [...labels, captionOf(block)?.body.text.slice(-120) ?? "", ...headings];
  if (context.some((text) => SCHEMA_WORD.test(text))) return hasIdentity || isSqlTyped || (isTyped && isUnderEntities);
  return isTyped && hasId && (isDataDocument || context.some((text) => WEAK_SCHEMA_WORD.test(text)));
}

/** Says that the types under it are what a system stores. */
export const DATA_MODEL =
  /data ?models?|domain (?:models?|objects|class|design)|modelo de (?:dat|dom)|领域模型|ドメインモデル|도메인 모델|\bentit(?:y|ies)\b|database (?:schema|model|design)|数据模型|实体|データモデル|엔티티|데이터 모델/i;
/** Types that carry data about, and are not stored. */
export const TRANSIENT_TYPE =
  /(?:Dto|DTO|Request|Response|Input|Output|Props|Params|Options|Config|Result|Payload|Service|Repository|Repo|Controller|Handler|Manager|Facade|Factory|Adapter|Mapper|Dao|DAO|Impl|UseCase|Command|Component|ViewModel|Builder|Error|Exception|Filter|Query|View|State|Context|Create|Update|Data|Info)$|^(?:Create|Update|Base)/;

const OVER_ENTITIES =
  /^\P{L}*(?:\p{L}+ ){0,2}(?:entities|tables|collections|entity definitions|table definitions)\s*(?:\(.*\))?$/iu;

/** Whether each heading right under this one names an entity. */
export function isOverEntities(heading: Heading | undefined): boolean {
  return (
    OVER_ENTITIES.test(heading?.text ?? "") &&
    !/\b(?:future|planned|removed|api|client|frontend|ui)\b/i.test(heading?.text ?? "")
  );
}

/** Whether a block gives the fields of the entity that its heading names, under one such as "Tables". */
export function isInEntitySection(block: Block, fields: readonly Field[]): boolean {
  const [own, parent] = block.headings;
  const [label] = labelsOf(block);
  const isOfFields = label === undefined ? block.kind === "table" || fields.some(isIdentifier) : namesFields(label);
  const isTransientType = TRANSIENT_TYPE.test(headingSubjectOf(block) ?? "");
  return isOverEntities(parent) && isOfFields && !isTransient(`${own?.text} ${label ?? ""}`) && !isTransientType;
}
