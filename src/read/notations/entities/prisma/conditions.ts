import type { Expr } from "../../../../model/sql.js";
import { binary, column, literal } from "../../../../sql/build.js";
import { andAll } from "../../../../sql/walk.js";
import type { Passage } from "../../../markdown/document.js";
import { blanked } from "../../../markdown/passage.js";
import type { Line } from "../../blocks.js";
import { sqlIn } from "../schema/code.js";

const WHERE = /,?[ \t]*\bwhere:\s*(raw\(\s*"(?:[^"\\\n]|\\.){0,2000}"\s*\)|\{(?:[^{}\n]|\{[^{}\n]{0,200}\}){0,500}\})/g;
const TEST = /\s*(\w+)\s*:\s*(\{\s*not\s*:\s*)?("(?:[^"\\]|\\.)*"|[\w.-]+)\s*\}?\s*(?:,|$)/gy;

/** The schema without them, since its parser knows neither form. */
export function takeConditions(text: Passage): { rest: Passage; conditions: Line[] } {
  const conditions = [...text.text.matchAll(WHERE)].map(({ 0: whole, 1: written = "", index }) => ({
    span: text.spanAt(index, index + whole.length),
    text: written,
  }));
  return { rest: text.rewritten(text.text.replace(WHERE, blanked)), conditions };
}

/** `raw("...")`, or `{ field: value }`. `stored` gives a field's column, and an enum's value as the database has it. */
export function conditionOf(
  { text }: Line,
  stored: (field: string, value: string) => readonly [column: string, value: string],
): Expr | undefined {
  if (text.startsWith("raw"))
    return sqlIn(text.slice(text.indexOf('"') + 1, text.lastIndexOf('"')).replace(/\\(.)/g, "$1"));
  const inside = text.slice(1, -1).trim();
  const tests = [...inside.matchAll(TEST)];
  if (tests.map(([whole]) => whole).join("") !== inside) return undefined;
  return andAll(
    tests.map(([, field = "", negated, written = ""]): Expr => {
      const [name, value] = stored(field, written.replace(/^"|"$/g, ""));
      if (written === "null") return { kind: "isNull", operand: column(name), negated: !!negated };
      const plain = /^(?:true|false|-?[\d.]+)$/.test(written) ? sqlIn(written) : undefined;
      return binary(column(name), negated ? "<>" : "=", plain ?? literal(value));
    }),
  );
}
