import { hasOption, isKeyRole, rolesIn, wordOf } from "../../model/redis/arguments.js";
import { COMMANDS, type RedisCommand, specOf } from "../../model/redis/commands.js";
import { shapeOf, wordsOfShape } from "../../model/redis/keys.js";
import type { Expr } from "../../model/sql.js";
import { compact } from "../../sql/build.js";
import { SqlError } from "../../sql/error.js";
import type { Cursor } from "../../sql/parse/cursor.js";
import { variableName } from "../steps/action.js";
import { nearest } from "../suggest.js";
import { wordsIn } from "./words.js";

/** The commands that Redis has and that are not simulated, with what to write in their place. */
const NOT_SIMULATED: readonly (readonly [names: RegExp, mend: string])[] = [
  [/^(?:EVAL|EVALSHA|FCALL|SCRIPT)$/, "Write the script's commands under `atomic:`."],
  [/^[SP]?(?:PUBLISH|SUBSCRIBE)$/, "Use `publish`, and a queue with `delivery: at-most-once`."],
  [/^X(?:ADD|READ|READGROUP|ACK|CLAIM|AUTOCLAIM|PENDING|TRIM|LEN|RANGE|DEL|GROUP)$/, "Describe the stream as a queue."],
  [/^(?:KEYS|[HSZ]?SCAN|FLUSH(?:DB|ALL))$/, "Declare the resource, and use `for KEY, VALUE in RES:` or `clear RES`."],
  [
    /^(?:APPEND|STRLEN|[GS]ET(?:RANGE|BIT)|BIT\w+|PF\w+|GEO\w+|JSON\.\w+|[SZ](?:UNION|INTER|DIFF)\w*|Z\w+LEX\w*|[SZ]M(?:ISMEMBER|SCORE)|B?[LZ]MPOP|[LR]PUSHX|LINSERT|H(?:P?EXPIRE|STRLEN)|COPY|TYPE|SORT|WAIT|TIME|TOUCH|PING)$/,
    "Say the same with simpler commands.",
  ],
];

const WHOLE_NUMBERS = [
  "seconds",
  "milliseconds",
  "time",
  "time-ms",
  "decrement",
  "start",
  "stop",
  "index",
  "count",
  "offset",
];
const BOUND = /^\(?[-+]?(?:inf|\d+(?:\.\d+)?)$/i;

/** What is wrong with an argument that is spelled out, and the mend. */
function faultOfArgument(command: RedisCommand, role: string, arg: Expr): [string, string] | undefined {
  if (isKeyRole(role) && wordsOfShape(shapeOf(arg)).length === 0)
    return ["This key has no name of its own.", "Spell out what the key starts with, as in `hold:{seat}`."];
  if (role === "from" || role === "to")
    return /^(?:LEFT|RIGHT)$/.test(wordOf(arg) ?? "")
      ? undefined
      : ["This is no end of a list.", "Write LEFT or RIGHT."];
  if (arg.kind !== "literal") return undefined;
  const { value } = arg;
  const mend = typeof value === "string" && /^[a-z_]\w*$/i.test(value) ? `Write \`{${value}}\` for a variable.` : "";
  const isWhole = WHOLE_NUMBERS.includes(role) || (role === "increment" && /^H?INCRBY$/.test(command.name));
  if (isWhole && !Number.isInteger(value))
    return [`\`${value}\` is not a whole number.`, mend || `Write the ${role} in digits alone.`];
  if (["score", "increment", "timeout", "min", "max"].includes(role) && !BOUND.test(String(value)))
    return [`\`${value}\` is not a number.`, mend || `Write the ${role} in digits.`];
  const isLifetime = role.endsWith("seconds") && !command.name.endsWith("EXPIRE");
  return isLifetime && Number(value) <= 0
    ? ["Redis refuses a lifetime that is not above zero.", "Use DEL instead."]
    : undefined;
}

function unknownCommand(name: string, start: number): SqlError {
  const [, instead] = NOT_SIMULATED.find(([names]) => names.test(name)) ?? [];
  if (instead)
    return new SqlError("unsupported", `The Redis command ${name} is not simulated. ${instead}`, instead, start);
  const guess = nearest(name, [...COMMANDS.keys()]);
  const mend = guess ? `Did you mean \`${guess}\`?` : "Write `redis [NAME =] COMMAND ARGUMENTS`.";
  return new SqlError(
    "syntax",
    name ? `\`${name.slice(0, 40)}\` is no Redis command.` : "A command is missing.",
    mend,
    start,
  );
}

/** `COMMAND ARGUMENTS`. Throws an SqlError, whose offset counts from `offset`. */
export function parseCommand(text: string, offset = 0, result?: string): RedisCommand {
  const [lead = "", first = ""] = /^\s*(\S*)/.exec(text) ?? [];
  const name = first.toUpperCase();
  if (!COMMANDS.has(name)) throw unknownCommand(name, offset + lead.length - first.length);
  const words = wordsIn(text.slice(lead.length), offset + lead.length);
  const command = compact({ name, args: words.map(({ arg }) => arg), result });
  const { names, fault } = rolesIn(command);
  const usage = `Write \`${`${name} ${specOf(command).usage}`.trim()}\`.`;
  const failAt = (at: number, message: string, mend: string): never => {
    throw new SqlError("syntax", message, mend, words[at]?.start ?? offset);
  };
  if (fault) failAt(fault.at, `${fault.message}.`, usage);
  for (const [at, { arg }] of words.entries()) {
    const wrong = faultOfArgument(command, names[at] ?? "", arg);
    if (wrong) failAt(at, ...wrong);
  }
  if (name === "SET" && /^(?:NX|XX)$/.test(wordOf(command.args[1]) ?? "")) failAt(1, "SET lacks its value.", usage);
  if (name === "ZRANGE" && hasOption(command, "LIMIT") && !hasOption(command, "BYSCORE"))
    failAt(names.indexOf("LIMIT"), "LIMIT needs BYSCORE.", usage);
  if (name === "ZADD" && hasOption(command, "NX") && (hasOption(command, "GT") || hasOption(command, "LT")))
    failAt(names.indexOf("NX"), "NX cannot stand beside GT or LT.", usage);
  return command;
}

/** After `redis`. */
export function redisCommand(cursor: Cursor): RedisCommand {
  if (cursor.peek(1).key === ",")
    cursor.fail("A command has one answer.", "Read each value with a command of its own, under `atomic:`.");
  const result = cursor.peek(1).key === "=" ? variableName(cursor) : undefined;
  if (result !== undefined) cursor.next();
  const { start } = cursor.peek();
  // What SQL takes for a comment may be part of a key, so the words are read from the text itself.
  const text = cursor.text.slice(start).replace(/;\s*$/, "");
  cursor.position = cursor.tokens.length;
  return parseCommand(text, start, result);
}
