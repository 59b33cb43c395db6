import { type Block, captionOf } from "../../../markdown/document.js";
import { type Field, isForeign, isIdentifier, isKeyField, isPrimary, saysReference } from "../schema/field.js";
import { headingSubjectOf, isOverEntities, labelSubjectOf, labelsOf, namesFields } from "../schema/subject.js";
import { SCHEMA_WORD, TRANSIENT_TYPE } from "../schema/words.js";
import { isKeyLine, type Listing } from "./listing.js";

const WEAK_SCHEMA_WORD = /\b(?:schemas?|models?|storage|persistence)\b|模型/i;
/** Fields of something that is not stored as a row. */
const NOT_STORED =
  /\b(?:requests?|responses?|param(?:eter)?s?|payloads?|config(?:uration)?|options|props|query|headers?|body|inputs?|outputs?|arguments|dtos?|env|environment|endpoints?|api|flags|filters?|value objects?|enums?|(?:GET|POST|PUT|PATCH|DELETE) \/)\b|请求|响应|返回|参数|配置|요청|응답|파라미터|リクエスト|レスポンス/i;
const INDEX_NAME = /^(?:idx|ix|uq|uk|ux|uniq|chk|index_\w+_on)_|_(?:\w+_(?:idx|index)|[pf]key)$/i;
const SQL_TYPE = /^(?:n?varchar|bigint|timestamptz|jsonb|(?:big)?serial)/i;

const isIndex = ({ name, type }: Field): boolean => !type && INDEX_NAME.test(name);
const isSqlLike = ({ type, marks, stated }: Field): boolean =>
  stated?.required || SQL_TYPE.test(type) || /not null/i.test(`${type} ${marks}`);
const isTransient = (label: string): boolean => NOT_STORED.test(label) && !SCHEMA_WORD.test(label);

/** Whether fields are those of stored data, and not of a request, a configuration or a library's type. */
function areStored(fields: readonly Field[], block: Block, isDataDocument: boolean): boolean {
  if (fields.some((field) => isPrimary(field) || isForeign(field))) return true;
  const headings = block.headings.map(({ text }) => text);
  const labels = labelsOf(block);
  const [isUnderEntities, hasId] = [/\bentit(?:y|ies)\b/i.test(headings.slice(0, 3).join()), fields.some(isKeyField)];
  // An entity may well be called "Refund Request", but its "Request body" is none.
  const near = [labels[0] ?? "", ...(isUnderEntities && hasId ? [] : headings.slice(0, headings.length > 2 ? 2 : 1))];
  if (near.some(isTransient)) return false;
  const hasIdentity = hasId || fields.some(({ name }) => /_id$|[a-z]Id$|_at$|^createdAt$/.test(name));
  const isTyped = fields.filter(({ type }) => type).length >= fields.length / 2;
  const isSqlTyped = fields.some(isSqlLike);
  if (isSqlTyped && hasIdentity) return true;
  const context = [...labels, captionOf(block)?.body.text.slice(-120) ?? "", ...headings];
  if (context.some((text) => SCHEMA_WORD.test(text))) return hasIdentity || isSqlTyped || (isTyped && isUnderEntities);
  return isTyped && hasId && (isDataDocument || context.some((text) => WEAK_SCHEMA_WORD.test(text)));
}

/** Whether a block gives the fields of the entity that its heading names, under one such as "Tables". */
function isInEntitySection(block: Block, fields: readonly Field[]): boolean {
  const [own, parent] = block.headings;
  const [label] = labelsOf(block);
  const isOfFields = label === undefined ? block.kind === "table" || fields.some(isIdentifier) : namesFields(label);
  const isTransientType = TRANSIENT_TYPE.test(headingSubjectOf(block) ?? "");
  return isOverEntities(parent) && isOfFields && !isTransient(`${own?.text} ${label ?? ""}`) && !isTransientType;
}

/** A list of names is one of fields when it gives types or keys, or names a key and little but identifiers. */
export function listsFields({ name, fields, others }: Listing, block: Block, isDataDocument: boolean): boolean {
  if (fields.filter(isIndex).length > fields.length / 2) return false;
  const strays = others.filter((line) => !isKeyLine(line));
  if (fields.length > Math.max(1, strays.length) && isInEntitySection(block, fields)) return true;
  if (fields.length < 2 || strays.length > fields.length / 3) return false;
  const share = (test: (field: Field) => unknown): number => fields.filter(test).length / fields.length;
  // "Purpose: ...", "Indexes: ..." are remarks about an entity, whatever keys they mention.
  if (!fields.some(isKeyField) && share(({ name, type }) => !type && /^\p{Lu}\p{Ll}+$/u.test(name)) > 0.5) return false;
  const hasKey = fields.some((field) => isKeyField(field) || isForeign(field) || saysReference(field));
  const isNamedTable = name && block.headings.slice(0, 2).some(({ text }) => SCHEMA_WORD.test(text));
  const isTimestamped = namesFields(block.headings[0]?.text ?? "") && fields.some(({ name }) => /_at$/.test(name));
  const isShaped =
    isNamedTable ||
    isTimestamped ||
    share(({ type }) => type) >= 0.5 ||
    (hasKey && (block.kind !== "fence" || share(isPrimary) > 0));
  // Under an entity's heading, a labelled list with no key describes a value that the entity holds.
  const isPart = block.kind === "list" && !hasKey && labelSubjectOf(block) && headingSubjectOf(block);
  // A row of a table of entities says by its header that these are stored.
  if (name && block.kind === "table") return hasKey || share(({ name }) => /_|[a-z][A-Z]/.test(name)) > 0;
  return isShaped && !isPart && areStored(fields, block, isDataDocument);
}
