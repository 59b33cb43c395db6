/** Documents seldom say whether clients retry, so for a reading that question shows what a retry would do. */
import { duplicateEffect } from "../checks/consistency/duplicate-effect.js";
import { RETRIES_KEY } from "../checks/consistency/questions.js";
import { diagnose } from "../checks/runs/diagnose.js";
import { idOf } from "../model/ids.js";
import type { Question } from "../model/report.js";
import { accepts } from "./decisions.js";
import { contextOf } from "./examine.js";
import { findingOf } from "./finding.js";
import { type Inspection, worded } from "./inspection.js";

export function withRepeatsAtStake(question: Question, stated: Inspection): Question {
  const { design, behaviour, ids } = stated;
  if (question.id !== idOf(RETRIES_KEY) || !design.reading) return question;
  const atStake = worded(diagnose([duplicateEffect], contextOf(stated), behaviour.repeats).flaws, design)
    .map((flaw) => findingOf(flaw, [], design))
    .filter((finding) => !ids.has(finding.id) && !design.accepted.some((each) => accepts(each, finding)));
  return atStake.length > 0 ? { ...question, atStake } : question;
}
