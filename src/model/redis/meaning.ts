import type { Span } from "../source.js";
import type { Expr } from "../sql.js";
import type { Action, Place, Step } from "../steps.js";
import { argumentsAs, hasOption, keysOf } from "./arguments.js";
import { type RedisCommand, specOf } from "./commands.js";
import { familiesOf, familyOfKey } from "./families.js";
import { type KeyFamily, partsOfKey, resourcesOfFamily } from "./keys.js";

/**
 * A command's step has the kind of the plain step that it is most like, so whatever asks who reads and writes what
 * needs to know nothing of Redis. A command that touches several places is an `atomic` block of such steps. Only the
 * command itself is run and written down.
 */

/** What a `get` binds where the answer is not the entry's value. No design can name it. */
const UNNAMED = "$answer";

const ONE: Expr = { kind: "literal", value: 1 };
const TRUE: Expr = { kind: "literal", value: true };
const PLACE_IN_LIST: Expr = { kind: "literal", value: 0 };

/** Without a member, the whole key: a place for each field that is a resource. */
function placesOf(family: KeyFamily, key: Expr, member?: Expr): Place[] {
  const parts = partsOfKey(family, key);
  const resources = resourcesOfFamily(family);
  if (!family.fields) {
    const last = family.type === "list" ? PLACE_IN_LIST : member;
    return [{ resource: family.name, key: last ? [...parts, last] : parts }];
  }
  const isMeant = (at: number): boolean => member?.kind !== "literal" || family.fields?.[at] === String(member.value);
  return resources.filter((_, at) => isMeant(at)).map((resource) => ({ resource, key: parts }));
}

/** A lifetime that a request works out counts as one unit here. The run uses the real one. */
function lifetimeOf(command: RedisCommand): number | undefined {
  const [seconds] = argumentsAs(command, "seconds");
  const [given] = argumentsAs(command, "seconds", "milliseconds", "time", "time-ms");
  if (!given) return undefined;
  const isStated = given.kind === "literal" && argumentsAs(command, "seconds", "milliseconds").length > 0;
  return isStated ? Number(given.value) * (seconds ? 1000 : 1) : 1000;
}

function amountOf(command: RedisCommand): Expr {
  const [amount = ONE] = argumentsAs(command, "increment", "decrement");
  if (!command.name.startsWith("DECR")) return amount;
  return amount.kind === "literal"
    ? { kind: "literal", value: -Number(amount.value) }
    : { kind: "unary", op: "-", operand: amount };
}

function actionAt(command: RedisCommand, place: Place, value: Expr): Action {
  const { does, answers } = specOf(command);
  const lifetime = lifetimeOf(command);
  const name = (answers === "value" && command.result) || UNNAMED;
  if (does === "add") return { kind: "add", place, value: amountOf(command), ...(command.result && { result: name }) };
  if (does === "remove" || (does === "expire" && lifetime !== undefined && lifetime <= 0))
    return { kind: "remove", place };
  if (does === "expire" && lifetime !== undefined) return { kind: "expire", place, lifetime };
  if (does !== "set" && does !== "claim") return { kind: "get", name, place };
  const ifAbsent = does === "claim" || hasOption(command, "NX");
  return { kind: "set", place, value, ifAbsent, ...(lifetime !== undefined && { lifetime }) };
}

function movesOf(command: RedisCommand, [from, to]: readonly Place[]): Action[] {
  if (!from || !to) return [];
  const name = (specOf(command).answers && command.result) || UNNAMED;
  return [
    { kind: "get", name, place: from },
    { kind: "remove", place: from },
    { kind: "set", place: to, value: { kind: "variable", name }, ifAbsent: false },
  ];
}

function actionsOf(command: RedisCommand, families: readonly KeyFamily[]): Action[] {
  const keys = keysOf(command);
  const members = argumentsAs(command, "field", "member");
  const values = argumentsAs(command, "value", "score");
  const isMove = specOf(command).does === "move";
  const targets = Array.from({ length: Math.max(keys.length, members.length, values.length) }, (_, at) => {
    const key = keys[at] ?? keys[0];
    const family = key && familyOfKey(families, key);
    const places = family ? placesOf(family, key, members[isMove ? 0 : at]) : [];
    return places.map((place) => ({ place, value: values[at] ?? TRUE }));
  }).flat();
  if (!isMove) return targets.map(({ place, value }) => actionAt(command, place, value));
  return movesOf(
    command,
    targets.map(({ place }) => place),
  );
}

/** Without `families`, the command's keys are taken by themselves, as they are until the whole design has been read. */
export function redisAction(redis: RedisCommand, span: Span, families = familiesOf([redis])): Action {
  const actions = actionsOf(redis, families);
  const [only = { kind: "pass" }] = actions;
  const body = actions.map((action) => ({ ...action, span }));
  return { ...(actions.length > 1 ? { kind: "atomic", body } : only), redis };
}

export function redisStep(redis: RedisCommand, span: Span, families?: KeyFamily[]): Step {
  return { ...redisAction(redis, span, families), span };
}

/** The plain steps that stand for a command. */
export function partsOfCommand(step: Step): readonly Step[] {
  return step.kind === "atomic" ? step.body : [step];
}
