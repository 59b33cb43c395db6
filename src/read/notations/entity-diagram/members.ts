import type { Passage } from "../../markdown/document.js";
import { type Field, fieldOfLine, isFieldName, isType } from "../schema/field.js";

/** Mermaid puts the type first, though many authors do not. */
export function mermaidField(line: Passage): Field | undefined {
  const [, words = "", remark = ""] = /^([^"]*)(?:"(.*?)"?)?$/.exec(line.text) ?? [];
  const [first = "", second = "", ...marks] = words.replace(/^\*/, "").match(/(?:[^\s(]|\([^()]*\))+/g) ?? [];
  const isKey = /^(?:PK|FK|UK),?$/.test(second);
  const isReversed =
    !second ||
    isKey ||
    (isType(second) && (first === "id" || !isType(first)) && !/^[A-Z][a-z]/.test(first)) ||
    !isFieldName(second.replace(/^\*|-/g, ""));
  const [type, name] = isReversed ? [isKey ? "" : second, first] : [first, second.replace(/^\*/, "")];
  const field = { name, span: line.span, type, marks: [...(isKey ? [second] : []), ...marks].join(" "), remark };
  return isFieldName(name.replaceAll("-", "")) ? field : undefined;
}

/** `*` marks a required column, and macros such as `primary_key(id)` are common. */
export function plantUmlField(line: Passage): Field | undefined {
  const [, macro = ""] = /^\W*(primary_key|foreign_key|pk|fk|unique|not_null|column)\(/i.exec(line.text) ?? [];
  const unwrapped = macro ? line.blank(/^\W*\w+\(|(?<=^\W*\w+\([^()]*)\)/g) : line;
  const field =
    fieldOfLine(unwrapped.blank(/<\/?[biu]>|\*\*|""|\{field\}|^~/g).trim()) ??
    mermaidField(line.blank(/^[*+#~-]/g).trim());
  const required = /^\*(?!\*)/.test(line.text) ? "not null" : "";
  return field && { ...field, span: line.span, marks: `${field.marks} ${macro} ${required}` };
}
