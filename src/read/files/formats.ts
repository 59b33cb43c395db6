import { extname } from "node:path";
import { InputError } from "../../model/source.js";
import { checkLength } from "../check-limits.js";
import { ddlDraft } from "../ddl.js";
import type { Draft } from "../draft.js";
import { Passage } from "../markdown/passage.js";
import { asSentence, fileError, isStackOverflow } from "../problems.js";
import { Source } from "../source.js";
import { decode } from "./encoding.js";
import { isReading } from "./paths.js";

type Kind = "yaml" | "markdown" | "schema";

interface Format {
  readonly kind: Kind;
  readonly extensions: readonly string[];
  read(source: Source): Promise<readonly Draft[]>;
}

const YAML: Format = {
  kind: "yaml",
  extensions: [".yaml", ".yml", ".json"],
  read: async (source) => (await import("../yaml/index.js")).readYaml(source),
};

export const MARKDOWN_EXTENSIONS = [".md", ".markdown", ".mdx", ".mdown", ".mkd"];

const MARKDOWN: Format = {
  kind: "markdown",
  extensions: MARKDOWN_EXTENSIONS,
  read: async (source) => (await import("../markdown/index.js")).readMarkdown(checkLength(source)),
};

/** The kinds of file that a design can be made of. Each reader is loaded only when a file needs it. */
const FORMATS: readonly Format[] = [
  YAML,
  MARKDOWN,
  {
    kind: "schema",
    extensions: [".sql"],
    read: async (source) => [ddlDraft(checkLength(source).text, (start, end) => source.spanAt(start, end))],
  },
  {
    kind: "schema",
    extensions: [".prisma"],
    read: async (source) => [
      (await import("../notations/entities/prisma/schema.js")).readPrisma([Passage.of(checkLength(source))]),
    ],
  },
  {
    kind: "schema",
    extensions: [".dbml"],
    read: async (source) => [
      (await import("../notations/entities/dbml/schema.js")).readDbml([Passage.of(checkLength(source))]),
    ],
  },
];

export const EXTENSIONS = FORMATS.flatMap(({ extensions }) => extensions);

const DESIGN_KEY = /^(logic_audit|entities|operations|schema|include|resources|queues|externals|invariants):(\s|$)/m;
const MARKDOWN_SIGN = /^[ \t>]*(```|~~~)|^---\n[\s\S]*?\n---\n/m;

function formatOf(file: string): Format | undefined {
  return FORMATS.find(({ extensions }) => extensions.includes(extname(file).toLowerCase()));
}

/** By its extension. Undefined for a file that can be no part of a design. */
export function kindOf(file: string): Kind | undefined {
  return formatOf(file)?.kind;
}

/** Documents and source code. Settings and data may hold secrets, and a report quotes the lines that are cited. */
const READABLE = new Set(
  `txt adoc asciidoc rst org sql prisma dbml proto graphql mmd puml go py ts tsx mts cts js jsx mjs cjs
  java kt scala cs rb php rs c h cc cpp hpp swift dart ex exs erl clj lua`.split(/\s+/),
);

/** Whether a reading may cover it. */
export function isReadable(file: string): boolean {
  return kindOf(file) === "markdown" || READABLE.has(extname(file).slice(1).toLowerCase());
}

/** A schema is only ever a part of a design. */
export function hasDesignExtension(file: string): boolean {
  return kindOf(file) === "yaml" || kindOf(file) === "markdown";
}

/** By the file's extension, or by its text when it has none that is known, as with standard input. */
function formatOfSource({ file, text }: Source): Format {
  const isYaml = (): boolean =>
    text.trimStart().startsWith("{") || (DESIGN_KEY.test(text) && !MARKDOWN_SIGN.test(text));
  return formatOf(file) ?? (isYaml() ? YAML : MARKDOWN);
}

export function notationOf(source: Source): Kind {
  return formatOfSource(source).kind;
}

export async function draftsOf(source: Source): Promise<readonly Draft[]> {
  try {
    const drafts = await formatOfSource(source).read(source);
    if (!source.inexactness) return drafts;
    const text = `${asSentence(source.inexactness)} No change is written to it until it is saved as UTF-8.`;
    return [...drafts, { rank: "loose", warnings: [{ span: source.spanAt(0, 0), text }] }];
  } catch (error) {
    if (!isStackOverflow(error)) throw error;
    throw fileError(source.file, "something in this file is nested too deeply to read", "Flatten it, or remove it.");
  }
}

/**
 * Whether a file met in a folder or a pull request should be read. YAML and JSON count when they have the shape of
 * a design; Markdown always does, since only reading it tells whether it holds anything to audit.
 */
export async function looksLikeDesign(content: string | Uint8Array, file: string): Promise<boolean> {
  const format = formatOf(file);
  if (isReading(file)) return true;
  if (format !== YAML) return format === MARKDOWN;
  const text = typeof content === "string" ? content : decode(content);
  if (!/(logic_audit|entities|operations)\P{L}{0,9}:|create\s+table/iu.test(text)) return false;
  try {
    return (await import("../yaml/shape.js")).hasDesignShape(new Source(file, content));
  } catch (error) {
    if (error instanceof InputError) return /^[\ufeff{ \t]{0,9}["']?logic_audit\b/m.test(text);
    throw error;
  }
}
