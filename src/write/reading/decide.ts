/** Writes a decision into a document and its reading together, and keeps the two pinned to each other. */
import type { Citation, Reading } from "../../model/reading.js";
import { kindOf } from "../../read/files/formats.js";
import { numbersOf, overlaps } from "../../read/reading/citations.js";
import { confirmedIds } from "../../read/reading/confirmation.js";
import { Drift, printsOf } from "../../read/reading/drift.js";
import { type OpenReading, readingFrom } from "../../read/reading/open.js";
import { pinNameOf } from "../../read/reading/pins.js";
import { Source } from "../../read/source.js";
import { plainOf } from "../../read/yaml/node.js";
import type { Decision } from "../rewrite/decision.js";
import { type DesignFiles, pagesOf, reread, withEdits } from "../rewrite/design-files.js";
import { editsOf } from "../rewrite/plan.js";
import { type Carried, pinned, renumbered } from "./pin.js";
import { sentenceAfter } from "./sentence.js";

type Rewrite = (start: DesignFiles, decision: Decision) => Promise<DesignFiles | undefined>;

/** The parts that can have `lines`, and so can cite a decision. */
const CITING = ["entities", "resources", "queues", "externals", "operations", "invariants", "scenarios"];

function opened({ files }: DesignFiles, { file, documents }: Reading): OpenReading {
  const sourceOf = (path: string): Source => new Source(path, files.get(path) ?? "");
  return readingFrom(sourceOf(file), documents.map(sourceOf) as [Source, ...Source[]]);
}

function withFile(designFiles: DesignFiles, file: string, content: string | Uint8Array): DesignFiles {
  return { ...designFiles, files: new Map(designFiles.files).set(file, Buffer.from(content)) };
}

/** The reading is edited as the design that it is. What is written in the last of `pages` overrides the others. */
function forEditing(
  designFiles: DesignFiles,
  reading: Reading,
  decision: Decision,
  isInReading: boolean,
): Promise<DesignFiles> {
  const { design, files, defaults } = designFiles;
  const isEditable = (file: string): boolean =>
    kindOf(file) !== undefined && file !== reading.file && file !== design.file;
  const own = kindOf(design.file) === "markdown" ? [design.file] : [];
  // Answers and accepted risks are the author's, and must outlive any reading.
  const isStored = (decision.kind === "answer" || decision.kind === "accept") && own.length > 0;
  const last = isInReading ? [...own, reading.file] : [reading.file, ...own];
  const pages = [...[...files.keys()].filter(isEditable), ...(isStored ? own : last)];
  return reread({ ...designFiles, defaults: { ...defaults, isAsWritten: true, pages } });
}

function changedParts(before: OpenReading, after: OpenReading): OpenReading["parts"] {
  const said = new Map(before.parts.map(({ id, node }) => [id, JSON.stringify(plainOf(node))]));
  return after.parts.filter(({ id, node }) => said.get(id) !== JSON.stringify(plainOf(node)));
}

/** Gives the function that takes lines of the old documents to the new ones. */
function moverOf(before: OpenReading, after: OpenReading): <Lines extends Citation>(lines: Lines) => Lines {
  const drifts = new Map(
    before.documents.map(({ file, text }, index) => [
      file,
      new Drift(printsOf(text), printsOf(after.documents[index]?.text ?? "")),
    ]),
  );
  return (lines) => ({ ...lines, ...drifts.get(lines.file)?.follow(lines) });
}

/** Has the parts that a decision changed cite the sentence that records it. */
function citing(designFiles: DesignFiles, reading: Reading, ids: readonly string[], sentence: Citation): DesignFiles {
  let current = designFiles;
  for (const id of ids) {
    const { parts, documents } = opened(current, reading);
    const part = parts.find((each) => each.id === id && CITING.includes(each.section));
    if (!part) continue;
    const own = part.citations.filter(({ scope, isMark }) => !isMark && scope.start === part.span.start);
    const written = [...own, ...(own.some((each) => overlaps(each, sentence)) ? [] : [sentence])].map((lines) => {
      const index = documents.findIndex(({ file }) => file === lines.file);
      return index > 0 ? `${pinNameOf(reading.file, documents, index)}:${numbersOf(lines)}` : numbersOf(lines);
    });
    const value = written.map((each) => (/^\d+$/.test(each) ? Number(each) : each));
    const pages = pagesOf({ ...current, defaults: { pages: [reading.file] } });
    current = withEdits(current, editsOf(pages, [{ path: [part.section, part.name, "lines"], value }]));
  }
  return current;
}

class Revising {
  /** The reading as it was, with its citations at the present lines. */
  private readonly before: OpenReading;
  private readonly carried: Required<Carried>;

  constructor(
    private readonly start: DesignFiles,
    private readonly reading: Reading,
  ) {
    const found = opened(start, reading);
    const isCited = (line: Citation): boolean =>
      found.parts.some(({ isPinned, citations }) => !isPinned && citations.some((each) => overlaps(each, line)));
    this.before = renumbered(found);
    this.carried = {
      stale: reading.stale,
      unseen: found.newLines.filter((line) => !isCited(line)),
      confirmed: confirmedIds(found),
    };
  }

  private finish(designFiles: DesignFiles, carried: Carried): Promise<DesignFiles> {
    const text = pinned(opened(designFiles, this.reading), carried);
    return reread({ ...withFile(designFiles, this.reading.file, text), defaults: this.start.defaults });
  }

  confirm(ids: readonly string[]): Promise<DesignFiles> {
    return this.finish(this.start, { ...this.carried, confirmed: new Set([...this.carried.confirmed, ...ids]) });
  }

  /** Adds the sentence to the document, and says on which line it stands. */
  private recorded(edited: DesignFiles, { note }: Decision): { designFiles: DesignFiles; sentence?: Citation } {
    const now = opened(edited, this.reading);
    const source = now.documents.find(({ file }) => file === note?.file && kindOf(file) === "markdown");
    if (!note || !source) return { designFiles: edited };
    const { first } = moverOf(this.before, now)({ file: note.file, first: note.line, last: note.line });
    const edit = sentenceAfter(source, first, note.sentence);
    const line = source.spanAt(edit.start, edit.start).line + 2;
    const designFiles = withFile(edited, source.file, source.editedBytes([edit]));
    return { designFiles, sentence: { file: source.file, first: line, last: line } };
  }

  /** The author sees the diff, so what was confirmed stays so, and no text that the decision wrote makes a part stale. */
  async decide(decision: Decision, rewrite: Rewrite, isInReading: boolean): Promise<DesignFiles | undefined> {
    const { reading, before, carried } = this;
    const current = withFile(this.start, reading.file, before.source.editedText([]));
    const edited = await rewrite(await forEditing(current, reading, decision, isInReading), decision);
    if (!edited) return undefined;
    const changed = changedParts(before, opened(edited, reading));
    const isNews = changed.length > 0 || decision.kind === "settle";
    const { designFiles, sentence } = isNews
      ? this.recorded(edited, decision)
      : { designFiles: edited, sentence: undefined };
    const after = opened(designFiles, reading);
    const move = moverOf(before, after);
    const parts = after.parts.map((part) => ({ ...part, citations: part.citations.map(move) }));
    const moved = withFile(designFiles, reading.file, renumbered({ ...after, parts }).source.editedText([]));
    const ids = changed.map(({ id }) => id);
    const isAuthors = (id: string): boolean =>
      !before.parts.some((part) => part.id === id) &&
      (carried.confirmed.size > 0 || /^(?:answers|accepted)\./.test(id));
    return this.finish(sentence ? citing(moved, reading, ids, sentence) : moved, {
      stale: carried.stale,
      unseen: carried.unseen.map(move),
      confirmed: new Set([...carried.confirmed, ...ids.filter(isAuthors)]),
    });
  }
}

/** The ways to write a decision, the best first: into the reading, or else into a block of the document. */
export function attemptsWithReading(
  start: DesignFiles,
  reading: Reading,
  decision: Decision,
  rewrite: Rewrite,
): (() => Promise<DesignFiles | undefined>)[] {
  const revising = new Revising(start, reading);
  if (decision.kind === "confirm") return [() => revising.confirm(decision.parts)];
  return [true, false].map((isInReading) => () => revising.decide(decision, rewrite, isInReading));
}
