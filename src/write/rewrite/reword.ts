import { diffArrays } from "diff";
import type { TextEdit } from "../../read/source.js";
import { type Token, tokenize } from "../../sql/parse/lexer.js";

function wordOf({ kind, value }: Token): string {
  return kind === "string" ? `'${value}` : value.toLowerCase().replace("!=", "<>");
}

/**
 * Makes the change from `before` to `after` in the author's own way of writing `before`, word by word, so that line
 * breaks, letter case and comments stay. Undefined when the author's words are not those of `before`.
 */
export function reworded(written: string, before: string, after: string): TextEdit[] | undefined {
  const own = tokenize(written).filter(({ key }) => key !== ";");
  const [old, now] = [tokenize(before), tokenize(after)];
  if (own.map(wordOf).join("\n") !== old.map(wordOf).join("\n")) return undefined;
  // A variable without its colon is another word than a column of that name.
  const keyOf = (token: Token): string => `${token.kind} ${wordOf(token)}`;
  const edits: TextEdit[] = [];
  let [at, next] = [0, 0];
  let changed: { at: number; next: number } | undefined;
  const close = (): void => {
    if (!changed) return;
    const start = own[changed.at - 1]?.end ?? 0;
    const text = after.slice(now[changed.next - 1]?.end ?? 0, now[next - 1]?.end ?? 0);
    edits.push({ start, end: at > changed.at ? (own[at - 1]?.end ?? start) : start, text: text + gapBefore(at, next) });
    changed = undefined;
  };
  /** A word that followed with no space may now need one. */
  const gapBefore = (index: number, target: number): string =>
    own[index] &&
    own[index].start === (own[index - 1]?.end ?? 0) &&
    now[target]?.start !== now[target - 1]?.end &&
    target > 0
      ? " "
      : "";
  for (const { count, added, removed } of diffArrays(old.map(keyOf), now.map(keyOf))) {
    if (added || removed) changed ??= { at, next };
    else close();
    if (!added) at += count;
    if (!removed) next += count;
  }
  close();
  const spaced = edits.map((edit) =>
    edit.start === 0 && !edit.text ? { ...edit, end: skipSpaces(written, edit.end) } : edit,
  );
  // A removed word takes the space before it, but never a line break or a comment.
  return spaced.some(({ start, end }) => /--|\/\*/.test(written.slice(start, end))) ? undefined : spaced;
}

function skipSpaces(text: string, offset: number): number {
  return text.length - text.slice(offset).trimStart().length;
}
