import { spaced } from "../language/phrases.js";
import { isQuantityName } from "../schema.js";
import { tableOf } from "../steps/objects.js";
import { loadRow } from "../steps/reads.js";
import { releaseClaimed } from "../steps/redis.js";
import { lockPlace } from "../steps/resources.js";
import { type Act, done, pass } from "./act.js";
import { narrowingOf } from "./narrowing.js";
import { change } from "./quantities.js";

export const lock: Act = (reading, said) => {
  const { object, text, place } = said;
  if (reading.tablesIn(text).length === 0 && !/lock|mutex|setnx/i.test(text)) return false;
  if (place !== "cache" && !/distributed|mutex|advisory|memory|\w:\w/i.test(text)) {
    const table =
      reading.tablesIn(object)[0] ??
      tableOf(reading, object.replace(/^.*\block\s+(?:on|for)\s+/i, ""), { stored: true });
    if (table) {
      const narrowing = narrowingOf(reading, table, said);
      loadRow(reading, table, `${object} for update`, { narrowing });
      return narrowing !== undefined;
    }
  }
  reading.held = lockPlace(reading, text);
  reading.emit({ kind: "lock", place: reading.held });
  return true;
};

export const unlock: Act = (reading, said) => {
  if (!/lock|mutex/i.test(said.text)) return isQuantityName(said.object) && change("+")(reading, said);
  if (!reading.held && releaseClaimed(reading)) return true;
  // In a cache, a lock that this flow did not take was taken by another.
  return reading.held
    ? done(reading.emit({ kind: "unlock", place: reading.held }))
    : said.place !== "cache" && pass(reading);
};

export const begin: Act = (reading, { object }) => {
  if (object && !/\b(?:transaction|tx|txn|isolation)\b/i.test(object)) return false;
  const isolation = (["serializable", "repeatable read", "read committed"] as const).find((level) =>
    spaced(object).includes(level),
  );
  if (reading.focus.inTransaction) return true;
  reading.focus.inTransaction = true;
  return done(reading.emit({ kind: "begin", ...(isolation && { isolation }) }));
};

export function closing(kind: "commit" | "rollback"): Act {
  return (reading, { object }) => {
    if (/\b(?:offset|git|changes to)\b/i.test(object)) return pass(reading);
    // "Once committed" only recalls the commit before it.
    if (reading.focus.isClosed && !reading.focus.inTransaction) return pass(reading);
    Object.assign(reading.focus, { inTransaction: false, isClosed: true });
    return done(reading.emit({ kind }));
  };
}
