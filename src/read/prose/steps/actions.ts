import type { Expr } from "../../../model/sql.js";
import type { Ending } from "../../../model/steps.js";
import { literal } from "../../../sql/build.js";
import { type Clause, headOf, spaced } from "../language/clause.js";
import { type Meaning, participleOf, placeIn, WORDS } from "../language/vocabulary.js";
import type { Role } from "../outline.js";
import { isQuantityName, type Table } from "../schema.js";
import { knownTest, negate, partsOf } from "./condition.js";
import { fieldOf, mentionsState, tableOf, valueNamed } from "./objects.js";
import { emitFallible } from "./outcome.js";
import type { Reading } from "./reading.js";
import { loadRow, lookUp, read } from "./reads.js";
import { type Entry, entryIn, getEntry, lockPlace, setEntry } from "./resources.js";
import { ANY_ROW } from "./row.js";
import { call, publish, queueNamed } from "./services.js";
import { adjust, assignmentsIn, insert, remove, save, update } from "./writes.js";

/** A clause, with where it goes: the participant of a diagram, or a place that its words name. */
export interface Said extends Clause {
  readonly place?: Role;
  readonly party: string;
  readonly hint: string;
}

/** False when the clause was not understood. */
type Act = (reading: Reading, said: Said) => boolean;

const NOT_DONE = /\b(?:not|never|no longer|cannot|without)\b|n['’]t\b/i;

export function pass(reading: Reading): true {
  reading.emit({ kind: "pass" });
  return true;
}

/** Says that a clause was understood, once its argument has emitted the steps. */
export function done(_: unknown): true {
  return true;
}

export function endingIn(text: string): Ending | undefined {
  const status = /(?<![\w.-])([2-5])\d\d\b(?!\s?(?:ms|s)\b)/.exec(text)?.[1];
  if (status) return status === "5" ? "failed" : status === "4" ? "rejected" : "ok";
  return WORDS.failure.test(spaced(text)) ||
    /\b(?:not found|conflict|insufficient|halt|sold out|out of stock|already)\b/.test(spaced(text))
    ? "rejected"
    : undefined;
}

function onTable(act: (reading: Reading, table: Table, object: string) => void): Act {
  return (reading, { object, subject, meaning, lemma, place, hint }) => {
    const isMove =
      meaning === "write" &&
      /^(?:become|enter|reach|move|transition)$/.test(lemma) &&
      reading.tablesIn(object).length === 0;
    const text = isMove ? `${subject} to ${object.replace(/^(?:in)?to\s/, "")}` : object;
    const stored =
      place === "database" || lemma === "insert" || lemma === "persist" || (isMove && /^`\w+`$/.test(object));
    const table = tableOf(reading, text, { stored, hint, existing: meaning === "write" });
    if (table && isMove && subject) reading.narrated = true;
    if (table) return done(act(reading, table, text));
    return WORDS.stateless.test(spaced(headOf(object))) && !place && meaning !== "save" && pass(reading);
  };
}

/** "by 2", "the amount to ...", "1 from ...": the amount, and what it is added to or taken from. */
function amountIn(reading: Reading, object: string): { amount?: Expr; target: string } {
  const [, changed, by] = /^(.*?)\s+by\s+(.+)$/i.exec(object) ?? [];
  if (by) return { amount: valueNamed(reading, headOf(by) || by), target: changed ?? "" };
  const [, moved = "", target] = /^(.+?)\s+(?:to|from)\s+(.+)$/i.exec(object) ?? [];
  const isTarget =
    target !== undefined &&
    !placeIn(target) &&
    (isQuantityName(target) || reading.resourceIn(target) || !isQuantityName(moved));
  return isTarget ? { amount: valueNamed(reading, moved), target } : { target: object };
}

function change(sign: "+" | "-"): Act {
  return (reading, said) => {
    const { lemma, object, text, place, hint } = said;
    const isNewRow =
      lemma === "add" && !/\b(?:to|by)\b/.test(object)
        ? true
        : lemma === "add" && !isQuantityName(object) && !/\d|amount/.test(object);
    if (isNewRow) return onTable(insert)(reading, said);
    const { amount, target } = amountIn(reading, object);
    const holder =
      place === "database" || lemma === "debit" || lemma === "credit"
        ? tableOf(reading, target, { stored: true, hint })
        : undefined;
    const named = fieldOf(reading, holder ? `${holder.name}'s ${target}` : target);
    const table = named?.table ?? holder ?? reading.tablesIn(target)[0];
    const name =
      named && table?.stateField !== named.name
        ? named.name
        : (table?.quantity() ?? (table?.open && /debit|credit/.test(lemma) ? table.learn("balance") : undefined));
    // "Reserve" says that the taking can be refused, without saying how.
    const guarded =
      /atomic|conditional|only if/i.test(text) || (lemma === "reserve" && !reading.checked.has(name ?? ""));
    return table !== undefined && name !== undefined && done(adjust(reading, { table, name }, sign, amount, guarded));
  };
}

const check: Act = (reading, { object, place, hint }) => {
  const isQuestion = /^(?:if|whether|for)\b/i.test(object);
  const text = object.replace(/^(?:that|if|whether|for)\s+/i, "");
  const parts = partsOf(text).map((part) => {
    const test = knownTest(reading, part);
    const isAlarm =
      /\b(?:already|duplicate|insufficient|expired|sold out|out of stock)\b/i.test(part) &&
      !NOT_DONE.test(part) &&
      !/\bno\b/i.test(part);
    return { part, test, required: test && isQuestion && isAlarm ? negate(test) : test };
  });
  const known = parts.filter(({ test }) => test);
  for (const { test, required } of known) {
    const step = test && required && reading.ask(test, required);
    // "Check if the email exists" does not say which answer is wanted. An insert after it does.
    if (step && isQuestion && required === ANY_ROW && !reading.beforeBranch)
      [...reading.focus.rows.values()].at(-1)?.expectPresent(step);
  }
  const unknown = parts.filter(({ test, part }) => !test && (place === "database" || mentionsState(reading, part)));
  if (unknown.length === 0) return known.length > 0 || pass(reading);
  // "Check the order's status" only reads; the branch that follows says what is tested.
  const table = reading.beforeBranch ? tableOf(reading, text, { stored: place === "database", hint }) : undefined;
  if (table) return done(reading.focus.rows.get(table)?.loaded ? undefined : read(reading, table, text));
  reading.doubtful = true;
  return false;
};

/** "Cancel the order" moves it to the state that the verb names. */
const advance: Act = (reading, said) => {
  const { lemma, object, place, hint } = said;
  if (lemma === "confirm" && (/^(?:that|if|whether)\b/i.test(object) || WORDS.success.test(object)))
    return check(reading, said);
  const table =
    reading.tablesIn(headOf(object))[0] ??
    tableOf(reading, object, { stored: place === "database", hint, existing: true });
  if (!table) return false;
  // A verb that names none of the known states may lead to any of them.
  const state = table.stateAfter(lemma) ?? (table.hasStates ? undefined : participleOf(lemma));
  const set = state === undefined ? [] : assignmentsIn(reading, table, `to ${state}`);
  return set.length > 0 && done(update(reading, table, object, set));
};

const exists: Act = (reading, { object, hint }) => lookUp(reading, `${object} ${hint}`, hint) !== undefined;

export const lock: Act = (reading, { object, text, place }) => {
  if (reading.tablesIn(text).length === 0 && !/lock|mutex|setnx/i.test(text)) return false;
  if (place !== "cache" && !/distributed|mutex|advisory|memory|\w:\w/i.test(text)) {
    const table =
      reading.tablesIn(object)[0] ??
      tableOf(reading, object.replace(/^.*\block\s+(?:on|for)\s+/i, ""), { stored: true });
    if (table) return done(loadRow(reading, table, `${object} for update`));
  }
  reading.held = lockPlace(reading, text);
  reading.emit({ kind: "lock", place: reading.held });
  return true;
};

export const unlock: Act = (reading, said) => {
  if (!/lock|mutex/i.test(said.text)) return isQuantityName(said.object) && change("+")(reading, said);
  return reading.held ? done(reading.emit({ kind: "unlock", place: reading.held })) : pass(reading);
};

const begin: Act = (reading, { object }) => {
  if (object && !/\b(?:transaction|tx|txn|isolation)\b/i.test(object))
    return !mentionsState(reading, object) && pass(reading);
  const isolation = (["serializable", "repeatable read", "read committed"] as const).find((level) =>
    spaced(object).includes(level),
  );
  if (reading.focus.inTransaction) return true;
  reading.focus.inTransaction = true;
  return done(reading.emit({ kind: "begin", ...(isolation && { isolation }) }));
};

function closing(kind: "commit" | "rollback"): Act {
  return (reading, { object }) => {
    if (/\b(?:offset|git|changes to)\b/i.test(object)) return pass(reading);
    reading.focus.inTransaction = false;
    return done(reading.emit({ kind }));
  };
}

const send: Act = (reading, said) => {
  const words = spaced(said.object);
  if (WORDS.notification.test(words) || WORDS.payment.test(words)) return done(call(reading, said.text, said));
  if (/\bevents?\b/.test(words)) return done(publish(reading, said.object));
  if (
    /\b(?:requests?|responses?)\b|\bto (?:the )?(?:client|user|browser)\b/.test(words) ||
    /\b(?:GET|POST|PUT|PATCH|DELETE) \//.test(said.text)
  )
    return pass(reading);
  return /\b(?:api|service|provider|gateway|webhook)\b/.test(words) && done(call(reading, said.text, said));
};

export const ACTS: Readonly<Record<Meaning, Act>> = {
  read: onTable(read),
  check: (reading, said) => (said.lemma === "exist" ? exists : check)(reading, said),
  write: onTable(update),
  advance,
  save: onTable(save),
  insert: onTable(insert),
  increase: change("+"),
  decrease: change("-"),
  delete: onTable(remove),
  lock,
  unlock,
  begin,
  commit: closing("commit"),
  rollback: closing("rollback"),
  cache: (reading, said) => inResource(reading, said, entryIn(reading, said.object)),
  invalidate: onTable(remove),
  publish: (reading, said) => {
    const { lemma, object, place } = said;
    const isPlain =
      /^(?:push|dispatch|fire|produce)$/.test(lemma) && place !== "queue" && !WORDS.event.test(spaced(object));
    // "Enqueue the job" may as well mean a table that serves as a queue.
    if (lemma === "enqueue" && !place && !queueNamed(object) && reading.tablesIn(headOf(object)).length > 0)
      return false;
    return isPlain ? send(reading, said) : done(publish(reading, object));
  },
  send,
  pay: (reading, said) => done(call(reading, said.text, said)),
  perform: (reading, said) => {
    if (/\b(?:payment|charge|refund)\b/i.test(headOf(said.object)))
      return done(call(reading, said.text, { ...said, meaning: "pay" }));
    return /\btransaction\b/i.test(headOf(said.object))
      ? begin(reading, said)
      : !mentionsState(reading, said.object) && WORDS.stateless.test(said.object) && pass(reading);
  },
  notify: (reading, said) => done(call(reading, said.text, said)),
  answer: (reading, { object }) => done(reading.emit({ kind: "end", ending: endingIn(object) ?? "ok" })),
  refuse: (reading, { object }) =>
    done(reading.emit({ kind: "end", ending: endingIn(object) === "failed" ? "failed" : "rejected" })),
  stop: (reading) => done(reading.emit({ kind: "end", ending: "ok" })),
  local: (reading, { lemma, object }) => {
    const label = /["“]([^"”]+)["”]/.exec(object)?.[1];
    const value = reading.focus.value;
    return /^(?:show|display)$/.test(lemma) && label && value
      ? done(reading.emit({ kind: "show", label, value }))
      : pass(reading);
  },
};

export function inResource(reading: Reading, { meaning, lemma, object }: Said, entry: Entry): boolean {
  const { place } = entry;
  if (meaning === "read" || meaning === "check") {
    reading.focus.value = getEntry(reading, entry);
    // A test of the value that no branch spells out must not vanish.
    const isLost =
      meaning === "check" &&
      !reading.beforeBranch &&
      !entry.table &&
      (lemma !== "check" || WORDS.stateful.test(object));
    reading.doubtful ||= isLost;
    return !isLost;
  }
  if (meaning === "delete" || meaning === "invalidate") return done(reading.emit({ kind: "remove", place }));
  if (meaning === "increase" || meaning === "decrease") {
    const amount = amountIn(reading, object).amount ?? literal(1);
    const negative: Expr =
      amount.kind === "literal" ? literal(-Number(amount.value)) : { kind: "unary", op: "-", operand: amount };
    return done(
      emitFallible(reading, { kind: "add", place, value: meaning === "increase" ? amount : negative }, lemma),
    );
  }
  if (!["write", "save", "insert", "cache"].includes(meaning)) return false;
  return done(setEntry(reading, entry, object, lemma === "reset" ? literal(0) : undefined));
}
