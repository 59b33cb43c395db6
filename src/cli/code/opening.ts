import { statOf } from "../../read/files/paths.js";
import { idsIn, openedLines } from "../../report/text/opened.js";
import { CODE_RULES } from "../../scan/rules/index.js";
import { isCode, isSqlFile } from "../../scan/sources.js";
import { styleOf } from "../terminal.js";
import { scanAll } from "./scans.js";
import { treesOf } from "./trees.js";

/** A file of source code, which cannot be a design as SQL can. */
export function isSourceFile(operand: string): boolean {
  return isCode(operand) && !isSqlFile(operand) && !!statOf(operand)?.isFile();
}

/** The finding of a scan that has this id, in full, and the ids of all that the scan has. */
export async function openInCode(id: string, operands: readonly string[]): Promise<{ lines: string[]; ids: string[] }> {
  const mayBeThere = CODE_RULES.some((rule) => id.startsWith(`${rule.id}:`));
  const scans = mayBeThere ? await scanAll((await treesOf(operands)).trees) : [];
  return { lines: openedLines(id, scans, styleOf(process.stdout)), ids: scans.flatMap(idsIn) };
}
