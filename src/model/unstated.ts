import type { Design } from "./design.js";
import { idOf } from "./ids.js";
import type { Span } from "./source.js";
import type { Expr } from "./sql.js";
import { mapBlocks, type Step, type Steps } from "./steps.js";

/** Something that a design leaves open. "Yes" is always the safer answer. */
export interface Silence {
  readonly name: string;
  readonly span: Span;
  readonly ask: string;
  /** Each answer as a sentence of the document. */
  readonly ifYes?: string;
  readonly ifNo?: string;
  /** Its entry as plain data, where it is written in the design format. */
  readonly entry?: Readonly<Record<string, unknown>>;
}

/** The silences of a design, which itself has them all at yes. */
export interface Unstated {
  readonly silences: readonly Silence[];
  /** The design with these answers, and yes for the rest. Throws an InputError where they do not fit together. */
  supposing(answers: Answers): Design;
  /** The design without the `yes` and `no` parts, and without the steps that hang on a silence. */
  bare(): Design;
}

/** By the names of silences. */
export type Answers = ReadonlyMap<string, boolean>;

export const SILENCE_TOPIC = "unstated";
const ID_START = `${SILENCE_TOPIC}:`;

/** Where any one of several safeguards would do, they share a question. */
export function silenceId(names: readonly string[]): string {
  return ID_START + names.map((name) => idOf([name])).join("+");
}

export function letterAt(index: number): string {
  return String.fromCharCode("A".charCodeAt(0) + index);
}

/** What the letter of a question about silences says: yes to one of them, or with the last letter, no to all. */
export function answersOf(names: readonly string[], key: string): Answers {
  const chosen = names.find((_, index) => letterAt(index) === key);
  if (chosen !== undefined) return new Map([[chosen, true]]);
  return new Map(key === letterAt(names.length) ? names.map((name) => [name, false]) : []);
}

/** The silences that the id of a stored answer names. Empty unless it names only these. */
export function silencesIn(id: string, names: readonly string[]): string[] {
  const slugs = id.startsWith(ID_START) ? id.slice(ID_START.length).split("+") : [];
  const found = slugs.flatMap((slug) => names.find((name) => idOf([name]) === slug) ?? []);
  return found.length === slugs.length ? found : [];
}

function answerFor(variable: string, answers: Answers): boolean | undefined {
  for (const [name, answer] of answers) if (name.toLowerCase() === variable.toLowerCase()) return answer;
  return undefined;
}

/** What is left of a condition once the answers are put in. The same object where it names no silence. */
function decided(condition: Expr, answers: Answers): Expr | boolean {
  if (condition.kind === "variable") return answerFor(condition.name, answers) ?? condition;
  if (condition.kind === "unary" && condition.op === "not") {
    const operand = decided(condition.operand, answers);
    if (typeof operand === "boolean") return !operand;
    return operand === condition.operand ? condition : { ...condition, operand };
  }
  if (condition.kind !== "binary" || (condition.op !== "and" && condition.op !== "or")) return condition;
  const [left, right] = [decided(condition.left, answers), decided(condition.right, answers)];
  const decisive = condition.op === "or";
  if (typeof left === "boolean") return left === decisive ? left : right;
  if (typeof right === "boolean") return right === decisive ? right : left;
  return left === condition.left && right === condition.right ? condition : { ...condition, left, right };
}

function stepSupposing(step: Step, answers: Answers): Steps {
  const inner = mapBlocks(step, (block) => stepsSupposing(block, answers));
  if (inner.kind !== "if" && inner.kind !== "require") return [inner];
  const condition = decided(inner.condition, answers);
  if (typeof condition !== "boolean") return [condition === inner.condition ? inner : { ...inner, condition }];
  if (inner.kind === "if") return condition ? inner.body : inner.otherwise;
  return condition ? [] : [{ kind: "end", ending: "rejected", span: inner.span }];
}

/** The steps with the branches that the answers choose. The same list where none hangs on them. */
export function stepsSupposing(steps: Steps, answers: Answers): Steps {
  const result = steps.flatMap((step) => stepSupposing(step, answers));
  return result.length === steps.length && result.every((step, index) => step === steps[index]) ? steps : result;
}
