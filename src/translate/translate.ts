/** Has a reader translate what is outstanding, and tells it what the check says, until the reading is clean. */
import { InputError } from "../model/source.js";
import { overlaps } from "../read/reading/citations.js";
import { type Checked, check, isClean } from "./check.js";
import type { Outstanding } from "./outstanding.js";
import { halvesOf, type Section, sizeOf } from "./passages.js";
import { type Briefing, feedbackOn, promptFor } from "./prompt.js";
import type { ChatMessage, Reader, ReaderFailure } from "./reader.js";
import type { ReadingTask } from "./reading-task.js";
import { joinedWith, shownOf, yamlIn } from "./reply.js";

const MOST_ROUNDS = 4;
/** About 25,000 tokens. A model that takes less says so, and then gets less. */
const MOST_CHARACTERS = 100_000;

export interface CandidateReading {
  readonly text: string;
  readonly checked: Checked;
}

export interface Progress {
  readonly sections: readonly Section[];
  readonly round: number;
  /** Characters of the reply so far. */
  readonly length: number;
}

/** The reading with a reply joined to it. Only the sections that are not `later` have to be covered yet. */
export async function candidateOf(
  assignment: ReadingTask,
  soFar: string,
  reply: string,
  later: readonly Section[] = [],
): Promise<CandidateReading> {
  try {
    const text = joinedWith(soFar, yamlIn(reply, assignment.path));
    const checked = await check(assignment, text);
    const uncited = checked.uncited.filter((lines) => !later.some((section) => overlaps(section, lines)));
    return { text, checked: { ...checked, uncited } };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { text: soFar, checked: { problems: error.problems, uncited: [], notes: [] } };
  }
}

export class Translator {
  constructor(
    private readonly assignment: ReadingTask,
    private readonly briefing: Briefing,
    private readonly reader: Reader,
    private readonly onProgress: (progress: Progress) => void,
  ) {}

  /** The last candidate is not clean where the reader never got it right. */
  async translate({ kept, stale, sections, isWhole }: Outstanding): Promise<CandidateReading | ReaderFailure> {
    const queue = [sections];
    let result: CandidateReading = { text: kept, checked: { problems: [], uncited: [], notes: [] } };
    let most = MOST_CHARACTERS;
    for (let part = queue.shift(); part; part = queue.shift()) {
      const halves = halvesOf(part);
      if (halves && sizeOf(part) > most) {
        queue.unshift(...halves);
        continue;
      }
      const portion = { sections: part, isPartial: !isWhole || part !== sections, soFar: shownOf(result.text), stale };
      const outcome = await this.converse(promptFor(this.briefing, portion), result.text, part, queue.flat());
      if ("failure" in outcome && outcome.failure === "too-long" && halves) {
        most = sizeOf(part) - 1;
        queue.unshift(part);
      } else if ("failure" in outcome || !isClean(outcome.checked)) return outcome;
      else result = outcome;
    }
    return result;
  }

  /** Notes are sent back once. A clean reading is kept even if the answer to them is worse. */
  private async converse(
    prompt: string,
    soFar: string,
    sections: readonly Section[],
    later: readonly Section[],
  ): Promise<CandidateReading | ReaderFailure> {
    let messages: ChatMessage[] = [{ role: "user", content: prompt }];
    let clean: CandidateReading | undefined;
    for (let round = 1; ; round++) {
      const onText = (length: number): void => this.onProgress({ sections, round, length });
      onText(0);
      const reply = await this.reader(messages, onText);
      if ("failure" in reply) return clean ?? reply;
      const candidate = await candidateOf(this.assignment, soFar, reply.text, later);
      const { checked } = candidate;
      if (isClean(checked) && (round > 1 || checked.notes.length === 0)) return candidate;
      if (clean || round === MOST_ROUNDS) return clean ?? candidate;
      if (isClean(checked)) clean = candidate;
      // Only the latest reply is kept, so that the conversation does not outgrow the model.
      messages = [
        { role: "user", content: prompt },
        { role: "assistant", content: reply.text.trim() || "(nothing)" },
        { role: "user", content: feedbackOn(checked) },
      ];
    }
  }
}
