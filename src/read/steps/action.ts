import { COMMANDS } from "../../model/redis/commands.js";
import type { Statement } from "../../model/sql.js";
import type { Action, NamedExpr, Place } from "../../model/steps.js";
import { compact } from "../../sql/build.js";
import { control, isolationLevel } from "../../sql/parse/control.js";
import type { Cursor } from "../../sql/parse/cursor.js";
import { expression } from "../../sql/parse/expression.js";
import { OTHER_STATEMENTS, statement } from "../../sql/parse/statement.js";
import { nearest } from "../suggest.js";
import { ack, delayOf } from "./queues.js";
import { lifetime } from "./time.js";

export function variableName(cursor: Cursor): string {
  return cursor.peek().kind === "variable" ? cursor.next().value : cursor.name("a variable's name");
}

/** A resource, queue or external. Its name may hold `.`, `-`, `:` and `/`, or stand in quotes. */
export function declaredName(cursor: Cursor, what: string): string {
  const first = cursor.peek();
  if (first.kind === "quoted" || first.kind === "string") return cursor.next().value;
  cursor.name(what);
  const continues = (): boolean => {
    const { kind, key, start } = cursor.peek();
    return start === cursor.end && (["word", "number", "variable"].includes(kind) || [".", "-", "/"].includes(key));
  };
  while (continues()) cursor.next();
  return cursor.text.slice(first.start, cursor.end);
}

function place(cursor: Cursor): Place {
  const resource = declaredName(cursor, "a resource");
  if (!cursor.take("[")) return { resource, key: [] };
  const key = cursor.list(() => expression(cursor));
  cursor.expect("]");
  return { resource, key };
}

function binding(cursor: Cursor, form: string): string {
  const name = variableName(cursor);
  cursor.expect("=", `Write \`${form}\`.`);
  return name;
}

function argumentList<T>(cursor: Cursor, item: () => T): T[] {
  if (!cursor.at("(")) return [];
  return cursor.parenthesized(() => (cursor.at(")") ? [] : cursor.list(item)));
}

function set(cursor: Cursor): Action {
  if (cursor.at("constraints all") || (cursor.at("local", "session") && cursor.peek(1).kind === "word")) {
    cursor.unsupported("This SET statement", "Give a transaction its level with `BEGIN ISOLATION LEVEL ...`.");
  }
  const target = place(cursor);
  cursor.expect("=", "Write `set RESOURCE[KEY] = VALUE`.");
  const value = expression(cursor);
  const early = cursor.take("if absent");
  const lasts = cursor.take("for") ? lifetime(cursor) : undefined;
  const ifAbsent = (early ?? cursor.take("if absent")) !== undefined;
  return compact({ kind: "set", place: target, value, ifAbsent, lifetime: lasts });
}

function add(cursor: Cursor): Action {
  const amount = expression(cursor);
  cursor.expect("to", "Write `add AMOUNT to RESOURCE[KEY]`.");
  const target = place(cursor);
  const result = cursor.take("returning") ? variableName(cursor) : undefined;
  if (cursor.at("for"))
    cursor.fail("`add` gives no lifetime.", "Write `expire RESOURCE[KEY] after DURATION` below it.");
  return compact({ kind: "add", place: target, value: amount, result });
}

function expire(cursor: Cursor): Action {
  const target = place(cursor);
  if (!cursor.take("after", "in")) cursor.expect("after", "Write `expire RESOURCE[KEY] after DURATION`.");
  return { kind: "expire", place: target, lifetime: lifetime(cursor) };
}

function lock(cursor: Cursor, kind: "lock" | "unlock"): Action {
  const target = place(cursor);
  return kind === "unlock" && cursor.take("if held") ? { kind, place: target, ifHeld: true } : { kind, place: target };
}

function call(cursor: Cursor): Action {
  const result = cursor.peek(1).key === "=" ? binding(cursor, "call NAME = EXTERNAL(ARGS)") : undefined;
  const external = declaredName(cursor, "an external's name");
  const args = argumentList(cursor, () => expression(cursor));
  return compact({ kind: "call", external, args, result, key: cursor.take("key") ? expression(cursor) : undefined });
}

/** `name = value`, or a variable alone, which gives the field its name. */
function field(cursor: Cursor): NamedExpr {
  if (cursor.peek(1).key === "=") return { name: binding(cursor, "name = VALUE"), value: expression(cursor) };
  const alone = expression(cursor);
  if (alone.kind !== "variable") cursor.fail("Each field of a message needs a name.", "Write `name = VALUE`.");
  return { name: alone.name, value: alone };
}

function cancel(cursor: Cursor): Action {
  const queue = declaredName(cursor, "a queue");
  if (!cursor.at("(")) cursor.expected("the fields of its message", "Write `cancel QUEUE(id = :id)`.");
  return { kind: "cancel", queue, fields: argumentList(cursor, () => field(cursor)) };
}

function show(cursor: Cursor): Action {
  const label = cursor.peek().kind === "string" ? cursor.next().value : cursor.name("a label in quotes");
  cursor.expect("=", 'Write `show "LABEL" = VALUE`.');
  return { kind: "show", label, value: expression(cursor) };
}

function begin(cursor: Cursor): Action {
  // In WAL mode, EXCLUSIVE keeps no reader out either.
  const immediate = cursor.take("immediate", "exclusive") ? true : undefined;
  cursor.take("deferred");
  cursor.take("transaction", "work");
  const stated = cursor.take("isolation level");
  const isolation = isolationLevel(cursor);
  if (stated && !isolation) cursor.expected("READ COMMITTED, REPEATABLE READ or SERIALIZABLE");
  cursor.take(",");
  cursor.take("read only", "read write");
  return compact({ kind: "begin", isolation, immediate });
}

function finishTransaction(cursor: Cursor, kind: "commit" | "rollback"): Action {
  cursor.take("transaction", "work");
  return { kind };
}

/** A statement with the marks around it. */
export function markedStatement(cursor: Cursor): { statement: Statement; replica?: true; includingDeleted?: true } {
  const replica = cursor.take("replica") ? true : undefined;
  const parsed = statement(cursor);
  if (replica && parsed.kind !== "select") cursor.fail("A replica can only be read.", "Remove `replica`.");
  const includingDeleted = /--[ \t]*(?:L\d[-\d]*\W+)*including[ \t]+deleted/i.test(cursor.text) || undefined;
  return compact({ statement: parsed, replica, includingDeleted });
}

const READERS = new Map<string, (cursor: Cursor) => Action>([
  ["begin", begin],
  ["start transaction", begin],
  ["commit", (cursor) => finishTransaction(cursor, "commit")],
  ["rollback", (cursor) => finishTransaction(cursor, "rollback")],
  ["require", (cursor) => ({ kind: "require", condition: expression(cursor) })],
  ["return", () => ({ kind: "end", ending: "ok" })],
  ["reject", () => ({ kind: "end", ending: "rejected" })],
  ["fail", () => ({ kind: "end", ending: "failed" })],
  ["again", () => ({ kind: "again" })],
  ["pass", () => ({ kind: "pass" })],
  ["let", (cursor) => ({ kind: "let", name: binding(cursor, "let NAME = VALUE"), value: expression(cursor) })],
  ["get", (cursor) => ({ kind: "get", name: binding(cursor, "get NAME = RESOURCE[KEY]"), place: place(cursor) })],
  ["set", set],
  ["add", add],
  ["expire", expire],
  ["remove", (cursor) => ({ kind: "remove", place: place(cursor) })],
  ["clear", (cursor) => ({ kind: "clear", resource: declaredName(cursor, "a resource") })],
  ["lock", (cursor) => lock(cursor, "lock")],
  ["unlock", (cursor) => lock(cursor, "unlock")],
  ["call", call],
  [
    "publish",
    (cursor) => ({
      kind: "publish",
      queue: declaredName(cursor, "a queue"),
      fields: argumentList(cursor, () => field(cursor)),
      ...delayOf(cursor),
    }),
  ],
  ["cancel", cancel],
  ["ack", ack],
  ["show", show],
]);

const STEP_WORDS = [...READERS.keys()];
const SQL_WORDS = ["select", "insert", "update", "delete", "with", "replica", "consistent"];
export const BLOCK_WORDS = [
  "if",
  "elif",
  "else",
  "for",
  "while",
  "retry",
  "try",
  "catch",
  "atomic",
  "parallel",
] as const;

function unknownStep(cursor: Cursor): never {
  const { key, value: written } = cursor.peek();
  const guess = nearest(key, [...STEP_WORDS, ...SQL_WORDS, ...BLOCK_WORDS, "redis"]);
  let mend =
    "Start a step with SQL or a word such as `require`, `if`, `set` or `call`; indent a line that continues one.";
  if (guess) mend = `Did you mean \`${SQL_WORDS.includes(guess) ? guess.toUpperCase() : guess}\`?`;
  if (cursor.peek(1).key === "=") mend = `Write \`let ${written} = ...\`, or \`set ${written} = ...\` for a resource.`;
  if (COMMANDS.has(key.toUpperCase())) mend = `Write \`redis ${key.toUpperCase()} ...\`.`;
  if (cursor.at("where", "and", "or", "from", "values", "returning", "on", "join", "order", "limit")) {
    mend = "Indent the line, so that it continues the statement above.";
  }
  return cursor.fail(`\`${written.slice(0, 40)}\` does not start a step.`, mend);
}

/** A step that has no block. */
export function simpleAction(cursor: Cursor): Action {
  const statement = control(cursor);
  if (statement) {
    cursor.finish();
    return { kind: "control", control: statement };
  }
  const word = cursor.take(...STEP_WORDS);
  const read = word && READERS.get(word);
  if (!read && !cursor.at(...SQL_WORDS, "( select") && !OTHER_STATEMENTS.has(cursor.peek().key)) unknownStep(cursor);
  const action = read ? read(cursor) : { kind: "sql" as const, ...markedStatement(cursor) };
  cursor.finish(action.kind === "end" ? `Write \`${word}\` alone; \`show\` gives a value to the user.` : undefined);
  return action;
}
