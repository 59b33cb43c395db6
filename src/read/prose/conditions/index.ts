/** A condition in words as a test of what the flow has read or done. */
import type { Expr } from "../../../model/sql.js";
import { bare, binary, literal } from "../../../sql/build.js";
import { mapExpr, variablesIn } from "../../../sql/walk.js";
import { identifier, NUMBER, numberOf, spaced } from "../language/phrases.js";
import { WORDS } from "../language/vocabulary.js";
import type { FlowBuilder } from "../steps/builder.js";
import { fieldOf } from "../steps/objects.js";
import { lookUp } from "../steps/reads.js";
import { declaredEntry, getEntry } from "../steps/resources.js";
import { isQuantityName } from "../steps/schema.js";
import { ANY_ROW } from "../steps/statements.js";
import { constantOf, REQUESTED, sumIn, valueNamed } from "../steps/values.js";
import { anyOf, columnTest, comparedIn, NEGATION, partsOf, unless } from "./filter.js";

/** Gives the test that one kind of condition stands for; nothing for a condition of another kind. */
type ConditionReader = (builder: FlowBuilder, text: string) => Expr | undefined;

const ROW_COUNT =
  /\b(?:affected|row ?count|(?:0|zero|no) rows?|(?:rows?|nothing) (?:was |were |is |are )?(?:updated|changed|matched|inserted|deleted))\b/;

/** "No rows affected", "nothing was updated". */
const rowCount: ConditionReader = ({ latest, counting }, text) => {
  if (!ROW_COUNT.test(spaced(text))) return undefined;
  const isAfterLookup = counting?.kind === "sql" && counting.statement.kind === "select";
  // Asking takes over from the guard that would have refused.
  const test = isAfterLookup ? latest.found?.() : latest.counted?.();
  return unless(/(?<![>!]\s?=?\s?)\b(?:0|zero|no|nothing)\b|(?:!=|<>|<)\s*1/i.test(text), test ?? ANY_ROW);
};

/** "The payment fails", "a unique violation", "if so": how the last step or check went. */
const outcome: ConditionReader = ({ latest }, text) => {
  const words = spaced(text);
  const isBad = WORDS.failure.test(words) || /\b(?:violat\w+|conflicts?|duplicate key)\b/.test(words);
  const isBare = /^(?:so|yes|true|not|no|false|it (?:is|does)(?: not)?)$/.test(words);
  // "The signature is invalid" is about the request, and "authorization fails" about a call that was to authorize.
  const topic = WORDS.stateless.exec(words)?.[0].slice(0, 7) ?? "";
  if (!(isBare || isBad || WORDS.success.test(words)) || !spaced(latest.attempted ?? "").includes(topic))
    return undefined;
  const worked = (words.split(" ").length <= 3 ? latest.question : undefined) ?? latest.worked?.();
  return worked && unless(isBad !== (NEGATION.test(text) || words === "false"), worked);
};

/** A state, a null, a deadline or a flag of the row that the text names or has in hand. */
const ofRow: ConditionReader = (builder, text) => {
  const [named, isOfStatus] = [builder.tablesIn(text), WORDS.state.test(spaced(text))];
  // "Payment failed" after a call is about the call, even when `failed` is also a state.
  if (!isOfStatus && builder.latest.worked && (WORDS.failure.test(text) || WORDS.success.test(text))) return undefined;
  const held =
    builder.recent.length > 0 || builder.entry || !isOfStatus ? builder.recent : [builder.subject ?? []].flat();
  for (const table of named.length > 0 ? named : held) {
    const test = columnTest(table, text);
    if (test) return mapExpr(test, (expr) => (expr.kind === "column" ? builder.rowOf(table).value(expr.name) : expr));
  }
  return undefined;
};

function sharedValue(builder: FlowBuilder, phrase: string): { value: Expr; name: string } | undefined {
  const { count, computed } = builder.latest;
  if (REQUESTED.test(phrase) || constantOf(phrase)) return undefined;
  if (count && /^(?:the )?(?:count|number|total|sum|it|that|there)$/i.test(phrase)) return { value: count, name: "" };
  if (computed && spaced(phrase).endsWith(computed.name)) return computed;
  const [bound, resource] = [builder.boundAs(identifier(phrase, "")), builder.resourceIn(phrase)];
  if (bound) return { value: bare(bound), name: bound };
  if (resource) return { value: getEntry(builder, declaredEntry(builder, resource, phrase)), name: resource.name };
  const field = WORDS.stateless.test(spaced(phrase)) && !isQuantityName(phrase) ? undefined : fieldOf(builder, phrase);
  return field && { value: builder.rowOf(field.table).value(field.name), name: field.name };
}

const OR_MORE = new RegExp(String.raw`\b(${NUMBER}) or (?:(more)|fewer|less)\b.*`, "i");

/** "`stock < quantity`", "is at least 1", "there are 5 or more". One side has to be shared. */
const comparison: ConditionReader = (builder, written) => {
  const text = written.replace(OR_MORE, (_, limit, more) => `at ${more ? "least" : "most"} ${numberOf(limit)}`);
  const compared = comparedIn(text);
  if (!compared) return undefined;
  const { left, right, test } = compared;
  const sum = sumIn(left);
  const shared = sharedValue(builder, sum?.left ?? left);
  const isShared = !shared || (shared.name === "" && /`|['’]s\s/.test(right));
  const other = isShared ? sharedValue(builder, right) : undefined;
  if (!shared && !other) return undefined;
  const [one, two] = [shared?.value ?? valueNamed(builder, left), other?.value ?? valueNamed(builder, right)];
  const added = shared && sum && valueNamed(builder, sum.right);
  const amount = added ?? (shared ? two : one);
  builder.checked.set((shared ?? other)?.name ?? "", {
    amount: amount.kind === "variable" && !amount.bare ? amount : undefined,
  });
  return test(sum && added ? binary(one, sum.sign, added) : one, two);
};

const ENOUGH = /\b(?:enough|sufficient|available|in stock|left|remain(?:s|ing)?|positive)\b/i;
const SHORT = /\b(?:insufficient|out of stock|sold out|exhausted)\b/i;

/** "Enough stock", "sold out": the quantity that the text names, or the only one of the row that it is about. */
const sufficiency: ConditionReader = (builder, text) => {
  if ((!SHORT.test(text) && !ENOUGH.test(text)) || /\b(?:exists?|missing|found)\b/i.test(text)) return undefined;
  const tables = [...builder.tablesIn(text), ...builder.recent, builder.subject];
  const table = tables.find((each) => each?.quantity);
  const name = table?.quantity;
  const shared = isQuantityName(text.replace(/available/i, ""))
    ? sharedValue(builder, text.replace(/\b(?:(?:in)?sufficient|enough|not|no|out of)\b/gi, "").trim())
    : table && name && { value: builder.rowOf(table).value(name), name };
  if (!shared || !isQuantityName(shared.name)) return undefined;
  // How much is enough shows only when the amount is taken, so the tree's leaf is filled in then.
  const needed = literal(1);
  const settle = (amount: Expr): void => {
    Reflect.deleteProperty(needed, "value");
    Object.assign(needed, amount);
  };
  builder.checked.set(shared.name, { settle });
  return unless(SHORT.test(text) !== NEGATION.test(text), binary(shared.value, ">=", needed));
};

const ABSENT = /\b(?:miss(?:ing)?|absent|unique(?:ness)?|unknown|none|nothing|nil|null)\b/;
const PRESENT = /\b(?:exist(?:s|ing)?|found|duplicate|taken|hit|present|cached|registered|in use)\b/;

/** "Not found", "already registered", "cache miss": the row in hand, the last lookup or a new one. */
const existence: ConditionReader = (builder, text) => {
  const words = spaced(text);
  const isCache = /\b(?:cached?|hit|miss)\b/.test(words);
  const [table] = isCache ? [] : builder.tablesIn(text);
  const isBare = table !== undefined && /^(?:(?:not|no)\s+|!)?\w+$/i.test(text);
  if (!ABSENT.test(words) && !PRESENT.test(words) && !isBare) return undefined;
  const held = table && builder.rows.get(table);
  const earlier = held?.loaded ? held.found() : !table && builder.latest.found?.();
  const mayLookUp = !isCache && (table || !WORDS.stateless.test(words));
  const found = earlier || (mayLookUp ? lookUp(builder, text)?.found() : undefined);
  return found && unless(ABSENT.test(words) !== NEGATION.test(text), found);
};

const THE_ANSWER =
  /^`?(?:the |its )?(?:new |returned |current )?(?:it|result|reply|response|answer|value|count(?:er)?|remaining|return value)`?$/i;
const BARE_ANSWER = /^(?:(?:it |the \w+ )?(?:returns?|returned|answers?) )?`?\(?(ok|nil|null|-?\d+)\)?`?$/i;
const GOT_IT = /^(?:the )?(?:lock |hold |key )?(?:is |was )?(?:not )?(?:acquired|obtained|granted|set)$/i;

/** "The result is below 0", "nil", "lock not acquired": what a command of Redis has just answered. */
const answer: ConditionReader = (builder, text) => {
  const { answer: reply, worked } = builder.latest;
  if (reply && worked && GOT_IT.test(text)) return unless(NEGATION.test(text), worked());
  const compared = comparedIn(
    text.replace(BARE_ANSWER, "it = $1").replace(/\bis (not )?(?=(?:nil|null|ok)$)/i, "$1= "),
  );
  if (!reply || !compared || !THE_ANSWER.test(compared.left)) return undefined;
  const word = /^\W*(ok|nil|null)\W*$/i.exec(compared.right)?.[1];
  if (!word) return compared.test(reply(), valueNamed(builder, compared.right));
  return { kind: "isNull", operand: reply(), negated: /ok/i.test(word) !== NEGATION.test(text) };
};

/** The first that knows a condition reads it. */
const READERS = [answer, rowCount, ofRow, comparison, sufficiency, outcome, existence];

export function knownTest(builder: FlowBuilder, text: string): Expr | undefined {
  return anyOf(text, (option) =>
    READERS.reduce<Expr | undefined>((test, read) => test ?? read(builder, option), undefined),
  );
}

/** `opaque` are the parts that were not understood, each of which a true-or-false parameter stands for. */
export function testOf(builder: FlowBuilder, text: string): { expr: Expr; opaque: readonly string[] } {
  const opaque: string[] = [];
  const [first = literal(true), ...rest] = partsOf(text).map((part, at, parts) => {
    const known = knownTest(builder, part);
    // A later part may need a query, which would change `rows`.
    if (known && (at === parts.length - 1 || !variablesIn(known).includes("rows"))) return known;
    opaque.push(part);
    const parameter = builder.parameter(identifier(part === "not" ? "check fails" : part, "condition"));
    if (parameter.kind === "variable") builder.choices.set(parameter.name, [true, false]);
    return parameter;
  });
  return { expr: rest.reduce((left, right) => binary(left, "and", right), first), opaque };
}
