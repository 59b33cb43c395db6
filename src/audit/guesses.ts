/** A flow that the grammar took from prose is a guess: its author is asked about it, and what it shows weighs less. */

import type { Violation } from "../checks/rule.js";
import type { Inquiry } from "../fixes/flaw.js";
import { unique } from "../model/collections.js";
import { type Design, isAtLeast, named, type Operation, type Unread } from "../model/design.js";
import { allSteps } from "../model/steps.js";
import { printSteps } from "../write/steps.js";
import { answerTo } from "./decisions.js";

/** Rules that report work which no operation does. */
const OF_MISSING_WORK = new Set(["unwired-sync", "unwritten-table", "stuck-state"]);
const LINES_NAMED = 3;

const isGuess = (operation: Operation | undefined): operation is Operation => operation?.confidence === "suspected";
const hasUnreadStep = ({ steps }: Operation): boolean => allSteps(steps).some(({ kind }) => kind === "unread");

function askAboutGuess({ conditional: _, ...operation }: Operation, { database }: Design): Inquiry {
  return {
    key: ["reading", operation.name],
    text: `These steps of ${operation.name} are a guess from its text. Are they right?`,
    span: operation.span,
    reading: printSteps(operation.steps, database).trimEnd(),
    options: [
      {
        key: "A",
        label: "Yes: write them down as exact steps",
        tradeOff: "Its findings become confirmed, and a safeguard that these steps lack counts as absent.",
        edit: { operations: [{ ...operation, confidence: "confirmed" }] },
      },
      { key: "B", label: "No, or not yet", tradeOff: "Write a `steps` fence. Until then the flow counts as not read." },
    ],
    recommended: "B",
  };
}

/** One question for each guess that is whole. It shows no safeguard that is only supposed, so none gets confirmed. */
export function guessQuestions(design: Design): Inquiry[] {
  const guesses = design.operations.filter((operation) => isGuess(operation) && !hasUnreadStep(operation));
  const { unstated } = design;
  const stated = guesses.length > 0 && unstated?.supposing(new Map(unstated.silences.map(({ name }) => [name, false])));
  return guesses.map((guess) => askAboutGuess((stated && named(stated.operations, guess.name)) || guess, design));
}

/** A guess that its author has not agreed to has examined nothing. */
export function refusedGuesses(design: Design): Unread[] {
  return (design.answers.length > 0 ? guessQuestions(design) : [])
    .filter((inquiry) => answerTo(inquiry, design))
    .map(({ key, span }) => ({
      span,
      about: "operation",
      reason: `the guess at the steps of ${key[1]} was not confirmed`,
      prose: true,
    }));
}

const supposesLocks = ({ steps }: Operation): boolean =>
  allSteps(steps).some(({ kind, prose }) => kind === "begin" && prose === undefined);

/** A flaw is no serious finding while text that was not read may prevent it. Missing work may well be in that text. */
export function weighedAgainstUnread(flaw: Violation, design: Design): Violation[] {
  const { operation, rival, fault } = flaw.site;
  const guesses = [operation, rival, fault?.operation].filter(isGuess);
  const isOfMissingWork = OF_MISSING_WORK.has(flaw.rule.id);
  const passages = design.unread.filter(
    ({ mayGuard }) => (mayGuard && guesses.length > 0) || (mayGuard === "worker" && isOfMissingWork),
  );
  // The transaction that is the safer answer for a crash is also what lets two requests deadlock.
  const isSupposed = flaw.rule.id === "deadlock" && guesses.some(supposesLocks);
  if (passages.length === 0 && !guesses.some(hasUnreadStep) && !isSupposed) return [flaw];
  if (isOfMissingWork && passages.some(({ mayGuard }) => mayGuard === "worker") && flaw.confidence === "suspected")
    return [];
  const distance = ({ span }: Unread): number => Math.abs(span.line - flaw.span.line);
  const nearest = passages.toSorted((a, b) => distance(a) - distance(b)).slice(0, LINES_NAMED);
  const doubts = nearest.map(({ span }) => `line ${span.line} was not read, and may prevent this`);
  return [
    {
      ...flaw,
      severity: isAtLeast(flaw.severity, "high") ? "med" : flaw.severity,
      confidence: "suspected",
      readings: unique([...(flaw.readings ?? []), ...doubts]),
    },
  ];
}
