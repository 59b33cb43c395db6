import type { Fence, Passage } from "../markdown/document.js";
import type { Notation } from "./notation.js";
import { type Field, isFieldName } from "./schema/field.js";
import { entitiesOf, type Sketch } from "./schema/sketch.js";
import { DATA_MODEL, TRANSIENT_TYPE } from "./schema/stored.js";

const LANGUAGES = /^(?:ts|typescript|go|golang|rust|rs|python|py|java|kotlin|kt|csharp|cs|c#|swift|dart)$/;
const TYPE =
  /^(?:export |public |pub |data |final )*(?:(?:interface|class|struct|record) (\w+)|type (\w+) (?:= \{|struct))/;
const FIELD_FORMS = [
  /^(?:readonly |pub |val |var |let )?(?<name>\w+)[?!]?: *(?<type>[^=;]+)/,
  /^(?:private|public|protected|final) (?:final )?(?<type>[\w<>[\]?]+) (?<name>\w+) *[;={]/,
  /^(?<name>[A-Z]\w*) +(?<type>[\w.*[\]]+)(?: +`|$)/,
];

function fieldOf({ text, span }: Passage): Field[] {
  const [code = "", ...comment] = text.slice(0, 500).split(/\/\/|#/);
  const { name = "", type = "" } = FIELD_FORMS.map((form) => form.exec(code.trim())?.groups).find(Boolean) ?? {};
  const values = /^["'].*\|/.test(type) ? `enum(${type.replace(/[,;\s]+$/, "")})` : undefined;
  const marks = /primary_?key|\bunique\b/i.exec(code)?.[0] ?? "";
  return isFieldName(name)
    ? [{ name, span, type: values ?? type.replace(/[,\s]+$/, ""), marks, remark: comment.join(" ") }]
    : [];
}

function sketchesOf({ body }: Fence): Sketch[] {
  const types: { name: string; span: Sketch["span"]; fields: Field[]; indent?: number }[] = [];
  let isOpen = false;
  for (const line of body.lines()) {
    const [, declared, aliased] = TYPE.exec(line.text) ?? [];
    const [name, current, indent] = [declared ?? aliased, types.at(-1), line.text.search(/\S/)];
    if (name) types.push({ name, span: line.span, fields: [] });
    if (indent === 0 && line.text !== "{") isOpen = name !== undefined;
    else if (current && isOpen && indent > 0) {
      current.indent ??= indent;
      if (indent === current.indent) current.fields.push(...fieldOf(line.trim()));
    }
  }
  return types.filter(
    ({ name, fields }) =>
      !TRANSIENT_TYPE.test(name) && fields.length > 1 && fields.some((field) => /^_?id$/i.test(field.name)),
  );
}

/** Under a "Data model" heading, an interface, struct or class with an `id` is a list of an entity's fields. */
export const modelTypes: Notation = (document, known) => {
  // Where a document has a real schema, its types are views of it.
  if (known.drafts.some(({ entities = [] }) => entities.some((entity) => entity.keys?.length && !entity.sketched)))
    return [];
  const sketches = document.unread("fence").flatMap((fence) => {
    const isModel = LANGUAGES.test(fence.language) && fence.headings.some(({ text }) => DATA_MODEL.test(text));
    const found = isModel ? sketchesOf(fence) : [];
    if (found.length > 0) document.markRead(fence);
    return found;
  });
  return sketches.length > 0 ? [{ rank: "loose", entities: entitiesOf(sketches, known) }] : [];
};
