import { membersOf } from "../../model/lists.js";
import { isKeyRole, rolesIn } from "../../model/redis/arguments.js";
import type { RedisCommand } from "../../model/redis/commands.js";
import type { Value } from "../../model/sql.js";
import { numberOf } from "../expression/values.js";
import { isTime } from "../generated.js";
import type { Turn } from "../turn.js";
import type { RedisKey } from "./key.js";

/** Redis answers with an error. */
export class RedisError extends Error {}

export type Handlers = Readonly<Record<string, (call: RedisCall) => Value>>;

export const OK = "OK";

export function floatOf(value: Value | undefined): number {
  const infinity = /^([-+]?)inf$/i.exec(String(value));
  const number = infinity ? Number(`${infinity[1]}1`) * Number.MAX_VALUE : numberOf(value ?? null);
  if (number === undefined) throw new RedisError("value is not a valid float");
  return number;
}

/** A generated time has a fraction that only marks it. */
export function integerOf(value: Value | undefined): number {
  const number = numberOf(value ?? null);
  if (number === undefined || !(Number.isInteger(number) || isTime(number)))
    throw new RedisError("value is not an integer or out of range");
  return number;
}

/** `start` and `stop` as Redis counts them: both included, and from the end where negative. */
export function sliceOf<T>(items: readonly T[], start: number, stop: number): T[] {
  const from = Math.max(0, start < 0 ? items.length + start : start);
  return items.slice(from, Math.max(0, (stop < 0 ? items.length + stop : stop) + 1));
}

/** One command with the values of its arguments, which are found by their names in its usage. */
export class RedisCall {
  private readonly names: readonly string[];

  constructor(
    private readonly turn: Turn,
    readonly command: RedisCommand,
    private readonly values: readonly Value[],
    readonly keys: readonly RedisKey[],
  ) {
    this.names = rolesIn(command).names;
  }

  get key(): RedisKey {
    return this.keys[0] as RedisKey;
  }

  /** The last key, where a command has two. */
  get destination(): RedisKey {
    return this.keys.at(-1) as RedisKey;
  }

  get clock(): number {
    return this.turn.world.clock;
  }

  has(name: string): boolean {
    return this.names.includes(name);
  }

  all(name: string): Value[] {
    return this.values.filter((_, at) => this.names[at] === name && !isKeyRole(name));
  }

  /** Where several may be given, a list stands for its items. */
  each(name: string): Value[] {
    return this.all(name).flatMap(membersOf);
  }

  one(name: string): Value {
    return this.all(name)[0] ?? null;
  }

  integer(name: string): number {
    return integerOf(this.one(name));
  }

  /** Milliseconds from now, in whichever way the command gives them. */
  get lifetime(): number | undefined {
    if (this.has("seconds")) return Math.ceil(floatOf(this.one("seconds")) * 1000);
    if (this.has("milliseconds")) return Math.ceil(floatOf(this.one("milliseconds")));
    if (!this.has("time") && !this.has("time-ms")) return undefined;
    const given = floatOf(this.one("time") ?? this.one("time-ms"));
    return Math.round((this.has("time") && !isTime(given) ? given * 1000 : given) - this.turn.now());
  }

  /** Redis may take any of them. */
  anyOf<T>(items: readonly T[]): T | undefined {
    return items[this.turn.choose(items.length)];
  }
}
