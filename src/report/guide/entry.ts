import type { CheckName, RULES_OF_CHECK } from "../../model/rules.js";

/** All that the manual, `explain` and the tests know about one rule. */
export interface Entry {
  readonly level: string;
  readonly what: string;
  readonly why: string;
  readonly mend: string;
  /** A design as a diff: a line that starts with `-` is only in the flawed one, with `+` only in the mended one. */
  readonly example: string;
}

export type Chapter<Check extends CheckName> = Readonly<Record<(typeof RULES_OF_CHECK)[Check][number], Entry>>;

export function diffOf({ example }: Entry): string[] {
  return example.replace(/^\n/, "").split("\n");
}

export function exampleOf(entry: Entry, side: "flawed" | "mended"): string {
  const lines = diffOf(entry).filter((line) => !line.startsWith(side === "flawed" ? "+" : "-"));
  return lines.map((line) => `${line.slice(1)}\n`).join("");
}
