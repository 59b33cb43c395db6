import { byAlphabet, patternFor } from "../../model/letters.js";

export interface Token {
  /** `broken` is a quote that is never closed. `placeholder` is `?`, `$1` and the like. */
  readonly kind: "word" | "quoted" | "string" | "number" | "variable" | "placeholder" | "symbol" | "broken" | "end";
  /** A name or a string without its quotes; an operator in plain characters; anything else as written. */
  readonly value: string;
  /** What the grammar matches: a word in lower case, or a symbol. Empty for every other kind. */
  readonly key: string;
  readonly start: number;
  readonly end: number;
  readonly startsLine: boolean;
}

const NAME = String.raw`[\p{L}_][\p{L}\p{M}\p{N}_$]*`;
const BLANK = /\s+|(?:--|\/\/|#(?![>{]))[^\n]*|\/\*[\s\S]*?(?:\*\/|$)/y;
type Patterns = readonly { readonly kind: Token["kind"]; readonly pattern: RegExp }[];
const patternsFor = byAlphabet(
  (spelled): Patterns => [
    { kind: "string", pattern: new RegExp(spelled(String.raw`[eEnN]?'(?:[^'\\\n]|''|\\'(?=[\p{L}])|\\)*'`), "uy") },
    { kind: "word", pattern: new RegExp(spelled(NAME), "uy") },
    { kind: "number", pattern: /(?:\d+(?:\.(?!\.)\d*)?|\.\d+)(?:e[+-]?\d+)?/iy },
    { kind: "quoted", pattern: /"(?:[^"\n]|"")*"|`(?:[^`\n]|``)*`/y },
    { kind: "variable", pattern: new RegExp(`[:@]${spelled(NAME)}`, "uy") },
    { kind: "string", pattern: /\$(\w*)\$[\s\S]*?\$\1\$/y },
    {
      kind: "placeholder",
      pattern: new RegExp(String.raw`\?\d*|\$\d+|\$${spelled(NAME)}|[$#]?\{[\w. ]{1,60}\}|%\(\w+\)s`, "uy"),
    },
    // A string may run over lines, but only when its closing quote ends a value: a stray apostrophe must not swallow text.
    { kind: "string", pattern: /'(?:[^']|''){0,2000}'(?=\s*(?:[,;)]|$))/y },
    { kind: "broken", pattern: /['"`]/y },
    {
      kind: "symbol",
      pattern: /<=>|->>|#>>|\.\.\.+|<>|!=|<=|>=|==|=>|:=|::|\|\||&&|->|#>|@>|<@|@@|!~\*?|~\*|<<|>>|[\s\S]/uy,
    },
  ],
);
/** What a word processor or a wiki makes of an operator. */
const TYPESET: Readonly<Record<string, string>> = { "≥": ">=", "≤": "<=", "≠": "<>", "−": "-", "×": "*" };
/** An en dash is a minus only before an amount. Before words it opens a remark. */
const DASH_AS_MINUS = /–\s*[\d:@?$(]/y;
const plainName = patternFor(`^${NAME}$`, "u");

export function isPlainName(text: string): boolean {
  return plainName(text).test(text);
}

function unquote(text: string): string {
  if (text.startsWith("$")) {
    const tag = text.indexOf("$", 1) + 1;
    return text.slice(tag, -tag);
  }
  const quote = text.slice(-1);
  return text.slice(text.indexOf(quote) + 1, -1).replaceAll(quote + quote, quote);
}

function plainSymbol(symbol: string, text: string, start: number): string {
  DASH_AS_MINUS.lastIndex = start;
  return DASH_AS_MINUS.test(text) ? "-" : (TYPESET[symbol] ?? symbol);
}

function tokenAt(text: string, start: number, startsLine: boolean, patterns: Patterns): Token {
  for (const { kind, pattern } of patterns) {
    pattern.lastIndex = start;
    if (!pattern.test(text)) continue;
    const typed = text.slice(start, pattern.lastIndex);
    const written = kind === "symbol" ? plainSymbol(typed, text, start) : typed;
    const bare = kind === "variable" ? written.slice(1) : written;
    const value = kind === "string" || kind === "quoted" ? unquote(written) : bare;
    const key = kind === "word" || kind === "symbol" ? written.toLowerCase() : "";
    return { kind, value, key, start, end: pattern.lastIndex, startsLine };
  }
  return endToken(start);
}

export function endToken(offset: number): Token {
  return { kind: "end", value: "", key: "", start: offset, end: offset, startsLine: false };
}

/** Never fails: what is not SQL becomes symbols, for the parser to complain about. Comments are dropped. */
export function tokenize(text: string): Token[] {
  const tokens: Token[] = [];
  const patterns = patternsFor(text);
  let startsLine = true;
  for (let offset = 0; offset < text.length; ) {
    BLANK.lastIndex = offset;
    const blank = BLANK.exec(text)?.[0];
    if (blank) {
      startsLine ||= blank.includes("\n");
      offset += blank.length;
    } else {
      const token = tokenAt(text, offset, startsLine, patterns);
      tokens.push(token);
      startsLine = false;
      offset = token.end;
    }
  }
  return tokens;
}

/** How a token changes the depth of brackets. */
export function depthChange(token: Token): number {
  if (token.key === "(" || token.key === "[") return 1;
  return token.key === ")" || token.key === "]" ? -1 : 0;
}
