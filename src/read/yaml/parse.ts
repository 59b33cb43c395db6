import { Composer, type CST, type ErrorCode, Lexer, Parser, type YAMLError } from "yaml";
import { InputError, type Problem } from "../../model/source.js";
import { LIMITS } from "../limits.js";
import { blanked } from "../markdown/passage.js";
import { blankControls, plainSpacing } from "../normalise.js";
import { limitError } from "../problems.js";
import type { Range, Source } from "../source.js";
import { unwrapped } from "../wrapping.js";
import { isBlank, type Node } from "./node.js";
import { type Passage, rewritten, slice } from "./passage.js";
import { TreeBuilder, tooDeepError, tooManyError } from "./tree.js";

export interface Parsed {
  /** Empty after a syntax error. */
  readonly documents: readonly Node[];
  readonly problems: readonly Problem[];
}

const QUOTE_IT = "Put quotes around a value that holds `: `, or write it under `|`; check the indentation too.";
const INDENT_IT = "Indent the items of one mapping or list alike, and close every bracket and quote.";
const MENDS: Partial<Record<ErrorCode, string>> = {
  BLOCK_AS_IMPLICIT_KEY: QUOTE_IT,
  MULTILINE_IMPLICIT_KEY: "Put `|` after the key above to start several lines of text, or end this key with `:`.",
  BAD_SCALAR_START: "Put quotes around the value.",
  BAD_DQ_ESCAPE: "Double the backslash, or use single quotes.",
  TAB_AS_INDENT: "Indent with spaces.",
};
/** Ordinary values take about three tokens each. */
const MOST_TOKENS = LIMITS.values * 3;
const TAB_WIDTHS = [2, 4, 8];
const STRING_OR_COMMENT = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|(?<![\w:/])(?:\/\/.*|\/\*[\s\S]*?(?:\*\/|$))/g;

/** The library's own driver has no limit on depth or size. */
function* tokensOf(passage: Passage): Generator<CST.Token> {
  const parser = new Parser();
  let count = 0;
  for (const lexeme of new Lexer().lex(passage.text)) {
    yield* parser.next(lexeme);
    if (parser.stack.length > LIMITS.nesting + 2) throw tooDeepError(passage.spanAt(parser.offset - 1, parser.offset));
    if (++count > MOST_TOKENS) throw tooManyError(passage.spanAt(parser.offset - 1, parser.offset));
  }
  yield* parser.end();
}

/** One slip upsets the lines after it, so only the first error of a run of lines is told. */
function syntaxProblems(errors: readonly YAMLError[], passage: Passage): Problem[] {
  const last = Math.max(0, passage.text.trimEnd().length - 1);
  const language = passage.text.trimStart().startsWith("{") ? "JSON" : "YAML";
  const problems = errors.map(({ pos, code, message }) => ({
    span: passage.spanAt(Math.min(pos[0], last), Math.min(pos[1], last + 1)),
    message: `this is not valid ${language}: ${blankControls(message).replace(/^./, (first) => first.toLowerCase())}`,
    mend: MENDS[code] ?? INDENT_IT,
  }));
  problems.sort((a, b) => a.span.start - b.span.start);
  return problems.filter(({ span }, index) => span.line > (problems[index - 1]?.span.line ?? -1) + 1);
}

/** Each error of the library's is an Error, and most of the time of a file full of them would go into stack traces. */
function withoutStackTraces<T>(work: () => T): T {
  const limit = Error.stackTraceLimit;
  Error.stackTraceLimit = 0;
  try {
    return work();
  } finally {
    Error.stackTraceLimit = limit;
  }
}

function parsePassage(passage: Passage): Parsed {
  // The library's check for duplicate keys is quadratic; the tree builder has its own.
  const composer = new Composer({ schema: "core", uniqueKeys: false, resolveKnownTags: false, merge: false });
  const roots: Node[] = [];
  const errors: YAMLError[][] = [];
  const builder = new TreeBuilder(passage);
  for (const document of composer.compose(tokensOf(passage))) {
    if (document.errors.length) errors.push(document.errors.slice(0, LIMITS.problems * 10));
    else if (document.contents) roots.push(builder.build(document.contents));
    if (errors.length > LIMITS.problems) break;
    if (roots.length > LIMITS.yamlDocuments) {
      throw limitError(
        passage.spanAt(document.range[0], document.range[0]),
        LIMITS.yamlDocuments,
        "YAML documents in the file",
      );
    }
  }
  if (errors.length) return { documents: [], problems: syntaxProblems(errors.flat(), passage) };
  return { documents: roots.filter((root) => !isBlank(root)), problems: builder.problems };
}

/** A fence inside a quotation has `>` before each line. Spaces take their place, which keeps every offset. */
function unquoted(source: Source, range: Range, text: string): Passage {
  const lineStart = source.lineRange(source.spanAt(range.start, range.start).line).start;
  const start = /^[\s>]*$/.test(text.slice(lineStart, range.start)) ? lineStart : range.start;
  const part = { ...slice(source, start, range.end), text: plainSpacing(text.slice(start, range.end)) };
  const depth = start === 0 ? 0 : (/^[ \t>]*/.exec(part.text)?.[0] ?? "").split(">").length - 1;
  if (depth === 0) return part;
  const marks = new RegExp(`^(?:[ \\t]*>){1,${depth}}`, "gm");
  return { ...part, text: part.text.replace(marks, blanked) };
}

/** Editors allow comments in JSON. YAML would take one for part of the next key. */
function withoutJsonComments(passage: Passage): Passage {
  if (!/^\s*[{/]/.test(passage.text)) return passage;
  const json = passage.text.replace(STRING_OR_COMMENT, (part) => (part.startsWith('"') ? part : blanked(part)));
  if (/^\s*\{\s*"/.test(json)) return { ...passage, text: json };
  // Where text need not be quoted, `/*` may be part of a route.
  const text = passage.text.replace(/^[ \t]{0,200}\/\/.*/gm, blanked);
  return text.trimStart().startsWith("{") ? { ...passage, text } : passage;
}

/** YAML forbids tabs as indentation. A tab is wider than any run of spaces that stands in for part of one. */
function withoutTabs(passage: Passage): Passage[] {
  if (!/^ *\t/m.test(passage.text)) return [];
  const hasRun = (width: number): boolean => new RegExp(`^\\t* {${width}}`, "m").test(passage.text);
  const widths = [...TAB_WIDTHS.filter((width) => !hasRun(width)), ...TAB_WIDTHS.filter(hasRun)];
  return widths.map((width) => {
    const expand = (indent: string): string => indent.replaceAll("\t", " ".repeat(width));
    return rewritten(passage.text.replace(/^[ \t]{1,200}/gm, expand), passage);
  });
}

/** Other readings of text that is not valid as it stands: with its tabs expanded, or with its curly quotes kept. */
function* otherReadings(source: Source, range: Range, first: Passage): Generator<Passage> {
  yield* withoutTabs(first);
  const curly = unquoted(source, range, source.verbatim);
  if (curly.text !== first.text) yield curly;
}

function parseAnyReading(source: Source, range: Range): Parsed {
  const first = withoutJsonComments(unquoted(source, range, source.text));
  const asWritten = parsePassage(first);
  const isValid = ({ documents, problems }: Parsed): boolean => documents.length > 0 || problems.length === 0;
  if (isValid(asWritten)) return asWritten;
  for (const reading of otherReadings(source, range, first)) {
    const parsed = parsePassage(reading);
    if (isValid(parsed)) return parsed;
  }
  return asWritten;
}

/** All of a YAML or JSON file, less any fence around it. */
export function contentOf({ text }: Source): Range {
  return unwrapped(text, /^/);
}

/** The YAML or JSON documents in a file, or in a range of it. */
export function parseYaml(source: Source, range = contentOf(source)): Parsed {
  try {
    return withoutStackTraces(() => parseAnyReading(source, range));
  } catch (error) {
    if (error instanceof InputError) return { documents: [], problems: error.problems };
    throw error;
  }
}
