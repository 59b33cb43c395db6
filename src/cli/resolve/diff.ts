import { structuredPatch } from "diff";
import { decode } from "../../read/encoding.js";
import { printable } from "../../report/printable.js";
import type { Style } from "../../report/text/style.js";
import type { Revision } from "../../write/rewrite/index.js";

const CONTEXT = 3;

function textOf(bytes: Uint8Array): string {
  const { text } = decode(bytes);
  return text.replace(/^\ufeff/, "").replace(/\r\n?/g, "\n");
}

function painted(line: string, style: Style): string {
  const safe = line.split("\t").map(printable).join("\t");
  if (line.startsWith("+")) return style.green(safe);
  return line.startsWith("-") ? style.red(safe) : safe;
}

/** A unified diff of each changed file. */
export function diffLines(revisions: readonly Revision[], style: Style): string[] {
  return revisions.flatMap(({ file, before, after }) => {
    const { hunks } = structuredPatch(file, file, textOf(before), textOf(after), "", "", { context: CONTEXT });
    return [
      style.bold(`--- ${printable(file)}`),
      style.bold(`+++ ${printable(file)}`),
      ...hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
        style.cyan(`@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`),
        ...lines.map((line) => painted(line, style)),
      ]),
    ];
  });
}
