import { audit as auditDesign } from "./audit/audit.js";
import { InputError } from "./model/source.js";
import { readingOf } from "./read/files/paths.js";
import type { ReadFile } from "./read/gather.js";
import { readDesign } from "./read/index.js";
import { designReportOf } from "./report/json/index.js";
import type { DesignReport, JsonProblem } from "./report/json/shape.js";
import { failureOf } from "./report/run.js";

export type {
  DesignReport,
  JsonFinding as Finding,
  JsonProblem as Problem,
  JsonQuestion as Question,
  JsonSeverity as Severity,
  JsonVerdict as Verdict,
} from "./report/json/shape.js";

export interface Options {
  /** Names the design in the report. Its extension picks the notation; without one, the text decides. */
  readonly file?: string;
  /** Holds where the design names no database. */
  readonly database?: "postgres" | "mysql" | "sqlite" | "dynamodb" | "mongodb";
  /** How many requests race at once. Default 2. */
  readonly requests?: number;
  /** The most states that one search may visit. */
  readonly maxStates?: number;
  /** Seconds for the whole audit. What is cut short is reported as incomplete. */
  readonly timeout?: number;
  /** The text of the document's reading. Without it, `readFile` is asked for the one beside `file`. */
  readonly reading?: string;
  /** Gives the text of a file that the design includes, or undefined. Without it, no other file is read. */
  readonly readFile?: (path: string) => Promise<string | undefined> | string | undefined;
}

/** The design cannot be read. */
export class DesignError extends Error {
  override readonly name = "DesignError";

  constructor(readonly problems: readonly JsonProblem[]) {
    super(problems.map(({ file, line, message }) => `${file}:${line}: ${message}`).join("\n"));
  }
}

/** Nothing names the reading, so a `readFile` that throws for a missing file has only said that there is none. */
function filesOf(file: string, { reading, readFile }: Options): ReadFile {
  const read: ReadFile = async (path) => readFile?.(path);
  return async (path) => (path === readingOf(file) ? (reading ?? read(path).catch(() => undefined)) : read(path));
}

/** Audits a design in Markdown, YAML or JSON. Gives one entry of the JSON report's `designs`. */
export async function audit(text: string, options: Options = {}): Promise<DesignReport> {
  const {
    file = options.reading === undefined ? "design" : "design.md",
    database,
    requests,
    maxStates,
    timeout,
  } = options;
  if (typeof text !== "string") throw new TypeError("The design must be given as a string.");
  try {
    const design = await readDesign(text, file, { database, readFile: filesOf(file, options) });
    return designReportOf(auditDesign(design, { requests, maxStates, timeout }));
  } catch (error) {
    throw error instanceof InputError ? new DesignError(error.problems.map(failureOf)) : error;
  }
}
