import { redisAction } from "../../model/redis/meaning.js";
import type { Problem, Span } from "../../model/source.js";
import type { Action, Handler, Step, Steps } from "../../model/steps.js";
import { attempt, SqlError } from "../../sql/error.js";
import { Cursor } from "../../sql/parse/cursor.js";
import { expression } from "../../sql/parse/expression.js";
import { type Token, tokenize } from "../../sql/parse/lexer.js";
import type { SpanAt } from "../../sql/schema/index.js";
import { redisCommand } from "../redis/command.js";
import { BLOCK_WORDS, declaredName, markedStatement, simpleAction, variableName } from "./action.js";
import { itemNameIn, listLoop, retryBlock, whileLoop, withItemFields } from "./control.js";
import { outline, type StepItem } from "./outline.js";
import { atBatchLoop, batchLoop } from "./queues.js";

export type { StepItem } from "./outline.js";

export interface ParsedSteps {
  /** A step with a problem stays, as an unread step. */
  readonly steps: Steps;
  readonly problems: readonly Problem[];
}

const MAX_DEPTH = 40;

/** An item split at the colon of its header. What stands after the colon is the first step of its block. */
interface Written {
  readonly item: StepItem;
  readonly tokens: readonly Token[];
  readonly block: readonly StepItem[];
  readonly span: Span;
  readonly word: string;
}

function written(item: StepItem): Written {
  const all = tokenize(item.text);
  const word = all[0]?.key ?? "";
  const isBlock = BLOCK_WORDS.some((known) => known === word);
  const colon = isBlock ? all.findIndex((token) => token.key === ":") : -1;
  const header = colon < 0 ? all : all.slice(0, colon + 1);
  const offset = all[header.length]?.start;
  const inline: StepItem[] =
    offset === undefined
      ? []
      : [{ text: item.text.slice(offset), spanAt: (from, to) => item.spanAt(offset + from, offset + to) }];
  const span = item.spanAt(header[0]?.start ?? 0, header.at(-1)?.end ?? 0);
  return {
    item,
    tokens: colon < 0 ? all : header.slice(0, -1),
    block: [...inline, ...(item.children ?? [])],
    span,
    word,
  };
}

function loopHeader(cursor: Cursor): (body: Steps) => Action {
  if (cursor.at("select", "with", "replica select", "consistent select")) {
    const { statement: query, ...marks } = markedStatement(cursor);
    if (query.kind !== "select") return cursor.fail("`for` needs a query.", "Write `for SELECT ...:`.");
    return (body) => ({ kind: "forRows", query, ...marks, body });
  }
  if (atBatchLoop(cursor)) return (body) => batchLoop(cursor, body);
  if (cursor.peek(1).key === "in") return (body) => listLoop(cursor, body);
  const mend = "Write `for SELECT ...:`, `for NAME in :LIST:` or `for KEY, VALUE in RESOURCE:`.";
  const keyName = variableName(cursor);
  cursor.expect(",", mend);
  const valueName = variableName(cursor);
  cursor.expect("in", mend);
  const resource = declaredName(cursor, "a resource");
  return (body) => ({ kind: "forEntries", keyName, valueName, resource, body });
}

class StepReader {
  readonly problems: Problem[] = [];
  /** The first lines of the blocks around the step in hand, and its own. */
  private readonly open: Written[] = [];

  block(items: readonly StepItem[]): Steps {
    const pending = items
      .map(written)
      .filter(({ tokens }) => tokens.length > 0)
      .reverse();
    const steps: Step[] = [];
    for (let next = pending.pop(); next; next = pending.pop()) steps.push(this.step(next, pending));
    return steps;
  }

  /** `pending` holds the steps that follow, the nearest last. An `else` or a `catch` is taken from it. */
  private step(line: Written, pending: Written[]): Step {
    const items = this.open.flatMap(({ tokens }) => itemNameIn(tokens) ?? []);
    const cursor = new Cursor(line.item.text, withItemFields(line.tokens, items));
    cursor.outsideSql = true;
    this.open.push(line);
    const action = attempt(() => this.action(cursor, line, pending));
    this.open.pop();
    if (!(action instanceof SqlError)) return { ...action, span: line.span };
    const { kind, message, mend, offset } = action;
    const end = line.tokens.at(-1)?.end ?? 0;
    if (kind === "syntax") this.problems.push({ span: line.item.spanAt(Math.min(offset, end), end), message, mend });
    const text = line.item.text.slice(line.tokens[0]?.start, end).replace(/\s+/g, " ");
    return { kind: "unread", text, reason: message, span: line.span };
  }

  private action(cursor: Cursor, line: Written, pending: Written[]): Action {
    if (this.open.length > MAX_DEPTH) cursor.fail("These blocks are nested too deeply.", "Split the operation.");
    if (cursor.at("else", "elif", "catch")) {
      const opener = line.word === "catch" ? "try" : "if";
      cursor.fail(
        `This \`${line.word}\` has no \`${opener}\`.`,
        `Put it after the block of its \`${opener}\`, at the same indent.`,
      );
    }
    if (cursor.at("again") && !this.open.some(({ word }) => word === "retry"))
      cursor.fail("This `again` has no `retry`.", "Put the steps to repeat under `retry N:`.");
    const word = cursor.take("if", "for", "while", "retry", "try", "atomic", "parallel");
    if (!word) {
      if (line.block.length > 0)
        cursor.fail(
          "This step takes no block.",
          "Only `if`, `for`, `while`, `retry`, `try`, `atomic` and `parallel` have steps under them.",
        );
      return cursor.take("redis") ? redisAction(redisCommand(cursor), line.span) : simpleAction(cursor);
    }
    // The blocks are read before the header, so that an error in the header hides none of theirs.
    const body = this.block(line.block);
    const otherwise = word === "if" ? this.otherwise(pending) : [];
    const handlers = word === "try" ? this.handlers(pending) : [];
    let action: Action;
    if (word === "if") action = { kind: "if", condition: expression(cursor), body, otherwise };
    else if (word === "for") action = loopHeader(cursor)(body);
    else if (word === "while") action = whileLoop(cursor, body);
    else if (word === "retry") action = retryBlock(cursor, body);
    else action = word === "try" ? { kind: "try", body, handlers } : { kind: word, body };
    cursor.finish(`End the \`${word}\` line with a colon.`);
    if (body.length === 0)
      cursor.fail(
        `This \`${word}\` has no steps.`,
        "End the line with a colon and indent its steps below it, or write `pass`.",
      );
    if (word === "try" && handlers.length === 0)
      cursor.fail("This `try` has no `catch`.", "Add `catch:` after its block.");
    return action;
  }

  private otherwise(pending: Written[]): Steps {
    const line = pending.at(-1);
    if (line?.word !== "else" && line?.word !== "elif") return [];
    pending.pop();
    const [first, second] = line.tokens;
    if (first && line.word === "elif")
      return [this.step({ ...line, tokens: line.tokens.with(0, { ...first, key: "if" }) }, pending)];
    if (second?.key === "if") return [this.step({ ...line, tokens: line.tokens.slice(1) }, pending)];
    return this.clauseBlock(line, second === undefined, "Write `else:` or `else if CONDITION:`.");
  }

  private handlers(pending: Written[]): Handler[] {
    const handlers: Handler[] = [];
    for (let line = pending.at(-1); line?.word === "catch"; line = pending.at(-1)) {
      pending.pop();
      const refusedOnly = line.tokens[1]?.key === "refused";
      const body = this.clauseBlock(
        line,
        line.tokens.length === (refusedOnly ? 2 : 1),
        "Write `catch:` or `catch refused:`.",
      );
      handlers.push({ refusedOnly, body });
    }
    return handlers;
  }

  private clauseBlock({ span, word, block }: Written, wellFormed: boolean, mend: string): Steps {
    if (!wellFormed) this.problems.push({ span, message: `Unexpected words after \`${word}\`.`, mend });
    else if (block.length === 0) {
      this.problems.push({
        span,
        message: `This \`${word}\` has no steps.`,
        mend: "Indent its steps below it, or write `pass`.",
      });
    }
    return this.block(block);
  }
}

/** Steps from the items of a list. A header's colon is optional. */
export function parseStepList(items: readonly StepItem[]): ParsedSteps {
  const reader = new StepReader();
  const steps = reader.block(items);
  return { steps, problems: reader.problems.toSorted((a, b) => a.span.start - b.span.start) };
}

/** Steps from text. Names are not checked against any declaration. */
export function parseSteps(text: string, spanAt: SpanAt): ParsedSteps {
  const ragged: Problem[] = [];
  const items = outline(text, spanAt, (item) =>
    ragged.push({
      span: item.spanAt(0, item.text.length),
      message: "This step lines up with no step above it.",
      mend: "Give it the same indent as the other steps of its block.",
    }),
  );
  const { steps, problems } = parseStepList(items);
  return { steps, problems: [...ragged, ...problems] };
}
