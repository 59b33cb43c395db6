import { extname } from "node:path";
import { InputError } from "../model/source.js";
import { checkLength } from "./counts.js";
import { ddlDraft } from "./ddl.js";
import type { Draft } from "./draft.js";
import { decode } from "./encoding.js";
import { Passage } from "./markdown/passage.js";
import { Source } from "./source.js";

interface Format {
  readonly extensions: readonly string[];
  read(source: Source): Promise<readonly Draft[]>;
}

const YAML: Format = {
  extensions: [".yaml", ".yml", ".json"],
  read: async (source) => (await import("./yaml/index.js")).readYaml(source),
};

const MARKDOWN: Format = {
  extensions: [".md", ".markdown"],
  read: async (source) => (await import("./markdown/index.js")).readMarkdown(checkLength(source)),
};

/** The kinds of file that a design can be made of. Each reader is loaded only when a file needs it. */
const FORMATS: readonly Format[] = [
  YAML,
  MARKDOWN,
  {
    extensions: [".sql"],
    read: async (source) => [ddlDraft(checkLength(source).text, (start, end) => source.spanAt(start, end))],
  },
  {
    extensions: [".prisma"],
    read: async (source) => [
      (await import("./notations/prisma/schema.js")).readPrisma([Passage.of(checkLength(source))]),
    ],
  },
  {
    extensions: [".dbml"],
    read: async (source) => [(await import("./notations/dbml/schema.js")).readDbml([Passage.of(checkLength(source))])],
  },
];

export const EXTENSIONS = FORMATS.flatMap(({ extensions }) => extensions);

const DESIGN_KEY = /^(logic_audit|entities|operations|schema|include|resources|queues|externals|invariants):(\s|$)/m;
const MARKDOWN_SIGN = /^[ \t>]*(```|~~~)|^---\n[\s\S]*?\n---\n/m;

export function formatOf(file: string): Format | undefined {
  return FORMATS.find(({ extensions }) => extensions.includes(extname(file).toLowerCase()));
}

/** By the file's extension, or by its text when it has none that is known, as with standard input. */
function formatOfSource({ file, text }: Source): Format {
  const isYaml = (): boolean =>
    text.trimStart().startsWith("{") || (DESIGN_KEY.test(text) && !MARKDOWN_SIGN.test(text));
  return formatOf(file) ?? (isYaml() ? YAML : MARKDOWN);
}

export function notationOf(source: Source): "yaml" | "markdown" | "schema" {
  const format = formatOfSource(source);
  return format === YAML ? "yaml" : format === MARKDOWN ? "markdown" : "schema";
}

export function draftsOf(source: Source): Promise<readonly Draft[]> {
  return formatOfSource(source).read(source);
}

/**
 * Whether a file met in a folder or a pull request should be read. YAML and JSON count when they have the shape of
 * a design; Markdown always does, since only reading it tells whether it holds anything to audit.
 */
export async function looksLikeDesign(content: string | Uint8Array, file: string): Promise<boolean> {
  const format = formatOf(file);
  if (format !== YAML) return format === MARKDOWN;
  const { text } = typeof content === "string" ? { text: content } : decode(content);
  if (!/(logic_audit|entities|operations)["']?\s{0,9}:/.test(text)) return false;
  try {
    return (await import("./yaml/shape.js")).hasDesignShape(new Source(file, content));
  } catch (error) {
    if (error instanceof InputError) return /^["']?logic_audit\b/m.test(text);
    throw error;
  }
}
