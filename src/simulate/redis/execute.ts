import { named } from "../../model/design.js";
import { type RedisCommand, specOf } from "../../model/redis/commands.js";
import { hasMembers, holesIn, type KeyFamily, resourcesOfFamily } from "../../model/redis/keys.js";
import { partsOfCommand } from "../../model/redis/meaning.js";
import type { Value } from "../../model/sql.js";
import { resourceOf, type Step } from "../../model/steps.js";
import type { Event, Exchange } from "../events.js";
import type { Turn } from "../turn.js";
import { type Mutable, SHARED } from "../world.js";
import { type Handlers, RedisCall, RedisError } from "./call.js";
import { HASH_COMMANDS } from "./hashes.js";
import { RedisKey } from "./key.js";
import { KEY_COMMANDS } from "./keys.js";
import { LIST_COMMANDS } from "./lists.js";
import { SET_COMMANDS } from "./sets.js";
import { SORTED_SET_COMMANDS } from "./sorted-sets.js";
import { STRING_COMMANDS } from "./strings.js";

const HANDLERS: Handlers = {
  ...KEY_COMMANDS,
  ...STRING_COMMANDS,
  ...HASH_COMMANDS,
  ...SET_COMMANDS,
  ...SORTED_SET_COMMANDS,
  ...LIST_COMMANDS,
};

/** A command, ready to be sent. Its values are those of its arguments, and then what fills the holes of each key. */
export interface PreparedCommand {
  readonly step: Step;
  readonly command: RedisCommand;
  readonly families: readonly KeyFamily[];
  readonly isQueued: boolean;
}

export function keyAt(turn: Turn, family: KeyFamily, parts: readonly Value[]): RedisKey {
  return new RedisKey(turn, family, parts, (name) => named(turn.machine.design.resources, name)?.initial ?? null);
}

export function keysIn(turn: Turn, { command, families }: PreparedCommand, values: readonly Value[]): RedisKey[] {
  const parts = values.slice(command.args.length);
  return families.map((family) => keyAt(turn, family, parts.splice(0, holesIn(family))));
}

/** What a command that changed nothing has looked at: the items that it names, or else all of each key. */
function noteReads(turn: Turn, call: RedisCall, answer: Value): void {
  const { does } = specOf(call.command);
  const named = /RANK$/.test(call.command.name) ? [] : [...call.each("field"), ...call.each("member")];
  for (const key of does === "move" ? [call.key] : call.keys) {
    const { family, parts } = key;
    const members = named.length > 0 || hasMembers(family) ? named : (family.fields ?? [null]);
    for (const member of members) {
      const cell = { ...key.placeOf(member), value: key.read(member) };
      turn.record({ kind: "get", cell, present: key.get(member) !== undefined });
    }
    if (members.length > 0) continue;
    const [resource = ""] = resourcesOfFamily(family);
    const cell = { resource, instance: SHARED, key: parts, value: answer };
    turn.record({ kind: "get", cell, present: key.exists, whole: key.cells });
  }
}

/** Each event goes to the plain step that stands for that part of the command. */
function attribute(events: readonly Mutable<Event>[], step: Step): void {
  const parts = partsOfCommand(step);
  const used = new Set<Step>();
  for (const event of events) {
    const own = parts.filter((part) => "cell" in event && resourceOf(part) === event.cell.resource);
    const isRemoval = event.kind === "write" && event.after === undefined;
    const fitting = own.filter(
      ({ kind }) => (kind === "remove") === isRemoval && (kind === "get") === (event.kind === "get"),
    );
    event.step = fitting.find((part) => !used.has(part)) ?? fitting[0] ?? own[0] ?? step;
    used.add(event.step);
  }
}

/** The events since `from` are the command's doing. */
export function recordExchange(turn: Turn, exchange: Exchange, from = turn.events.length): void {
  turn.record({ kind: "redis", isAlone: from === turn.events.length });
  for (const event of turn.events.slice(from) as Mutable<Event>[]) event.exchange = exchange;
}

/** Undefined where Redis answers with an error, which changes nothing. */
export function execute(turn: Turn, prepared: PreparedCommand, values: readonly Value[]): Value | undefined {
  const { step, command, isQueued } = prepared;
  const args = values.slice(0, command.args.length);
  const call = new RedisCall(turn, command, args, keysIn(turn, prepared, values));
  const from = turn.events.length;
  let [answer, error]: [Value?, string?] = [];
  try {
    answer = HANDLERS[command.name]?.(call) ?? null;
    if (!turn.events.slice(from).some(({ kind }) => kind === "write")) noteReads(turn, call, answer);
  } catch (thrown) {
    if (!(thrown instanceof RedisError)) throw thrown;
    error = thrown.message;
  }
  recordExchange(turn, { command, args, answer: answer ?? null, error, isQueued }, from);
  attribute(turn.events.slice(from), step);
  return answer;
}
