import { argumentsAs, hasOption, piecesOf } from "../../model/redis/arguments.js";
import { type RedisCommand, specOf } from "../../model/redis/commands.js";
import { partsOfCommand } from "../../model/redis/meaning.js";
import type { Expr } from "../../model/sql.js";
import type { Step } from "../../model/steps.js";
import type { Comparison } from "./comparisons.js";
import { keySlot, resourceSlot, type Slot } from "./slots.js";
import { NOTHING, type Term, termOfSlot, termOfValue, union, withTrait } from "./terms.js";

/** How values move through a command, beyond what the plain steps that stand for it show. */
interface CommandFlow {
  readonly answer: Term;
  readonly comparisons: readonly Comparison[];
  /** Where a command that names no member finds its collection's members. */
  readonly members: readonly Slot[];
}

const NUMBERS = ["score", "seconds", "milliseconds", "count", "offset", "index", "start", "stop"];

export function commandFlow(step: Step, command: RedisCommand, termOf: (expr: Expr) => Term): CommandFlow {
  const { type, answers } = specOf(command);
  const places = partsOfCommand(step).flatMap((part) => ("place" in part ? part.place : []));
  const isWhole = (type === "set" || type === "sorted set") && argumentsAs(command, "member").length === 0;
  const members = isWhole ? places.map(({ resource, key }) => keySlot(resource, key.length)) : [];
  const values = union(places.map(({ resource }) => termOfSlot(resourceSlot(resource))));
  const given = (...roles: string[]): Term[] =>
    argumentsAs(command, ...roles).flatMap((arg) =>
      piecesOf(arg).flatMap((one) => (one.kind === "literal" ? [] : termOf(one))),
    );
  const isByScore = command.name !== "ZRANGE" || hasOption(command, "BYSCORE");
  const atLeastOne = (left: Term): Comparison => ({ left, op: ">=", right: termOfValue(1) });
  const comparisons = [
    ...given(...NUMBERS).map(atLeastOne),
    ...(isByScore ? given("min").map((right) => ({ left: values, op: ">=", right })) : []),
    ...(isByScore ? given("max").map((right) => ({ left: values, op: "<=", right })) : []),
    ...(isWhole && type === "sorted set" ? [atLeastOne(values)] : []),
  ];
  const terms = {
    value: values,
    member: union(members.map(termOfSlot)),
    count: { ...NOTHING, counts: places.map(({ resource }) => resource) },
  };
  const kind = hasOption(command, "GET") ? "value" : answers;
  return { answer: kind ? terms[kind] : withTrait("opaque"), comparisons, members };
}
