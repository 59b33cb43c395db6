import type { Statement } from "../../model/sql.js";
import { allSteps, expressionsOfStep, type Steps, statementOf } from "../../model/steps.js";
import { allExpressions, rowUpdateOf } from "../../sql/walk.js";
import { spellingKey } from "../names.js";
import type { Said } from "./acts/act.js";
import { masked } from "./language/phrases.js";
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

/** What a clause says and the steps that it was read as leave out: a piece of SQL, a condition or a column. */
export function omissionIn(reading: Reading, said: Said, emitted: Steps): string | undefined {
  const steps = allSteps(emitted);
  const statements = steps.flatMap((step) => statementOf(step) ?? []);
  const fragment = said.fragments.find(
    (text) => !CLAUSES.some(([start, isIn]) => start.test(text) && statements.some(isIn)),
  );
  if (fragment) return `\`${fragment}\``;
  const isUnconditional =
    statements.some(({ kind }) => kind !== "select") || steps.some(({ kind }) => kind === "publish");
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
