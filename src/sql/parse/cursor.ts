import { SqlError } from "../error.js";
import { depthChange, endToken, type Token, tokenize } from "./lexer.js";

const MAX_NESTING = 100;
const MAX_OPERATORS = 1000;

/** A position in a list of tokens. A phrase is one or more keys with spaces between them: `"order by"`. */
export class Cursor {
  position = 0;
  /** True while reading a step's own expression, where a plain name is a variable and not a column. */
  outsideSql = false;
  private nesting = 0;
  private operators = 0;
  private readonly last: Token;

  constructor(
    readonly text: string,
    readonly tokens: readonly Token[] = tokenize(text),
  ) {
    this.last = endToken(tokens.at(-1)?.end ?? 0);
  }

  get done(): boolean {
    return this.position >= this.tokens.length;
  }

  peek(ahead = 0): Token {
    return this.tokens[this.position + ahead] ?? this.last;
  }

  next(): Token {
    const token = this.peek();
    if (!this.done) this.position += 1;
    return token;
  }

  /** Where the last token taken ends. */
  get end(): number {
    return this.peek(-1).end;
  }

  at(...phrases: readonly string[]): boolean {
    return phrases.some((phrase) => this.lengthOf(phrase) > 0);
  }

  /** Takes the first of the phrases that stands here. */
  take<Phrase extends string>(...phrases: readonly Phrase[]): Phrase | undefined {
    const phrase = phrases.find((candidate) => this.lengthOf(candidate) > 0);
    if (phrase) this.position += this.lengthOf(phrase);
    return phrase;
  }

  expect(phrase: string, mend?: string): void {
    if (!this.take(phrase)) this.expected(`\`${phrase.toUpperCase()}\``, mend);
  }

  atName(): boolean {
    return this.peek().kind === "word" || this.peek().kind === "quoted";
  }

  name(what: string, mend?: string): string {
    return this.atName() ? this.next().value : this.expected(what, mend);
  }

  /** The last part of `schema.table`. */
  qualifiedName(what: string): string {
    return qualified(this, what).name;
  }

  list<T>(item: () => T): T[] {
    const items = [item()];
    while (this.take(",")) items.push(item());
    return items;
  }

  parenthesized<T>(inside: () => T): T {
    this.expect("(");
    const result = inside();
    this.expect(")", "Close the parenthesis, or put a comma between the items.");
    return result;
  }

  /** Passes one token, or a whole bracketed group. */
  skip(): void {
    let depth = 0;
    do depth += depthChange(this.next());
    while (depth > 0 && !this.done);
  }

  nested<T>(parse: () => T): T {
    if (this.nesting >= MAX_NESTING) this.fail("This is nested too deeply.", "Split it into several steps.");
    this.nesting += 1;
    try {
      return parse();
    } finally {
      this.nesting -= 1;
    }
  }

  /** A chain of operators is as deep a tree as nested brackets are, and everything that walks it recurses. */
  countOperator(): void {
    this.operators += 1;
    if (this.operators > MAX_OPERATORS) this.fail("This has too many operators.", "Split it into several steps.");
  }

  finish(mend = "Remove it, or start a new line for the next step."): void {
    while (this.take(";"));
    if (!this.done) this.fail(`Unexpected ${this.describeNext()}.`, mend);
  }

  expected(what: string, mend = `Write ${what} there.`): never {
    return this.fail(`Expected ${what}, but found ${this.describeNext()}.`, mend);
  }

  fail(message: string, mend: string): never {
    const { kind, start } = this.peek();
    if (kind === "broken") throw new SqlError("syntax", "This quote is never closed.", "Close the quote.", start);
    throw new SqlError("syntax", message, mend, start);
  }

  unsupported(what: string, mend = "Say the same with simpler SQL."): never {
    throw new SqlError("unsupported", `${what} is not simulated.`, mend, this.peek().start);
  }

  private describeNext(): string {
    const { start, end } = this.peek();
    return this.done ? "the end" : `\`${this.text.slice(start, Math.min(end, start + 40))}\``;
  }

  private lengthOf(phrase: string): number {
    const { key } = this.peek();
    if (phrase === key) return 1;
    if (phrase[key.length] !== " " || !phrase.startsWith(key)) return 0;
    const keys = phrase.split(" ");
    return keys.every((wanted, ahead) => this.peek(ahead).key === wanted) ? keys.length : 0;
  }
}

export interface QualifiedName {
  readonly schema?: string;
  readonly name: string;
}

export function qualified(cursor: Cursor, what: string): QualifiedName {
  const names = [cursor.name(what)];
  while (cursor.take(".")) names.push(cursor.name(what));
  const [name = "", schema] = names.reverse();
  return schema === undefined ? { name } : { schema, name };
}
