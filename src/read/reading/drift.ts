/** How the lines of a document have moved and changed since a reading was pinned to it. */
import { createHash } from "node:crypto";
import { diffArrays } from "diff";
import type { Citation } from "../../model/reading.js";

export const BLANK = ".";
/** The print of a line that no reader has seen. It matches no text. */
export const UNSEEN = "?";
const PRINT_LENGTH = 5;
/** Past this many changed lines, the comparison would be slow, and everything counts as changed. */
const MOST_CHANGES = 4000;

type Lines = Pick<Citation, "first" | "last">;

export function digest(text: string, length: number): string {
  return createHash("sha256").update(text).digest("base64url").slice(0, length);
}

export function linesIn(text: string): string[] {
  return text.replace(/\n$/, "").split("\n");
}

/** A short hash of each line. Indentation counts, since it nests lists and code; other spacing does not. */
export function printsOf(text: string): string[] {
  return linesIn(text).map((line) =>
    line.trim() ? digest(line.trimEnd().replace(/(?<=\S)\s+/g, " "), PRINT_LENGTH) : BLANK,
  );
}

function filledLines(prints: readonly string[]): number[] {
  return prints.flatMap((print, index) => (print === BLANK ? [] : index + 1));
}

/** Blank lines play no part: they come and go without changing what a document says. */
export class Drift {
  private readonly old: readonly number[];
  private readonly present: readonly number[];
  /** For each index of `old`, the index in `present` of the same line, or else of the place where it stood. */
  private readonly places: { readonly index: number; readonly isKept: boolean }[] = [];
  private readonly added = new Set<number>();

  constructor(
    private readonly before: readonly string[],
    private readonly now: readonly string[],
  ) {
    [this.old, this.present] = [filledLines(before), filledLines(now)];
    const [from, to] = [before, now].map((prints) => prints.filter((print) => print !== BLANK)) as [string[], string[]];
    const changes = diffArrays(from, to, { maxEditLength: MOST_CHANGES }) ?? [
      { added: false, removed: true, count: from.length },
      { added: true, removed: false, count: to.length },
    ];
    let index = 0;
    for (const { added, removed, count } of changes) {
      for (let done = 0; done < count; done++) {
        if (added) this.added.add(index);
        else this.places.push({ index, isKept: !removed });
        if (!removed) index++;
      }
    }
  }

  /** The lines whose text the document did not have. One that came from elsewhere in it is not new. */
  get newLines(): number[] {
    const gone = new Set(this.old.flatMap((line, at) => (this.places[at]?.isKept ? [] : this.before[line - 1])));
    return [...this.added].flatMap((at) => this.present[at] ?? []).filter((line) => !gone.has(this.now[line - 1]));
  }

  /** Where the same text stands now. Where it is gone, or has gained or lost a line: what has taken its place. */
  follow(lines: Lines): Lines & { readonly isSame: boolean } {
    const from = this.old.findIndex((line) => line >= lines.first);
    const to = this.old.findLastIndex((line) => line <= lines.last);
    if (from < 0 || to < from) return { ...this.around(Math.max(0, to), Math.max(0, to)), isSame: true };
    const wanted = this.old.slice(from, to + 1).map((line) => this.before[line - 1]);
    const standsAt = (start: number): boolean =>
      wanted.every((print, offset) => this.now[(this.present[start + offset] ?? 0) - 1] === print);
    // The comparison may pair up any one of several equal lines, so each line's own pairing is tried.
    const paired = this.places
      .slice(from, to + 1)
      .flatMap(({ index, isKept }, offset) => (isKept ? index - offset : []));
    const start = [...new Set([...paired, ...this.added])].find(standsAt);
    if (start === undefined) return { ...this.around(from, to), isSame: false };
    const [first = 1, last = 1] = [this.present[start], this.present[start + to - from]];
    const isAlike = last - first === (this.old[to] ?? 0) - (this.old[from] ?? 0) && first === this.old[from];
    return isAlike && this.isBlankOutside(lines, first, last)
      ? { ...lines, isSame: true }
      : { first, last, isSame: true };
  }

  private isBlankOutside(lines: Lines, first: number, last: number): boolean {
    const margins = [...this.now.slice(lines.first - 1, first - 1), ...this.now.slice(last, lines.last)];
    return lines.last <= this.now.length && margins.every((print) => print === BLANK);
  }

  private around(from: number, to: number): Lines {
    const lineAt = (index: number): number => this.present[Math.min(index, this.present.length - 1)] ?? 1;
    const start = this.places[from]?.index ?? 0;
    let end = this.places[to]?.index ?? start;
    if (!this.places[to]?.isKept) while (this.added.has(end + 1) && this.added.has(end)) end++;
    return { first: lineAt(start), last: lineAt(end) };
  }
}
