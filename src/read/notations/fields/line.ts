import type { Passage } from "../../markdown/document.js";
import { type Field, fieldOfLine } from "../schema/field.js";

const MAX_LINE = 1000;
const CONSTRAINT = /^(?:unique|required|optional|nullable|indexed|null|pk|fk|uk|default|auto\w*)$/i;

/** The fields of a line that names one, or several between commas: "id, name (unique), `created_at`". */
export function fieldsOfLine(line: Passage): Field[] {
  const parts = line.text.length < MAX_LINE ? line.split(/,(?![^()]*\))/g).map((part) => part.trim()) : [];
  const fields = parts.filter(({ text }) => text).map(fieldOfLine);
  const isList =
    parts.length > 1 &&
    !/[:：]|\s[—–-]\s/.test((parts[0]?.text ?? "").replace(/\(.*/, "")) &&
    fields.every((field) => field && !CONSTRAINT.test(field.name));
  const found = isList ? fields : [fieldOfLine(line)];
  return found.filter((field) => field !== undefined);
}
