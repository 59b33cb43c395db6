import { setTimeout as sleep } from "node:timers/promises";
import { movesOf, type Trail } from "../../explore/observed/trail.js";
import { unique } from "../../model/collections.js";
import { type Design, named } from "../../model/design.js";
import { HOLE, holesIn, type KeyFamily } from "../../model/redis/keys.js";
import type { Value } from "../../model/sql.js";
import type { Event, Exchange } from "../../simulate/events.js";
import { cellsOfKey, itemOfCell, type KeyItem } from "../../simulate/redis/key.js";
import { inOrder } from "../../simulate/redis/lists.js";
import type { Cell, World } from "../../simulate/world.js";
import { NotReplayable } from "../databases/scratch/layout.js";
import type { Keyspace } from "./server.js";
import { observedText, predictedText, scalarText, wordOf, wordsOf } from "./wire.js";

/**
 * Sends the commands of a run to a server, in the run's order and each request's on a connection of its own. Where every
 * answer is the one that the run went on with, that is the run which the server would have given.
 */

export interface ReplayedCommands {
  /** The server's answer to each command. */
  readonly answers: ReadonlyMap<Exchange, string>;
  /** The keys that end otherwise on the server, each with what it holds there. */
  readonly strays: readonly string[];
  readonly agrees: boolean;
}

interface Named {
  readonly family: KeyFamily;
  readonly parts: readonly Value[];
}

/** Long enough for a lifetime of one millisecond to be over. */
const EXPIRY_MILLISECONDS = 3;

const FORMS: Readonly<Record<KeyFamily["type"], { put: string; get: string[]; words: (item: KeyItem) => Value[] }>> = {
  string: { put: "SET", get: ["MGET"], words: ({ value }) => [value] },
  hash: { put: "HSET", get: ["HGETALL"], words: ({ member, value }) => [member, value] },
  set: { put: "SADD", get: ["SMEMBERS"], words: ({ member }) => [member] },
  "sorted set": {
    put: "ZADD",
    get: ["ZRANGE", "0", "-1", "WITHSCORES"],
    words: ({ member, value }) => [member, value],
  },
  list: { put: "RPUSH", get: ["LRANGE", "0", "-1"], words: ({ value }) => [value] },
};

function contentsText({ type }: KeyFamily, items: readonly (readonly unknown[])[], expires: boolean): string {
  const texts = items.map((words) => words.map(scalarText).join(" = "));
  return `${(type === "list" ? texts : texts.sort()).join(", ") || "nothing"}${expires ? ", with a lifetime" : ""}`;
}

class Shadow {
  readonly answers = new Map<Exchange, string>();
  private readonly keys = new Map<string, Named>();

  constructor(
    private readonly design: Design,
    private readonly keyspace: Keyspace,
  ) {}

  /** The key that a cell is a part of, if it is in Redis. */
  private nameOf({ resource, key }: Omit<Cell, "value">): string[] {
    const family = named(this.design.resources, resource)?.redis;
    if (!family) return [];
    const parts = key.slice(0, holesIn(family));
    const name = family.shape
      .join(":")
      .split(HOLE)
      .map((text, at) => text + wordOf(parts[at] ?? null))
      .join("");
    this.keys.set(name, { family, parts });
    return [name];
  }

  private own(command: string, name: string, ...args: readonly string[]): Promise<unknown> {
    return this.keyspace.send(this, [command, this.keyspace.key(name), ...args]);
  }

  private stateOf(name: string, { cells }: World): { family: KeyFamily; items: Value[][]; lifetime?: number } {
    const { family, parts } = this.keys.get(name) as Named;
    const own = cellsOfKey(cells, family, parts);
    const items = own.map((cell) => itemOfCell(family, cell));
    const words = (family.type === "list" ? inOrder(items) : items).map(FORMS[family.type].words);
    return { family, items: words, lifetime: own.find(({ expiry }) => expiry)?.expiry?.after };
  }

  /** Makes the server's keys what they are in the world: for the start, and after steps that are no commands. */
  async load(cells: readonly Omit<Cell, "value">[], world: World): Promise<void> {
    for (const name of unique(cells.flatMap((cell) => this.nameOf(cell)))) {
      const { family, items, lifetime } = this.stateOf(name, world);
      const words = items.flatMap((item) => (family.type === "sorted set" ? item.toReversed() : item)).map(wordOf);
      await this.own("DEL", name);
      if (words.length > 0) await this.own(FORMS[family.type].put, name, ...words);
      if (lifetime !== undefined) await this.own("PEXPIRE", name, String(lifetime));
    }
  }

  /** A key runs out only if the server too has given it a lifetime. */
  private async expire(cells: readonly Cell[]): Promise<void> {
    const names = unique(cells.flatMap((cell) => this.nameOf(cell)));
    for (const name of names) if (Number(await this.own("PTTL", name)) > 0) await this.own("PEXPIRE", name, "1");
    if (names.length > 0) await sleep(EXPIRY_MILLISECONDS);
  }

  private send(by: Event["by"], exchange: Exchange): Promise<unknown> {
    return this.keyspace.send(
      by,
      wordsOf(exchange, (name) => this.keyspace.key(name)),
    );
  }

  /** A queued command has its answer once EXEC has. Those of an aborted EXEC did not run, and are not sent. */
  private async converse(events: readonly Event[]): Promise<void> {
    const sent = events.flatMap(({ kind, by, exchange }) => (kind === "redis" && exchange ? { by, exchange } : []));
    const queued = sent.filter(({ exchange }) => exchange.isQueued).map(({ exchange }) => exchange);
    for (const { by, exchange } of sent) {
      const reply = await this.send(by, exchange);
      this.answers.set(exchange, observedText(exchange, reply));
      if (exchange.command.name !== "EXEC" || !Array.isArray(reply)) continue;
      for (const [at, one] of queued.entries()) this.answers.set(one, observedText(one, reply[at]));
    }
  }

  async follow({ events, world }: Trail): Promise<void> {
    const cellsWhere = (test: (event: Event) => boolean): Cell[] =>
      events.flatMap((event) => ("cell" in event && test(event) ? { value: null, ...event.cell } : []));
    for (const cell of cellsWhere(() => true)) this.nameOf(cell);
    await this.expire(cellsWhere(({ kind }) => kind === "expired"));
    await this.converse(events);
    await this.load(
      cellsWhere(({ kind, exchange }) => !exchange && ["write", "lifetime", "evict"].includes(kind)),
      world,
    );
  }

  async straysFrom(world: World): Promise<string[]> {
    const strays: string[] = [];
    for (const name of this.keys.keys()) {
      const { family, items, lifetime } = this.stateOf(name, world);
      const [command = "", ...args] = FORMS[family.type].get;
      const reply = await this.own(command, name, ...args);
      const words = Array.isArray(reply) ? reply.filter((word) => word !== null) : [String(reply)];
      const width = FORMS[family.type].words({ member: null, value: null }).length;
      const held = Array.from({ length: words.length / width }, (_, at) => words.slice(at * width, (at + 1) * width));
      const actual = contentsText(family, held, Number(await this.own("PTTL", name)) >= 0);
      if (actual !== contentsText(family, items, lifetime !== undefined)) strays.push(`${name}: ${actual}`);
    }
    return strays;
  }
}

export async function shadow(design: Design, trail: Trail, keyspace: Keyspace): Promise<ReplayedCommands> {
  const assumed = design.resources.find(({ redis, initial }) => redis && initial !== null);
  if (assumed) throw new NotReplayable(`${assumed.name} has an \`initial\`, which Redis would not answer with`);
  const follower = new Shadow(design, keyspace);
  const moves = movesOf(trail);
  const start = moves[0]?.world ?? trail.world;
  await follower.load([...start.cells.values()], start);
  for (const move of moves) await follower.follow(move);
  const { answers } = follower;
  const strays = await follower.straysFrom(trail.world);
  return {
    answers,
    strays,
    agrees: strays.length === 0 && [...answers].every(([one, text]) => text === predictedText(one)),
  };
}
