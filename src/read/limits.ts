import { patternFor } from "../model/letters.js";

/** What one design may hold. Past these, reading stops with an error instead of running out of time or memory. */
export const LIMITS = {
  /** Of a file and all that it includes. */
  fileBytes: 16 * 1024 * 1024,
  /** Of the text that is parsed in one file, by `weightOf`. Embedded images and YAML comments do not count. */
  characters: 3_000_000,
  lines: 200_000,
  /** A longer line of Markdown is listed as not read. */
  lineLength: 20_000,
  includedFiles: 200,
  /** Files in included folders, which do not count among those. */
  migrations: 5_000,
  /** Levels of YAML mappings and lists. */
  nesting: 100,
  /** YAML values in one file, with aliases expanded. */
  values: 300_000,
  yamlDocuments: 100,
  entities: 10_000,
  /** In one table. */
  columns: 2_000,
  lifecycles: 5_000,
  transitions: 50_000,
  operations: 20_000,
  steps: 100_000,
  stepsInOperation: 2_000,
  /** Errors that one run lists. */
  problems: 100,
} as const;

const token = patternFor(String.raw`[\p{L}\p{N}_]+|[-=\u2500]+|\S`, "gu");

/** A text's length, or three for each word and symbol if that is more: parsing costs memory by the token. */
export function weightOf(text: string): number {
  if (text.length > LIMITS.characters) return text.length;
  let tokens = 0;
  for (const pattern = token(text); pattern.test(text); ) tokens++;
  return Math.max(text.length, 3 * tokens);
}
