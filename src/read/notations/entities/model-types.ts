import type { Fence, Passage } from "../../markdown/document.js";
import type { Notation } from "../notation.js";
import { type Field, isFieldName, isKeyField } from "./schema/field.js";
import { entitiesOf, type Sketch } from "./schema/sketch.js";
import { DATA_MODEL, TRANSIENT_TYPE } from "./schema/words.js";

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

/** A type's fields are the lines at the first indent under its head. */
function sketchesOf({ body }: Fence): Sketch[] {
  return body.split(/\n(?=[^\s{])/g).flatMap((declaration) => {
    const [head, ...lines] = declaration.lines().filter(({ text }) => /\w/.test(text));
    const name = TYPE.exec(head?.text ?? "")
      ?.slice(1)
      .join("");
    const own = lines.filter(({ text }) => text.search(/\S/) === lines[0]?.text.search(/\S/));
    const fields = own.flatMap((line) => fieldOf(line.trim()));
    const isStored = name && !TRANSIENT_TYPE.test(name) && fields.length > 1 && fields.some(isKeyField);
    return head && isStored ? { name, span: head.span, fields } : [];
  });
}

/** Under a "Data model" heading, an interface, struct or class with an `id` is a list of an entity's fields. */
export const modelTypes: Notation = (document, known) => {
  // Where a document has a real schema, its types are views of it.
  if (known.entities.names().some((name) => known.isDefined(name))) return [];
  const sketches = document.unread("fence").flatMap((fence) => {
    const isModel = LANGUAGES.test(fence.language) && fence.headings.some(({ text }) => DATA_MODEL.test(text));
    const found = isModel ? sketchesOf(fence) : [];
    if (found.length > 0) document.markRead(fence);
    return found;
  });
  return sketches.length > 0 ? [{ rank: "loose", entities: entitiesOf(sketches, known) }] : [];
};
