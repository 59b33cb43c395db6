import { isRecord, membersOf, parseList } from "../../model/lists.js";
import { hasOption, isKeyRole, rolesIn } from "../../model/redis/arguments.js";
import { answersList, specOf } from "../../model/redis/commands.js";
import type { Value } from "../../model/sql.js";
import type { Exchange } from "../../simulate/events.js";
import { isTime, START_TIME } from "../../simulate/generated.js";

/** A command as it is sent to a server, and its answer in a form in which the model's can be compared with it. */

/** Nothing else runs while one waits, so it need not wait long. */
const SHORTEST_WAIT = "0.001";
const UNORDERED = ["SMEMBERS", "HKEYS", "HVALS", "HGETALL"];

export function wordOf(value: Value): string {
  return String(value ?? "");
}

function wordsFor(role: string, value: Value, isRepeated: boolean, keyOf: (name: string) => string): string[] {
  if (isKeyRole(role)) return [keyOf(wordOf(value))];
  if (role === "timeout") return [SHORTEST_WAIT];
  if (role.startsWith("time") && isTime(value))
    return [String(Math.round((Date.now() + value - START_TIME) / (role === "time" ? 1000 : 1)))];
  return (isRepeated ? membersOf(value) : [value]).map(wordOf);
}

/** Where Redis picks a member at random, it is told the one that the run picked. */
export function wordsOf({ command, args, answer }: Exchange, keyOf: (name: string) => string): string[] {
  const { name } = command;
  const { names } = rolesIn(command);
  const { usage } = specOf(command);
  const words = args.flatMap((value, at) => {
    const role = names[at] ?? "";
    return wordsFor(role, value, role !== "value" && usage.includes(`(${role})`), keyOf);
  });
  const picked = answer === null ? [] : membersOf(answer).map(wordOf);
  if (!/^(?:SPOP|SRANDMEMBER)$/.test(name) || picked.length === 0) return [name, ...words];
  return [name === "SPOP" ? "SREM" : "SISMEMBER", words[0] ?? "", ...picked];
}

/** A number reads the same however it is spelled. A step that stores NULL sends the empty text. */
export function scalarText(value: unknown): string {
  const text = String(value ?? "");
  if (text === "") return "nil";
  return /^-?\d+\.\d+(?:e[-+]?\d+)?$|^-?\d+e[-+]?\d+$/.test(text) ? String(Number(Number(text).toPrecision(15))) : text;
}

function textOf({ command }: Exchange, answer: unknown, width: number): string {
  if (/^P?TTL$/.test(command.name) && Number(answer) >= 0) return "some time";
  if (!Array.isArray(answer)) return scalarText(answer);
  const items = Array.from({ length: answer.length / width }, (_, at) =>
    answer
      .slice(at * width, (at + 1) * width)
      .map(scalarText)
      .join(" = "),
  );
  return `[${(UNORDERED.includes(command.name) ? items.sort() : items).join(", ")}]`;
}

function widthOf({ command }: Exchange): number {
  return command.name === "HGETALL" || hasOption(command, "WITHSCORES") ? 2 : 1;
}

export function predictedText(exchange: Exchange): string {
  const { command, answer, error } = exchange;
  if (error !== undefined) return "an error";
  if (command.name === "EXEC") return answer === null ? "aborted" : "done";
  const items = answersList(command) ? parseList(answer) : undefined;
  return textOf(
    exchange,
    items?.flatMap((item) => (isRecord(item) ? Object.values(item) : [item])) ?? answer,
    widthOf(exchange),
  );
}

/** A step's variable gets the element or the member alone, without the key or the score that Redis sends beside it. */
function withoutExtras({ command, answer }: Exchange, reply: unknown): unknown {
  const { name } = command;
  if (/^(?:SPOP|SRANDMEMBER)$/.test(name) && typeof reply === "number")
    return reply === membersOf(answer).length ? (parseList(answer) ?? answer) : "no such member";
  if (!Array.isArray(reply)) return reply;
  if (/^B[LRZ]POP(?:MIN|MAX)?$/.test(name)) return reply[1];
  if (!name.startsWith("ZPOP")) return reply;
  const members = reply.filter((_, at) => at % 2 === 0);
  return hasOption(command, "count") ? members : members[0];
}

export function observedText(exchange: Exchange, reply: unknown): string {
  if (reply instanceof Error) return "an error";
  if (exchange.command.name === "EXEC") return reply === null ? "aborted" : "done";
  return textOf(exchange, withoutExtras(exchange, reply), widthOf(exchange));
}
