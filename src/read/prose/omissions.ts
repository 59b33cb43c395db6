import type { Statement } from "../../model/sql.js";
import { allSteps, expressionsOfStep, type Steps, statementOf } from "../../model/steps.js";
import { allExpressions, rowUpdateOf } from "../../sql/walk.js";
import { nameKey, spellingKey, wordsOf } from "../names.js";
import type { Said } from "./acts/act.js";
import { headOf, masked, nounsOf } from "./language/phrases.js";
import { placeIn, WORDS } from "./language/vocabulary.js";
import { isEffect } from "./statements.js";
import type { Reading } from "./steps/reading.js";

const CHANGING = ["write", "save", "insert", "increase", "decrease", "advance", "delete"];

const CONDITION_WORD = /\b(?:when(?:ever)?|unless|except|if)\s(?!not exist|absent)/i;

/** How each clause of SQL shows in a statement that has it. */
const CLAUSES: readonly (readonly [RegExp, (statement: Statement) => unknown])[] = [
  [/^(?:ON|INSERT)\b/i, (statement) => statement.kind === "insert" && statement.onConflict],
  [/^(?:FOR|SKIP|NOWAIT)\b/i, (statement) => statement.kind === "select" && statement.lock],
  // An insert returns whatever later steps use.
  [/^RETURNING\b/i, (statement) => statement.kind === "insert"],
  [/^(?:WHERE|ORDER|LIMIT)\b/i, (statement) => statement.kind !== "insert"],
];

function namesIn(steps: Steps, statements: readonly Statement[]): Set<string> {
  const expressions = [...statements, ...steps.flatMap(expressionsOfStep)].flatMap(allExpressions);
  const names = [
    ...expressions.flatMap((expr) => (expr.kind === "column" || expr.kind === "variable" ? expr.name : [])),
    ...statements.flatMap((each) => (each.kind === "insert" ? each.columns : [])),
    ...statements.flatMap((each) => rowUpdateOf(each)?.set?.map(({ column }) => column) ?? []),
  ];
  return new Set(names.map(spellingKey));
}

const PURPOSE = /,?\s(?:so|because|since|to (?:prevent|avoid|ensure))\s.*/i;
const GLUE =
  /^(?:by|from|with|to|in|into|back|off|for|on|of|as|at|and|it|them|id|now|time|value|set|status|state|request|requested|caller|same|transaction|\d+)$/;
/** So many words may describe a change and be left out of it. */
const MOST_SPARE_WORDS = 2;

/** The word of a clause's object that its steps have no place for, although it may change what they do. */
function lostWord(reading: Reading, { object, meaning }: Said, steps: Steps): string | undefined {
  const shown = new Set(
    wordsOf(
      JSON.stringify(steps, (key, value: unknown) => (/^(?:span|prose|kind)$/.test(key) ? undefined : value)),
    ).map(nameKey),
  );
  const isLost = (word: string): boolean => !shown.has(nameKey(word)) && !GLUE.test(word) && !placeIn(word);
  const text = object.replace(PURPOSE, "");
  const lost = nounsOf(text).filter(isLost);
  const statement = steps.map(statementOf).findLast(Boolean);
  const isKeyed = steps.some((step) => step.kind === "call" && step.key);
  const qualifier = lost.find((word) => WORDS.qualifying.test(word) && !(isKeyed && /^idempoten/.test(word)));
  if (!statement)
    return qualifier && !/^(?:async|or|no|not|without|delay|once)/.test(qualifier) ? qualifier : undefined;
  // "The order and its lines" are two things, and "an entry in the log" is no row of the table in hand.
  const rest = text.slice(text.indexOf(headOf(text)) + headOf(text).length);
  const second = nounsOf(headOf(/^,?\s(?:and|[+&])\s(.+)/.exec(rest)?.[1] ?? "")).at(-1);
  const place = nounsOf(headOf(/^\s(?:in|into|to)\s(.+)/.exec(rest)?.[1] ?? "")).at(-1);
  const other = [second, statement.kind === "insert" ? place : undefined].find((word) => word && isLost(word));
  if (qualifier || other || statement.kind === "insert" || !CHANGING.includes(meaning)) return qualifier ?? other;
  const table = statement.kind === "select" ? undefined : reading.table(statement.table);
  const known = lost.find((word) => table?.column(word) ?? table?.statesIn(word)[0]);
  return known ?? lost[MOST_SPARE_WORDS];
}

/** What a clause says and the steps that it was read as leave out: a piece of SQL, a condition or a column. */
export function omissionIn(reading: Reading, said: Said, emitted: Steps): string | undefined {
  const steps = allSteps(emitted);
  const statements = steps.flatMap((step) => statementOf(step) ?? []);
  const fragment = said.fragments.find(
    (text) => !CLAUSES.some(([start, isIn]) => start.test(text) && statements.some(isIn)),
  );
  if (fragment) return `\`${fragment}\``;
  const isUnconditional = steps.some(isEffect);
  const isOfWork = (isUnconditional || statements.length > 0) && !["check", "lock"].includes(said.meaning);
  const word = isOfWork ? lostWord(reading, said, steps) : undefined;
  if (word) return `"${word}"`;
  if (isUnconditional && CONDITION_WORD.test(masked(said.text.replace(said.condition ?? "", ""))))
    return "its condition";
  if (!CHANGING.includes(said.meaning) || statements.every(({ kind }) => kind === "select")) return undefined;
  if (said.condition && statements.every(({ kind }) => kind === "insert")) return "its condition";
  const used = [...namesIn(steps, statements)];
  const named = [...said.object.matchAll(/`(?:\w+\.)?(\w+)`/g)].map(([, name = ""]) => name);
  const lost = named.find(
    (name) =>
      reading.setting.schema.hasColumn(name) &&
      !reading.table(name) &&
      !used.some((each) => each.endsWith(spellingKey(name))),
  );
  return lost && `\`${lost}\``;
}
