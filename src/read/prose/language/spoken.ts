import { wordsOf } from "../../names.js";
import { clauseOf } from "./clause.js";
import { spaced } from "./phrases.js";

const ASSIGNMENT = /^([\w.]+)\s*([-+]?=)(?!=)\s*(.+)$/;
const METHOD_CALL = /^(?:await\s+)?((?:\w+(?:\([^()]*\))?\.)*)(\w+)\((.*)\)$/;

/** Code as the sentence that it stands for: `orders.findById(id)` is "find orders by id". */
export function spoken(code: string): string {
  const text = code.replace(/^`([^`]*)`$/, "$1").replace(/^(?:const|let|var|val)\s+|;$/g, "");
  const [, target = "", operator, value = ""] = ASSIGNMENT.exec(text) ?? [];
  if (operator && operator !== "=") return `${operator === "+=" ? "increase" : "decrease"} \`${target}\` by ${value}`;
  if (operator && target.includes(".")) return `set \`${target}\` to ${value}`;
  if (operator)
    return METHOD_CALL.test(value) || clauseOf(value)
      ? `${spoken(value)} (${target})`
      : `compute ${target} as ${value}`;
  const [, receiver = "", method, args] = METHOD_CALL.exec(text) ?? [];
  if (!method) return text;
  const [verb = "", ...rest] = wordsOf(method);
  const by = rest.includes("by") ? rest.indexOf("by") : rest.length;
  const object = rest.slice(0, by);
  const columns = rest
    .slice(by + 1)
    .join("_")
    .replace(/_for_update|_with_lock/, "")
    .split("_and_");
  const key = by < rest.length && `by ${columns.map((name) => `\`${name}\``).join(" and ")}`;
  const lock = /for_?update|with_?lock/i.test(method) ? "for update" : "";
  return [verb, ...object, key, lock, args && `(${args})`, receiver && `in ${spaced(receiver)}`]
    .filter(Boolean)
    .join(" ");
}
