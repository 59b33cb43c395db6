import { Vocabulary, wordsOf } from "../words.js";

/**
 * How many values a key can take. `fixed` follows from the code: constants, an enum, configuration. The others go by
 * names: `few` is a kind of thing, `many` identifies a thing, and `endless` one that comes and goes.
 */
const RANGES = ["fixed", "few", "unknown", "many", "endless"] as const;
export type KeyRange = (typeof RANGES)[number];

export interface KeyOrigin {
  readonly range: KeyRange;
  /** The name that decided it. */
  readonly name?: string;
  /** It was traced to what a handler is given. */
  readonly isFromRequest?: boolean;
  /** It is what a function gave for that, such as a row that was looked up. */
  readonly isAnswer?: boolean;
}

const PASSING = new Vocabulary(
  `session sid request req ip addr address remote user username uid email phone chat conversation thread message msg
  token nonce uuid guid trace span job task run call client conn connection socket visitor sender container guest pod
  order transaction txn upload ticket fingerprint hash digest signature url uri jti turn customer player room correlation peer subscriber`,
);
const IDENTIFIES = new Vocabulary("id identifier query text content prompt timestamp domain pid");
const KINDS = new Vocabulary(
  `type kind name class cls method level status code category mode provider plugin model lang language locale format
  scheme protocol version platform region zone role event metric label tag field prop property attr column table schema
  command cmd tool extension ext module package pkg component service backend driver engine strategy feature flag option
  setting pattern template rule priority severity reason action op operation phase stage step index idx i slot port
  route endpoint dir directory root namespace prefix agent skill channel adapter handler hook theme currency unit size
  hour minute weekday month bucket shard api apikey source integration connector cluster`,
);
const NEUTRAL = new Vocabulary(
  "result key str string value val raw normalized lower trimmed cache safe clean get to of for by",
);
export const FIXED: KeyOrigin = { range: "fixed" };
export const UNKNOWN: KeyOrigin = { range: "unknown" };

export function isWider(a: KeyRange, b: KeyRange): boolean {
  return RANGES.indexOf(a) > RANGES.indexOf(b);
}

export function widest(origins: readonly KeyOrigin[]): KeyOrigin {
  const found = origins.reduce((a, b) => (isWider(b.range, a.range) ? b : a), FIXED);
  return origins.some(({ isFromRequest, range }) => isFromRequest && isWider(range, "few"))
    ? { ...found, isFromRequest: true }
    : found;
}

/** The last word that says something decides: `sessionType` is a kind, and `providerID` identifies a kind. */
export function originOfName(name: string): KeyOrigin {
  const words = wordsOf(name).filter((word) => !NEUTRAL.has(word));
  const [last, before] = [words.at(-1), words.at(-2)];
  if (PASSING.has(last)) return { range: "endless", name };
  if (IDENTIFIES.has(last) || last === "name") {
    if (PASSING.has(before)) return { range: last === "name" ? "many" : "endless", name };
    return { range: last === "name" || KINDS.has(before) ? "few" : "many", name };
  }
  if (KINDS.has(last)) return { range: "few", name };
  return words.some((word) => IDENTIFIES.has(word)) ? { range: "many", name } : UNKNOWN;
}

/** Any part of a request can have ever new values, but one with no telling name may be checked against a few. */
export function isPlainlyEndless({ name = "" }: KeyOrigin): boolean {
  return !/^_?req(uest)?$/.test(name) && originOfName(name).range === "endless";
}
