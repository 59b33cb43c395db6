import { extname } from "node:path";
import type { AuditRun, Setting } from "./run.js";

interface Format {
  /** With `--output`, a file that ends so picks this format. */
  readonly extension?: string;
  /** It is printed even when there are only errors, since it puts them somewhere better. */
  readonly placesErrors?: boolean;
  /** Its lines are commands to a job's log, so it keeps a design's text from starting one itself. */
  readonly isVerbatim?: boolean;
  load(): Promise<{ render(run: AuditRun, setting: Setting): string }>;
}

const formats = {
  text: { load: () => import("./text/index.js") },
  markdown: { extension: ".md", load: () => import("./markdown/index.js") },
  json: { extension: ".json", load: () => import("./json/index.js") },
  sarif: { extension: ".sarif", load: () => import("./sarif.js") },
  github: { placesErrors: true, isVerbatim: true, load: () => import("./github.js") },
  html: { extension: ".html", load: () => import("./html/index.js") },
} satisfies Record<string, Format>;

export type FormatName = keyof typeof formats;

/** The first is the default. Each loads only when it is used. */
export const FORMATS: Readonly<Record<FormatName, Format>> = formats;

export const FORMAT_NAMES = Object.keys(FORMATS) as FormatName[];

/** The one of these formats that a file's name suggests. */
export function formatOfFile<Name extends FormatName>(
  path: string | undefined,
  names: readonly Name[],
): Name | undefined {
  return names.find((name) => FORMATS[name].extension === extname(path ?? "").toLowerCase());
}
