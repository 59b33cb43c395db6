/** Times as an author writes them in a scenario or in `params`. */
import type { Operation, Request } from "../model/design.js";
import type { Value } from "../model/sql.js";
import { parseDuration } from "../read/duration.js";
import { START_TIME } from "./generated.js";

const FROM_NOW = /^now(?:\(\))?\s*(?:([+-])\s*(?:interval\s*)?'?([^']+)'?)?$/i;

/** `now() - interval '1 day'` and `now + 5m` count from the start of the run. */
export function timeIn(value: Value): Value {
  const [whole, sign, amount] = (typeof value === "string" && FROM_NOW.exec(value.trim())) || [];
  const offset = amount === undefined ? 0 : parseDuration(amount);
  return whole === undefined || offset === undefined ? value : START_TIME + (sign === "-" ? -offset : offset);
}

/** Where no type says that it is a time, the bare word may be text. */
export function timeOrText(value: Value): Value {
  return typeof value === "string" && value.toLowerCase() === "now" ? value : timeIn(value);
}

/** The values that the operation's `params` list for one parameter. */
export function listedValues({ params = {} }: Operation, name: string): readonly Value[] | undefined {
  return Object.hasOwn(params, name) ? params[name]?.map(timeOrText) : undefined;
}

export function withTimes({ operation, params }: Request): Request {
  const values = Object.entries(params).map(([name, value]) => [name, timeOrText(value)]);
  return { operation, params: Object.fromEntries(values) };
}
