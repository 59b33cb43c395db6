import type { Gate } from "./gate.js";
import type { Run } from "./run.js";
import type { Style } from "./text/style.js";

/** What a format may need besides the reports. */
export interface Setting {
  readonly style: Style;
  readonly gate: Gate;
}

interface Format {
  render(run: Run, setting: Setting): string;
}

/** The first is the default. Each loads only when it is used. */
export const FORMATS = {
  text: () => import("./text/index.js"),
  markdown: () => import("./markdown/index.js"),
  json: () => import("./json/index.js"),
  sarif: () => import("./sarif.js"),
  github: () => import("./github.js"),
  html: () => import("./html/index.js"),
} satisfies Record<string, () => Promise<Format>>;

export type FormatName = keyof typeof FORMATS;

export const FORMAT_NAMES = Object.keys(FORMATS) as FormatName[];
