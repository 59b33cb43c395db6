/** Checks, locks, transactions, endings, and work that touches nothing shared. */
import type { Ending } from "../../../model/steps.js";
import { NEGATION, negate, partsOf } from "../conditions/filter.js";
import { knownTest } from "../conditions/index.js";
import { headOf, spaced } from "../language/phrases.js";
import { WORDS } from "../language/vocabulary.js";
import { isOfRequest, mentionsState, tableOf } from "../steps/objects.js";
import { loadRow } from "../steps/reads.js";
import { lockPlace } from "../steps/resources.js";
import { ANY_ROW, FOR_UPDATE } from "../steps/statements.js";
import { sumIn, valueNamed } from "../steps/values.js";
import { type Act, targetOf } from "./tables.js";

export const pass: Act = (builder) => !!builder.emit({ kind: "pass" });

export const check: Act = (builder, said) => {
  const text = said.object.replace(/^(?:that|if|whether|for)\s+/i, "");
  const isQuestion = /^(?:if|whether|for)\b/i.test(said.object);
  const parts = partsOf(text).map((part) => ({ part, test: knownTest(builder, part) }));
  for (const { part, test } of parts) {
    if (!test) continue;
    const isAlarm =
      /\b(?:already|duplicate|insufficient|expired|sold out|out of stock)\b/i.test(part) && !NEGATION.test(part);
    const condition = isQuestion && isAlarm ? negate(test) : test;
    const step = builder.emit({ kind: "require", condition });
    builder.latest.question = test;
    builder.asked = builder.beforeBranch ? { test, step } : undefined;
    // "Check if the email exists" does not say which answer is wanted. An insert after it does.
    if (condition === ANY_ROW && !builder.beforeBranch) [...builder.rows.values()].at(-1)?.expectPresent(step);
  }
  if (parts.every(({ test, part }) => test || (said.place !== "database" && isOfRequest(builder, part))))
    return parts.some(({ test }) => test) || pass(builder, said);
  // "Check the order's status" only reads; the branch that follows says what is tested.
  const table = builder.beforeBranch && /^[\w' ]+ stat(?:us|e)$/i.test(text) && tableOf(builder, text);
  return !!table && !!builder.rowOf(table).value(table.learn(table.stateField));
};

export const lock: Act = (builder, said) => {
  const { object, text, place } = said;
  if (place === "cache" || /distributed|mutex|advisory|memory|\w:\w/i.test(text)) {
    const held = lockPlace(builder, text);
    builder.release = { kind: "unlock", place: held };
    return /lock|mutex/i.test(text) && !!builder.emit({ kind: "lock", place: held });
  }
  const table = builder.tablesIn(object)[0] ?? tableOf(builder, object.replace(/^.*\block\s+(?:on|for)\s+/i, ""));
  const target = table && targetOf(builder, table, said);
  return !!target && !!loadRow(builder, { ...target, lock: target.lock ?? FOR_UPDATE });
};

export const unlock: Act = (builder, said) => {
  if (!/lock|mutex/i.test(said.text)) return false;
  // In a cache, a lock that this flow did not take was taken by another.
  return builder.release ? !!builder.emit(builder.release) : said.place !== "cache" && pass(builder, said);
};

export const begin: Act = (builder, { object }) => {
  if (object && !/\b(?:transaction|tx|txn|isolation)\b/i.test(object)) return false;
  const isolation = (["serializable", "repeatable read", "read committed"] as const).find((level) =>
    spaced(object).includes(level),
  );
  if (!builder.latest.inTransaction) builder.emit({ kind: "begin", ...(isolation && { isolation }) });
  builder.latest.inTransaction = true;
  return true;
};

export const close: Act = (builder, { meaning, object }) => {
  builder.latest.inTransaction = false;
  const isOfTransaction = /^(?:back)? ?(?:the )?(?:transaction|tx|txn)?$/i.test(object);
  return isOfTransaction && !!builder.emit({ kind: meaning === "commit" ? "commit" : "rollback" });
};

const REFUSAL = /\b(?:not found|conflict|insufficient|sold out|out of stock|already)\b/;
const BY_STATUS: Readonly<Record<string, Ending>> = { 2: "ok", 3: "ok", 4: "rejected", 5: "failed" };

export function endingIn(text: string): Ending | undefined {
  const status = /(?<![\w.-])([2-5])\d\d\b(?!\s?(?:ms|s)\b)/.exec(text)?.[1];
  if (status) return BY_STATUS[status];
  return WORDS.failure.test(spaced(text)) || REFUSAL.test(spaced(text)) ? "rejected" : undefined;
}

/** "Return the seat to the pool" and "discard the order" end nothing. */
export const end: Act = (builder, { meaning, object }) => {
  const place = /^(?:the|its|their) [\w' ]+ to (.+)/.exec(object)?.[1];
  if ((place && !WORDS.client.test(place)) || (meaning === "stop" && builder.tablesIn(headOf(object)).length > 0))
    return false;
  const stated = endingIn(object);
  const ending = meaning === "refuse" && stated !== "failed" ? "rejected" : (stated ?? "ok");
  return !!builder.emit({ kind: "end", ending: meaning === "stop" ? "ok" : ending });
};

const FORMULA = /^(?:the )?(.+?)\s*(?:\sas\s|=)\s*(.+)$/;

/** Work that touches nothing shared. A value that is worked out, or shown under a label, is kept in sight. */
export const local: Act = (builder, said) => {
  const { lemma, object, operand } = said;
  const [name, formula = ""] = operand ? [object, operand] : (FORMULA.exec(object)?.slice(1) ?? []);
  if (name && /^(?:compute|calculate)$/.test(lemma) && sumIn(formula)) {
    builder.latest.computed = { name: spaced(name), value: valueNamed(builder, formula) };
    return pass(builder, said);
  }
  const [label, { value }] = [/["“]([^"”]+)["”]/.exec(object)?.[1], builder.latest];
  if (/^(?:show|display)$/.test(lemma) && label && value) return !!builder.emit({ kind: "show", label, value });
  // "Generate the invoice" may store it, and a sum that is not understood may be stored later.
  const mayAct = /^(?:generate|build|sign|consume|compare|compute|calculate|derive)$/.test(lemma);
  return (
    said.place !== "database" &&
    !(mayAct && mentionsState(builder, operand ? said.text : object)) &&
    pass(builder, said)
  );
};
