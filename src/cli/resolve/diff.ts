import { structuredPatch } from "diff";
import { decode } from "../../read/files/encoding.js";
import { printable } from "../../report/printable.js";
import { widthOf, wrap } from "../../report/text/layout.js";
import type { Style } from "../../report/text/style.js";
import type { FileChange } from "../../write/rewrite/index.js";

const CONTEXT = 3;

function textOf(bytes: Uint8Array): string {
  return decode(bytes)
    .replace(/^\ufeff/, "")
    .replace(/\r\n?/g, "\n");
}

function painted(line: string, style: Style, width: number | undefined): string[] {
  const paint = { "+": style.green, "-": style.red }[line.charAt(0)] ?? String;
  const safe = line.split("\t").map(printable).join("\t");
  if (width === undefined || widthOf(safe) <= width) return [paint(safe)];
  const [lead = ""] = /^.\s{0,20}/.exec(safe) ?? [];
  return wrap(safe.slice(lead.length), lead, width, `${lead}    `).map((part) => paint(part));
}

/** A unified diff of each changed file. With a `width`, long lines are wrapped for reading. */
export function diffLines(revisions: readonly FileChange[], style: Style, width?: number): string[] {
  return revisions.flatMap(({ file, before, after }) => {
    const { hunks } = structuredPatch(file, file, textOf(before), textOf(after), "", "", { context: CONTEXT });
    return [
      style.bold(`--- ${printable(file)}`),
      style.bold(`+++ ${printable(file)}`),
      ...hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
        style.cyan(`@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`),
        ...lines.flatMap((line) => painted(line, style, width)),
      ]),
    ];
  });
}
