/** Writes a decision into a design's own text. What is written is always read back and compared. */
import { type Design, named } from "../../model/design.js";
import type { Edit } from "../../model/edit.js";
import { applyEdit } from "../../model/edit.js";
import { InputError } from "../../model/source.js";
import { fileError, lineOf } from "../../read/problems.js";
import { changesBetween, type DesignChange } from "../changes.js";
import { attemptsWithReading } from "../reading/decide.js";
import type { Decision } from "./decision.js";
import { type DesignFiles, edited, pagesOf } from "./design-files.js";
import type { FormatValue } from "./parsed-file.js";
import { editsOf, nextEdits } from "./plan.js";
import { guessChangedBy, supposingAnswer, withNote, withoutIdleSteps } from "./steps/guesses.js";
import { settle } from "./write-answers.js";
import { commenting } from "./yaml/entries.js";

export type { Decision } from "./decision.js";
export { type DesignFiles, type FileChange, fileChangesBetween, openDesignFiles } from "./design-files.js";

/** A round writes what it can, and the next one what still differs. Few edits need more than four. */
const MOST_ROUNDS = 16;

/** Whether the text says nothing that the intended design does not, and has lost none of its decisions. */
function addsNothing(read: Design, intended: Design): boolean {
  const decisions = ({ answers, accepted, scenarios }: Design): string =>
    JSON.stringify([answers.map(({ question, key }) => [question, key]).sort(), accepted.length, scenarios.length]);
  return (
    read.unread.length <= intended.unread.length &&
    decisions(read) === decisions(intended) &&
    changesBetween(intended, read).every((change) => change.kind === "steps")
  );
}

/** Prose is read in the light of the schema, so a guess may move with it. The prose itself has not changed. */
function isNewGuess(change: DesignChange): boolean {
  return change.kind === "steps" && change.before.confidence === "suspected" && change.after.confidence === "suspected";
}

/** Writing down a reading that has gone missing would confirm it, which only its author may do. */
function confirmsUnasked(change: DesignChange, intended: Design): boolean {
  const [section, name = "", key] = change.kind === "value" ? change.path : [];
  return section === "operations" && !key && named(intended.operations, name)?.confidence === "suspected";
}

async function converge(start: DesignFiles, edit: Edit, inPlace: boolean): Promise<DesignFiles | undefined> {
  const intended = applyEdit(start.design, edit);
  let current = start;
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const changes = changesBetween(current.design, intended).filter((change) => !isNewGuess(change));
    if (changes.length === 0) return addsNothing(current.design, intended) ? current : undefined;
    if (changes.some((change) => confirmsUnasked(change, intended))) return undefined;
    const edits = nextEdits(pagesOf(current), current.design, changes, inPlace);
    if (edits.size === 0) return undefined;
    current = await edited(current, edits);
  }
  return undefined;
}

/** `note` is a comment for the entry's line, which says what a bare letter means. */
async function record(
  start: DesignFiles,
  entry: FormatValue,
  intended: Design,
  note?: string,
): Promise<DesignFiles | undefined> {
  let result = await edited(start, editsOf(pagesOf(start), [entry]));
  if (note) {
    const pages = pagesOf(result);
    result = await edited(result, editsOf(pages, commenting(pages, entry, note)));
  }
  return addsNothing(result.design, intended) && !changesBetween(result.design, intended).length ? result : undefined;
}

function attemptsAt(start: DesignFiles, decision: Decision): (() => Promise<DesignFiles | undefined>)[] {
  const { design } = start;
  const span = lineOf(design.file, 1);
  if (decision.kind === "confirm" && decision.parts.length === 0) return [async () => start];
  if (design.reading) return attemptsWithReading(start, design.reading, decision, attempted);
  if (decision.kind === "confirm") return [];
  if (decision.kind === "settle") return [() => settle(start, decision.answers)];
  if (decision.kind === "edit") {
    const guess = guessChangedBy(design, decision.edit);
    if (guess) return [() => withNote(start, guess, decision.edit)];
    return [true, false].map((inPlace) => () => converge(start, withoutIdleSteps(design, decision.edit), inPlace));
  }
  if (decision.kind === "answer") {
    const { question, key, label } = decision;
    const answers = [...design.answers.filter((answer) => answer.question !== question), { span, question, key }];
    const intended = { ...supposingAnswer(design, question, key), answers };
    return [() => record(start, { path: ["answers", question], value: key }, intended, label)];
  }
  const { finding, reason } = decision;
  const accepted = [...design.accepted, { span, finding, reason }];
  return [
    () => record(start, { path: ["accepted"], value: [{ finding, reason }], appends: true }, { ...design, accepted }),
  ];
}

/** Undefined where no attempt reads back right. Throws the InputError of the last one that met any. */
async function attempted(start: DesignFiles, decision: Decision): Promise<DesignFiles | undefined> {
  let failure: InputError | undefined;
  for (const attempt of attemptsAt(start, decision)) {
    try {
      const result = await attempt();
      if (result) return result;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      failure = error;
    }
  }
  if (failure) throw failure;
  return undefined;
}

/**
 * The files with the decision in them: where each fact stands if that reads back right, and otherwise in the
 * design format. Throws an InputError sooner than give a text that says something else. No file is touched.
 */
export async function rewrite(start: DesignFiles, decision: Decision): Promise<DesignFiles> {
  let cause = "read back, the text would not say exactly that";
  try {
    const result = await attempted(start, decision);
    if (result) return result;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    cause = error.problems[0]?.message.replace(/\.$/, "") ?? cause;
  }
  throw fileError(start.design.file, `This change cannot be written safely (${cause}).`, "Make it by hand.");
}
