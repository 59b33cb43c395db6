import { Composer, type CST, type ErrorCode, Lexer, Parser, type YAMLError } from "yaml";
import { InputError, type Problem } from "../../model/source.js";
import { uncapitalised } from "../../model/wording.js";
import { LIMITS } from "../limits.js";
import { blankControls } from "../normalise.js";
import { unwrapped } from "../outer-fence.js";
import { limitError } from "../problems.js";
import type { Range, Source } from "../source.js";
import { asYaml } from "./as-typed.js";
import { parseJson } from "./json.js";
import { isBlank, type Node } from "./node.js";
import type { PlacedText } from "./placed-text.js";
import { TreeBuilder, tooDeepError, tooManyError } from "./tree.js";

interface ParsedYaml {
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
};
/** Ordinary values take about three tokens each. */
const MOST_TOKENS = LIMITS.values * 3;

/** The library's own driver has no limit on depth or size. */
function* tokensOf(passage: PlacedText): Generator<CST.Token> {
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
function syntaxProblems(errors: readonly YAMLError[], passage: PlacedText): Problem[] {
  const last = Math.max(0, passage.text.trimEnd().length - 1);
  const language = passage.text.trimStart().startsWith("{") ? "JSON" : "YAML";
  const problems = errors.map(({ pos, code, message }) => ({
    span: passage.spanAt(Math.min(pos[0], last), Math.min(pos[1], last + 1)),
    message: `this is not valid ${language}: ${uncapitalised(blankControls(message))}`,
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

function parsePassage(passage: PlacedText): ParsedYaml {
  const builder = new TreeBuilder(passage);
  const json = parseJson(passage.text);
  if (json) return { documents: [builder.build(json)], problems: builder.problems };
  // The library's check for duplicate keys is quadratic; the tree builder has its own.
  const composer = new Composer({ schema: "core", uniqueKeys: false, resolveKnownTags: false, merge: false });
  const roots: Node[] = [];
  const errors: YAMLError[][] = [];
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

/** Where tabs and spaces are mixed, the lines may only look aligned. */
function withTabsNamed(parsed: ParsedYaml, source: Source, { start, end }: Range): ParsedYaml {
  const text = parsed.documents.length === 0 ? source.text.slice(start, end) : "";
  const tab = /^ /m.test(text) ? text.search(/^ *\t/m) : -1;
  if (tab < 0) return parsed;
  const advice = ` Line ${source.spanAt(start + tab, start + tab).line} is indented with tabs; use spaces.`;
  return { ...parsed, problems: parsed.problems.map((problem) => ({ ...problem, mend: problem.mend + advice })) };
}

/** All of a YAML or JSON file, less any fence around it. */
export function contentOf({ text }: Source): Range {
  return unwrapped(text, /^/);
}

/** The YAML or JSON documents in a file, or in a range of it. */
export function parseYaml(source: Source, range = contentOf(source)): ParsedYaml {
  try {
    return withTabsNamed(
      withoutStackTraces(() => parsePassage(asYaml(source, range))),
      source,
      range,
    );
  } catch (error) {
    if (error instanceof InputError) return { documents: [], problems: error.problems };
    throw error;
  }
}
