/** What is left to read: all of a document, or only what has changed since its reading. */
import { resolve } from "node:path";
import type { Citation } from "../model/reading.js";
import { InputError } from "../model/source.js";
import { fileError } from "../read/problems.js";
import { overlaps } from "../read/reading/citations.js";
import { renumbered } from "../write/reading/pin.js";
import { type Section, sectionsOf } from "./passages.js";
import type { ReadingTask } from "./reading-task.js";
import { splitOff, withReads, yamlIn } from "./reply.js";

export interface Outstanding {
  /** The reading that stays: with its citations as the lines stand now, and without its stale parts. */
  readonly kept: string;
  readonly stale?: string;
  readonly sections: readonly Section[];
  readonly isWhole: boolean;
}

/** A reading with a mistake cannot say what it covers, so all is sent with it. */
async function gapsIn(
  assignment: ReadingTask,
  text: string,
): Promise<{ stale: readonly string[]; uncovered?: readonly Citation[] }> {
  try {
    return (await assignment.design(text)).reading ?? { stale: [] };
  } catch (error) {
    if (error instanceof InputError) return { stale: [] };
    throw error;
  }
}

function refuseUnnamed({ named, documents }: ReadingTask, sections: readonly Section[]): void {
  const other = sections.find(({ file }) => !named.some((each) => resolve(each) === resolve(file)));
  if (!other) return;
  const all = documents.map(({ file }) => file).join(" ");
  throw fileError(
    other.file,
    "this has to be read too, and only files that you name are sent",
    `Name them all: ${all}`,
  );
}

export async function outstandingIn(assignment: ReadingTask): Promise<Outstanding> {
  const all = assignment.documents.flatMap(sectionsOf);
  const old = assignment.stored && assignment.open(assignment.stored);
  if (!old?.root.pairs.size) return { kept: assignment.blank, sections: all, isWhole: true };
  const text = withReads(yamlIn(old.source.text, assignment.path), assignment.reads);
  const { stale, uncovered } = await gapsIn(assignment, text);
  const sections = uncovered ? all.filter((section) => uncovered.some((lines) => overlaps(section, lines))) : all;
  refuseUnnamed(assignment, sections);
  const { rest, taken } = splitOff(renumbered(assignment.open(text)), stale);
  return { kept: rest, stale: taken, sections, isWhole: sections.length === all.length };
}
