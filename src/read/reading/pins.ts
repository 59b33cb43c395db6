/** Holds a reading's citations against the text that they were pinned to. */
import { dirname } from "node:path";
import type { Citation } from "../../model/reading.js";
import { pathFrom } from "../files/paths.js";
import type { Source } from "../source.js";
import { child, type Mapping, textOf, textsOf } from "../yaml/node.js";
import { numbersOf } from "./citations.js";
import { Drift, digest, printsOf } from "./drift.js";
import type { ReadingPart } from "./parts.js";

/** A part whose citations name the lines as they stand now. */
export interface FollowedPart extends ReadingPart {
  /** False for a part that was written, or cited anew, after the pinning. Its numbers are taken as they stand. */
  readonly isPinned: boolean;
  readonly isStale: boolean;
}

export interface Followed {
  readonly parts: readonly FollowedPart[];
  /** Each line that the documents have gained. */
  readonly newLines: readonly Citation[];
  /** Whether the documents differ from what was pinned, now or when a part went stale. */
  readonly hasDrifted: boolean;
}

/** Tells a part that still has the numbers with which it was pinned. */
export function fingerprintOf({ id, citations }: ReadingPart): string {
  return digest([id, ...citations.map(numbersOf)].join(" "), 5);
}

/** The first document has a fixed name, so that it and its reading can be renamed together. */
export function pinNameOf(reading: string, documents: readonly Source[], index: number): string {
  return index === 0 ? "document" : pathFrom(dirname(reading), documents[index]?.file ?? "");
}

export function followPins(root: Mapping, parts: readonly ReadingPart[], documents: readonly Source[]): Followed {
  const pinned = child(root, "pinned");
  const wordsAt = (...path: string[]): string[] | undefined => textOf(path.reduce(child, pinned))?.split(/\s+/);
  const fingerprints = new Set(wordsAt("parts"));
  const stale = new Set(textsOf(child(pinned, "stale")));
  const drifts = new Map(
    documents.flatMap(({ file, text }, index) => {
      const [before, now] = [wordsAt("text", pinNameOf(root.span.file, documents, index)), printsOf(text)];
      return before && before.join() !== now.join() ? [[file, new Drift(before, now)] as const] : [];
    }),
  );
  const follow = (part: ReadingPart): FollowedPart => {
    const isPinned = fingerprints.has(fingerprintOf(part));
    if (!isPinned) return { ...part, isPinned, isStale: false };
    const citations = part.citations.map((each) => ({ ...each, isSame: true, ...drifts.get(each.file)?.follow(each) }));
    const hasChanged = stale.has(part.id) || citations.some(({ isSame }) => !isSame);
    return { ...part, citations, isPinned, isStale: hasChanged && part.section !== "skipped" };
  };
  return {
    parts: parts.map(follow),
    newLines: [...drifts].flatMap(([file, drift]) => drift.newLines.map((line) => ({ file, first: line, last: line }))),
    hasDrifted: drifts.size + stale.size > 0,
  };
}
