import { memoised } from "../../model/collections.js";
import { listOf } from "../../model/lists.js";
import { argumentsAs, keysOf } from "../../model/redis/arguments.js";
import { heardOf, type RedisCommand } from "../../model/redis/commands.js";
import { familiesIn, familyOfKey } from "../../model/redis/families.js";
import { type KeyFamily, partsOfKey } from "../../model/redis/keys.js";
import { partsOfCommand } from "../../model/redis/meaning.js";
import type { Value } from "../../model/sql.js";
import type { Step } from "../../model/steps.js";
import type { Builder } from "../program/builder.js";
import type { Turn } from "../turn.js";
import { OK } from "./call.js";
import { endWatches, enqueue, takeQueue, watch } from "./connection.js";
import { execute, keyAt, keysIn, type PreparedCommand, recordExchange } from "./execute.js";
import type { RedisKey } from "./key.js";

/** What the commands of one program have in common while it is built. */
interface Session {
  /** Those between a MULTI and its EXEC. */
  readonly queued: (PreparedCommand & { readonly slot?: number })[];
  readonly watches: Step[];
  /** The depth of blocks at which the open MULTI stands. */
  multi?: Builder["scope"];
}

const sessionOf = memoised((_: Builder): Session => ({ queued: [], watches: [] }));

function contentsOf({ cells }: RedisKey): string {
  return JSON.stringify(cells.map(({ resource, key, value }) => [resource, key, value]).sort());
}

/** Instructions that do nothing, and show that the move touches what these steps do. */
function alsoTouch(builder: Builder, steps: readonly Step[]): void {
  builder.within({}, () => {
    for (const step of steps) {
      builder.step = step;
      builder.emit({ run: () => {} });
    }
  });
}

function answering(builder: Builder, command: RedisCommand): (turn: Turn, answer: Value, args?: Value[]) => void {
  const slot = command.result === undefined ? undefined : builder.slot(command.result);
  return (turn, answer, args = []) => {
    recordExchange(turn, { command, args, answer });
    if (slot !== undefined) turn.bind(slot, answer);
  };
}

function unwatch(turn: Turn): boolean {
  const families = familiesIn(turn.machine.design.resources);
  return endWatches(turn, ([at, ...parts]) => contentsOf(keyAt(turn, families[Number(at)] as KeyFamily, parts)));
}

/** A command that fails does not stop the others. Each one's variable gets its answer now. */
function compileExec(builder: Builder, command: RedisCommand, binds: readonly number[]): void {
  const { queued, watches } = sessionOf(builder);
  const answer = answering(builder, command);
  const run = (turn: Turn): void => {
    const queue = takeQueue(turn);
    const isUntouched = unwatch(turn);
    if (turn.failsBy("failure")) return;
    const answers = queue.map(({ index, values }) => {
      const prepared = queued[index] as Session["queued"][number];
      const own = (isUntouched ? execute(turn, prepared, values) : null) ?? null;
      if (prepared.slot !== undefined) turn.bind(prepared.slot, heardOf(prepared.command, own));
      return own;
    });
    answer(turn, isUntouched ? listOf(answers) : null);
  };
  builder.emit({ visible: true, binds, run });
  alsoTouch(builder, [...watches, ...queued.map(({ step }) => step)].flatMap(partsOfCommand));
}

function compileControl(builder: Builder, command: RedisCommand, binds: readonly number[]): void {
  const { name } = command;
  const session = sessionOf(builder);
  // A DISCARD in a block of its own ends the request, and the steps after that block are still queued.
  if (name === "MULTI") session.multi = builder.scope;
  else if (name !== "UNWATCH" && session.multi === builder.scope) session.multi = undefined;
  if (name === "EXEC") {
    compileExec(builder, command, binds);
    return;
  }
  const answer = answering(builder, command);
  // Between MULTI and EXEC it comes too late to change anything.
  if (name === "UNWATCH" && session.multi) return;
  const run = (turn: Turn): void => {
    if (name !== "UNWATCH") takeQueue(turn);
    if (name !== "MULTI") unwatch(turn);
    answer(turn, OK);
  };
  builder.emit({ binds, run });
}

export function compileRedis(builder: Builder, step: Step, command: RedisCommand): void {
  const slot = command.result === undefined ? undefined : builder.slot(command.result);
  const binds = slot === undefined ? [] : [slot];
  const all = familiesIn(builder.machine.design.resources);
  const keys = keysOf(command).map((key) => ({ key, family: familyOfKey(all, key) as KeyFamily }));
  if (keys.length === 0) {
    compileControl(builder, command, binds);
    return;
  }
  const session = sessionOf(builder);
  const families = keys.map(({ family }) => family);
  const prepared = { step: builder.step ?? step, command, families, slot, isQueued: session.multi !== undefined };
  const sources = [...command.args, ...keys.flatMap(({ key, family }) => partsOfKey(family, key))];
  const evaluators = sources.map((source) => builder.expression(source));
  const valuesIn = (turn: Turn): Value[] => evaluators.map((evaluate) => evaluate(turn));
  if (prepared.isQueued) {
    const index = session.queued.push(prepared) - 1;
    const run = (turn: Turn): void => {
      enqueue(turn, { index, values: valuesIn(turn) });
      if (slot !== undefined) turn.bind(slot, "QUEUED");
    };
    builder.emit({ binds, run });
    return;
  }
  const answer = answering(builder, command);
  const watching = (turn: Turn, values: Value[]): void => {
    for (const key of keysIn(turn, prepared, values))
      watch(turn, key.id, [all.indexOf(key.family), ...key.parts], contentsOf(key));
    answer(turn, OK, values.slice(0, command.args.length));
  };
  const [timeout] = argumentsAs(command, "timeout");
  const waitsForEver = timeout?.kind === "literal" && timeout.value === 0 && !builder.scope.atomic;
  const sending = (turn: Turn, values: Value[]): void => {
    const given = execute(turn, prepared, values);
    if (given === undefined) turn.fail(true);
    // It is still waiting, which no other step can tell from not having been started.
    else if (given === null && waitsForEver) turn.finish("ok");
    else if (slot !== undefined) turn.bind(slot, heardOf(command, given));
  };
  if (command.name === "WATCH") session.watches.push(prepared.step);
  const send = command.name === "WATCH" ? watching : sending;
  builder.emit({ visible: true, binds, run: (turn) => void (turn.failsBy("failure") || send(turn, valuesIn(turn))) });
  if (prepared.step.kind === "atomic") alsoTouch(builder, prepared.step.body);
}
