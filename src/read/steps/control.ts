import { uniqueBy } from "../../model/collections.js";
import { fieldVariable } from "../../model/lists.js";
import { type Action, allSteps, type Steps, sqlOfStep } from "../../model/steps.js";
import { compact } from "../../sql/build.js";
import type { Cursor } from "../../sql/parse/cursor.js";
import { expression } from "../../sql/parse/expression.js";
import type { Token } from "../../sql/parse/lexer.js";
import { sameName, variablesIn } from "../../sql/walk.js";
import { spellingKey } from "../names.js";
import { variableName } from "./action.js";

/** The headers of `for NAME in :LIST`, `retry` and `while`. */

const LIST_MEND = "Write `for NAME in :LIST:`, or `for KEY, VALUE in RESOURCE:` for a map.";

/** The name that `for NAME in ...` gives each item. */
export function itemNameIn([word, name, next]: readonly Token[]): string | undefined {
  return word?.key === "for" && next?.key === "in" ? name?.value : undefined;
}

/** Makes one variable of `line.quantity` and of `:line.quantity`, where `line` is the item of a loop around it. */
export function withItemFields(tokens: readonly Token[], items: readonly string[]): readonly Token[] {
  if (items.length === 0) return tokens;
  const joined: Token[] = [];
  for (const token of tokens) {
    const [owner, dot] = joined.slice(-2);
    const isName = owner?.kind === "word" || owner?.kind === "variable";
    const item = isName && dot?.key === "." && items.findLast((name) => sameName(name, owner.value));
    if (!item || token.kind !== "word") joined.push(token);
    else {
      const value = fieldVariable(item, token.value);
      joined.splice(-2, 2, { ...owner, kind: "variable", key: "", value, end: token.end });
    }
  }
  return joined;
}

function fieldsUsed(name: string, body: Steps): string[] {
  const prefix = fieldVariable(name, "");
  return allSteps(body)
    .flatMap((step) => sqlOfStep(step).flatMap(variablesIn))
    .flatMap((used) => (used.startsWith(prefix) ? used.slice(prefix.length) : []));
}

/** The field that `ORDER BY` names, or the empty text for the item itself. */
function orderOf(cursor: Cursor, name: string): string {
  const mend = `Write \`ORDER BY ${name}\`, or \`ORDER BY ${name}.FIELD\`.`;
  if (!sameName(cursor.peek().value, name)) cursor.expected(`\`${name}\``, mend);
  cursor.next();
  const field = cursor.take(".") ? cursor.name("a field", mend) : "";
  cursor.take("asc");
  return field;
}

/** After `for`. */
export function listLoop(cursor: Cursor, body: Steps): Action {
  const name = variableName(cursor);
  cursor.expect("in", LIST_MEND);
  const isSorted = cursor.at("sorted (") && cursor.take("sorted") !== undefined;
  const value = expression(cursor);
  if (value.kind !== "variable") cursor.fail("This is no list.", LIST_MEND);
  const stated = cursor.take("order by") ? orderOf(cursor, name) : undefined;
  const fields = uniqueBy([...fieldsUsed(name, body), ...(stated ? [stated] : [])], spellingKey);
  const field = stated && fields.find((each) => spellingKey(each) === spellingKey(stated));
  return compact({ kind: "forItems", name, value, fields, orderBy: field ?? (isSorted ? "" : undefined), body });
}

/** After `retry`. */
export function retryBlock(cursor: Cursor, body: Steps): Action {
  const { kind, value } = cursor.peek();
  const tries = Number(value);
  if (kind !== "number" || !Number.isInteger(tries) || tries < 1)
    cursor.expected("how often to try again", "Write a whole number above zero, as in `retry 3:`.");
  cursor.next();
  cursor.take("times");
  return { kind: "retry", tries, body };
}

/** After `while`. */
export function whileLoop(cursor: Cursor, body: Steps): Action {
  const condition = expression(cursor);
  const canLeave = allSteps(body).some(({ kind }) => ["end", "require", "again", "unread"].includes(kind));
  if (condition.kind === "literal" && condition.value && body.length > 0 && !canLeave)
    cursor.fail("This loop never ends.", "For a worker, write one lap as an operation with `trigger: poll`.");
  return { kind: "while", condition, body };
}
