import { isKeyRole, rolesIn } from "../../model/redis/arguments.js";
import { COMMANDS, type RedisCommand } from "../../model/redis/commands.js";
import { attempt, SqlError } from "../../sql/error.js";
import { parseDuration } from "../duration.js";
import { parseCommand } from "./command.js";

/** Commands as documents quote them, with placeholders and units that Redis itself would not take. */

export interface Quoted {
  readonly command: RedisCommand;
  /** Its first key, as it is written. */
  readonly key: string;
  /** The name that the text gives its answer. */
  readonly name?: string;
}

const NAMES = [...COMMANDS.keys()].join("|");
const ASSIGNED = String.raw`(?:(?<name>[A-Za-z_]\w*)\s*:?=\s*)?`;
const IN_CODE = new RegExp(String.raw`^${ASSIGNED}(?:redis(?:-cli)?\s+)?(?<command>(?:${NAMES})(?:\s.*)?)$`, "i");
const IN_WORDS = new RegExp(String.raw`(?:^|\s)${ASSIGNED}(?<command>(?:${NAMES})(?:\s.*)?)$`);
/** These are words of English, SQL or HTTP too. */
const AMBIGUOUS = /^(?:GET|SET|DEL|EXISTS|WATCH|EXEC|MULTI|DISCARD|EXPIRE|PERSIST|RENAME|TTL|UNLINK)$/;
const NAME = /^[A-Za-z_]\w*$/;
/** A word that stands for a value, as against one that is the value: `userId`, `order_id`, `token`, but not `locked`. */
const PLACEHOLDER =
  /^(?:[a-z]\w*(?:[a-z]Id|_id|ID|_key|_token)|id|sku|token|uuid|value|owner|user|member|payload|data|json|qty|quantity|amount)$/;
const TEXT_ROLES = ["value", "member", "field"];
const UNITS: Readonly<Record<string, number>> = { seconds: 1000, milliseconds: 1, timeout: 1000 };

/** `42` and `doc123` are samples of an id. `v2` is not. */
function exactSegment(part: string, at: number): string {
  if (PLACEHOLDER.test(part)) return `{${part}}`;
  return /^(?!v\d+$)[\w-]*\d[\w-]*$|^x{3,}$/.test(part) ? `{key${at > 1 ? `_${at}` : ""}}` : part;
}

/** What is stored is often left out, or only sketched. */
function withValue(name: string, words: readonly string[]): string[] {
  const at = /^P?SETEX$/.test(name) ? 2 : 1;
  const isLeftOut = words.length === at || /^(?:NX|XX|EX|PX)$/.test(words[at] ?? "");
  const stores = /^(?:SET|SETNX|P?SETEX)$/.test(name);
  const sketched = words.map((word) => (/^\{[^{}]*(?::|,|\.\.\.|…)[^{}]*\}$/.test(word) ? "{value}" : word));
  return stores && isLeftOut
    ? sketched.toSpliced(at, 0, name === "SETNX" || words.includes("NX") ? "1" : "{value}")
    : sketched;
}

function exactWord(word: string, role: string): string {
  if (isKeyRole(role))
    return word
      .split(":")
      .map((part, at) => (at === 0 ? part : exactSegment(part, at)))
      .join(":");
  if (/^now(?:\(\))?$/i.test(word)) return "{now()}";
  if (TEXT_ROLES.includes(role)) return role !== "field" && PLACEHOLDER.test(word) ? `{${word}}` : word;
  const duration = UNITS[role] && !/^[\d.]+$/.test(word) ? parseDuration(word) : undefined;
  if (duration) return String(duration / (UNITS[role] ?? 1));
  return NAME.test(word) && role === role.toLowerCase() && !/^(?:from|to)$/.test(role) && word !== "inf"
    ? `{${word}}`
    : word;
}

function exactly(text: string): RedisCommand | undefined {
  const [name = "", ...written] =
    text
      .replace(/<([A-Za-z_][\w -]*)>/g, (_, inner: string) => `{${inner.replace(/[ -]/g, "_")}}`)
      .replace(/\$([A-Za-z_]\w*)/g, "{$1}")
      .replace(/\{now\}/g, "{now()}")
      .match(/"[^"]*"|'[^']*'|(?:\{[^{}]*\}|\S)+/g) ?? [];
  const words = withValue(name.toUpperCase(), written);
  const { names } = rolesIn({ name: name.toUpperCase(), args: words.map((value) => ({ kind: "literal", value })) });
  const command = attempt(() =>
    parseCommand([name, ...words.map((word, at) => exactWord(word, names[at] ?? ""))].join(" ")),
  );
  return command instanceof SqlError ? undefined : command;
}

function quotedAs(pattern: RegExp, text: string, isToRedis: boolean): Quoted | undefined {
  const { name, command: written = "" } = pattern.exec(text)?.groups ?? {};
  const [word = "", key = ""] = written.split(/\s+/);
  const isPattern = /^[\w{<$-][^\s/]*:\S/.test(key);
  const isSure = isPattern || (word === word.toUpperCase() && (isToRedis || !AMBIGUOUS.test(word)));
  // "DECR confirmed", "INCR the counter" and `SET status = 1` only begin as commands do.
  const isSentence =
    (pattern === IN_WORDS && /^\w+ [a-z]+$/.test(written)) ||
    /^(?:the|an?|from|\/.*)$/i.test(key) ||
    /\s=\s|\w,\s/.test(written.replace(/"[^"]*"|'[^']*'/g, ""));
  const command = word && isSure && !isSentence ? exactly(written) : undefined;
  return command && { command, key, name };
}

/** The commands in a step, and the words beside them. `isToRedis` where something else shows that it speaks to Redis. */
export function commandsIn(text: string, isToRedis: boolean): { commands: Quoted[]; rest: string } {
  const isSure = isToRedis || /\b(?:redis|valkey)\b/i.test(text);
  const commands: Quoted[] = [];
  const rest = text.replace(/`([^`]+)`/g, (whole, code: string) => {
    const quoted = quotedAs(IN_CODE, code.trim().replace(/;$/, ""), isSure);
    if (quoted) commands.push(quoted);
    return quoted ? "" : whole;
  });
  if (text.includes("`")) return { commands, rest };
  const [, plain = text, remark = ""] = /^(.*?)\s*((?:\s\(|（|→|\s->|<br).*)$/.exec(text) ?? [];
  const quoted = quotedAs(IN_WORDS, plain, isSure);
  return quoted ? { commands: [quoted], rest: `${plain.replace(IN_WORDS, "")} ${remark}` } : { commands, rest };
}
