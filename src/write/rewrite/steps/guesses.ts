/** Steps that were guessed from prose become exact only when their author confirms them. */
import { type Design, named, type Operation } from "../../../model/design.js";
import { applyEdit, type Edit } from "../../../model/edit.js";
import { replaceSteps } from "../../../model/steps.js";
import { answersOf, silencesIn } from "../../../model/unstated.js";
import { changesBetween } from "../../changes.js";
import { describeEdit } from "../../describe.js";
import { type DesignFiles, edited, pagesOf } from "../design-files.js";
import { pageAt } from "../parsed-file.js";
import { belowSection } from "./index.js";

/** A guess has a step for each sentence, also where it does nothing. Written down, those would only be noise. */
export function withoutIdleSteps(design: Design, edit: Edit): Edit {
  const operations = edit.operations?.map((operation) => {
    const isConfirmed =
      named(design.operations, operation.name)?.confidence === "suspected" && operation.confidence === "confirmed";
    if (!isConfirmed) return operation;
    const all = replaceSteps(operation.steps, (step) => (step.kind === "pass" ? [] : undefined));
    const last = all.at(-1);
    const steps = last?.kind === "end" && last.ending === "ok" ? all.slice(0, -1) : all;
    return steps.length ? { ...operation, steps } : operation;
  });
  return { ...edit, operations };
}

/** The first guess whose steps the edit would change without confirming them. */
export function guessChangedBy(design: Design, edit: Edit): Operation | undefined {
  return changesBetween(design, applyEdit(design, edit))
    .flatMap((change) => (change.kind === "steps" && change.after.confidence === "suspected" ? change.before : []))
    .at(0);
}

/** The whole edit as a note below the guess's text, for its author to work in. */
export async function withNote(start: DesignFiles, guess: Operation, edit: Edit): Promise<DesignFiles | undefined> {
  const page = pageAt(pagesOf(start), guess.span);
  if (!page.markdown) return undefined;
  const change = describeEdit(start.design, edit)
    .trimEnd()
    .split("\n")
    .map((line) => `+ ${line}`);
  const note = ["", "To do: reword the steps above, to say this.", "", "````diff", ...change, "````"];
  if (page.text.includes(note.join("\n"))) return start;
  return edited(start, new Map([[page, [belowSection(page, page.markdown, guess.span, note)]]]));
}

/** The design as it reads once a stored answer has settled what its prose leaves open. */
export function supposingAnswer(design: Design, question: string, key: string): Design {
  const names = design.unstated?.silences.map(({ name }) => name) ?? [];
  return design.unstated?.supposing(answersOf(silencesIn(question, names), key)) ?? design;
}
