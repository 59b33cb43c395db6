/** Which questions a report asks, in which order, and how each is put. */
import { unmetExpectation } from "../checks/race-condition/unmet-expectation.js";
import { uniqueBy } from "../model/collections.js";
import { SEVERITIES, type Severity } from "../model/design.js";
import type { Finding, Fix, Option, Question, Report } from "../model/report.js";
import { SILENCE_TOPIC } from "../model/unstated.js";
import { inSentence } from "../model/wording.js";

export const MOST_QUESTIONS = 5;

export const NO_LETTER = "-";

/** `brief` is a few lines; `told` adds the worst flaw's timeline and steps; `whole` has every flaw and trade-off. */
export type Depth = "brief" | "told" | "whole";

/** A question, ready to be shown. */
export interface Asked {
  readonly question: Question;
  /** The question proper. */
  readonly ask: string;
  /** Why it matters. Empty where `stakes` say so, or nothing does. */
  readonly why: string;
  /** What happens if the answer is no, the worst first. */
  readonly stakes: readonly Finding[];
  /** The finding that the answer settles. */
  readonly settles?: Finding;
}

/** Whether it only asks if an operation was read right. Such questions are counted together. */
export function isConfirmation({ confirms, reading }: Question): boolean {
  return confirms !== undefined || reading !== undefined;
}

/** The flaws that depend on open questions, each once. */
export function stakesOf({ questions }: Pick<Report, "questions">): Finding[] {
  return uniqueBy(
    questions.flatMap(({ atStake = [] }) => atStake),
    ({ id }) => id,
  );
}

/** Where a question does not say why it is asked, its finding does. */
export function askedOf(question: Question, { findings }: Pick<Report, "findings">): Asked {
  const { text, parts, atStake: stakes = [] } = question;
  const settles = question.finding === undefined ? undefined : findings.find(({ id }) => id === question.finding);
  const { ask, why } = (stakes.length === 0 && parts) || { ask: text, why: settles?.message ?? "" };
  return { question, ask, why, stakes, settles };
}

/** Flaws at stake come first, then findings to settle. A question with neither stands before that of a low finding. */
function rankOf({ stakes: [worst], settles }: Asked): number {
  const level = (severity: Severity): number => SEVERITIES.indexOf(severity);
  if (worst) return level(worst.severity);
  return SEVERITIES.length + (settles ? level(settles.severity) : level("low") - 0.5);
}

/** The open questions but for confirmations, by what is at stake. Among equals, each topic has a turn before any has two. */
export function rankedQuestions(reports: readonly Report[]): Asked[] {
  const all = reports.flatMap((report) =>
    report.questions.filter((question) => !isConfirmation(question)).map((question) => askedOf(question, report)),
  );
  const firsts = new Set(uniqueBy(all, ({ question }) => question.topic));
  const turn = (asked: Asked): number => Number(!firsts.has(asked));
  return all.toSorted((a, b) => rankOf(a) - rankOf(b) || turn(a) - turn(b));
}

/** For `--full`: after those, the grammar's readings with their steps. A model's stay one line. */
export function allQuestions(report: Report): Asked[] {
  const readings = report.questions.filter((question) => isConfirmation(question) && !question.confirms);
  return [...rankedQuestions([report]), ...readings.map((question) => askedOf(question, report))];
}

/** Where flaws are at stake, the question and what follows from each answer say it all. */
export function needsOptions({ stakes }: Asked): boolean {
  return stakes.length === 0;
}

/** The words that lead to what is at stake, and those that lead to the steps that prevent it. */
export function leadsOf({ question: { topic, options } }: Asked): { readonly no: string; readonly yes: string } {
  // A rule that is taken for granted is broken whatever the answer. The question is whether that matters.
  if (topic !== SILENCE_TOPIC) return { no: "As written", yes: "If it must" };
  return options.length > 2 ? { no: "If none", yes: "The first means" } : { no: "If not", yes: "Yes means" };
}

/** What is at stake. No headline stands above it, so it first says whose flaw it is. A scenario's message names its subject. */
export function stakeText({ rule, subject, message }: Finding): string {
  return rule === unmetExpectation.id ? message : `${rule} in ${inSentence(subject)}. ${message}`;
}

/** What yes means for the worst flaw. Where its title only repeats the question, the steps speak alone. */
export function remedyOf({ stakes: [worst] }: Asked): Fix | undefined {
  const [fix] = worst?.fixes ?? [];
  return fix?.code && fix.repeatsQuestion ? { ...fix, title: "the steps below" } : fix;
}

/**
 * What stands before each option. A letter is what `--answer` takes and a design stores, so it is never changed:
 * where the letters would skip, none is shown.
 */
export function marksOf(options: readonly { readonly key: string }[]): string[] {
  const letters = options.map(({ key }) => key).filter((key) => /^[A-Z]$/.test(key));
  const skips = letters.some((key, index) => key.charCodeAt(0) !== "A".charCodeAt(0) + index);
  return options.map(({ key }) => (skips ? NO_LETTER : `${key})`));
}

/** "A) cascade", for options that have only a label. */
export function markedOptions(options: readonly Pick<Option, "key" | "label">[] = []): string[] {
  const marks = marksOf(options);
  return options.map(({ label }, index) => `${marks[index]} ${label}`);
}
