import { Vocabulary, wordsOf } from "../../words.js";

/**
 * How many values a key can take. `fixed` follows from the code: constants, an enum, configuration. The others mostly go
 * by names: `few` is a kind of thing, `installed` is what an operator sets up, `many` identifies a thing, and `endless`
 * one that comes and goes.
 */
const RANGES = ["fixed", "few", "installed", "unknown", "many", "endless"] as const;
export type KeyRange = (typeof RANGES)[number];

/**
 * Where a key's values come from. A `lookup` is an answer of storage or of code that was not read, a `caller` is one
 * outside that code, a `message` is what a listener or a waiting loop is given, and `fresh` is a new id or serial number.
 */
const SOURCES = ["configuration", "unknown", "lookup", "caller", "message", "clock", "fresh", "request"] as const;
export type KeySource = (typeof SOURCES)[number];

/** What a name says of a key. */
export interface KeyName {
  readonly range: KeyRange;
  /** What decided it, as a report shows that. */
  readonly name?: string;
  /** Its name is that of something that comes and goes, and not just of a part of a request. */
  readonly isPassing?: boolean;
  /** It is the id of such a thing, which no configuration lists. */
  readonly isPassingId?: boolean;
}

export interface KeyOrigin extends KeyName {
  readonly source?: KeySource;
  /** Where it enters the program. */
  readonly at?: { readonly file: string; readonly line: number };
  /** The way from there goes through a call that was matched by name. */
  readonly isUnsure?: boolean;
}

const PASSING = new Vocabulary(
  `session sid request req ip addr address remote user username uid email phone chat conversation thread message msg
  token nonce uuid guid trace span job task run call client conn connection socket visitor sender container guest pod
  order transaction txn upload ticket fingerprint hash digest hexdigest signature url uri jti turn customer player room correlation peer subscriber subagent participant member`,
);
const IDENTIFIES = new Vocabulary("id identifier identity query text content prompt timestamp domain pid");
/** A program's own code sets how many of these there are. */
const KINDS = new Vocabulary(
  `type kind class cls method level status code category mode provider plugin model lang language locale format
  scheme protocol proto version platform region zone timezone role event metric field prop property attr column table schema
  tool extension ext module package pkg component service svc backend driver engine strategy feature flag option
  setting template rule priority severity reason action op operation phase stage step index idx i slot port
  skill adapter handler hook theme currency unit size hour minute weekday month shard api`,
);
/** These come by the hundred, and stay. */
const INSTALLED = new Vocabulary(
  `workspace guild tenant org organization team group node device server instance upstream project site cluster issuer
  source integration connector agent apikey credential bucket namespace network chain
  account environment env conf config app bot camera indexer partner vendor proxy endpoint`,
);
/** Of an installed thing, these are as many as the things. */
const ATTRIBUTES = new Vocabulary("id identifier name addr address url uri uuid ip");
/** Most names are given by the program or its operator, but not those of these. */
const OUTSIDE = new Vocabulary("file host domain object repo repository branch channel topic image");
const NEUTRAL = new Vocabulary(
  "result key str string value val raw normalized lower trimmed cache safe clean get to of for by",
);
export const SETTINGS = new Vocabulary("config cfg conf configuration settings env environ flags manifest");
export const UNNAMED: KeyName = { range: "unknown" };

export function isWider(a: KeyRange, b: KeyRange): boolean {
  return RANGES.indexOf(a) > RANGES.indexOf(b);
}

/** It was traced to something that brings new values for as long as the program runs. */
export function isFromOutside({ source = "unknown" }: KeyOrigin): boolean {
  return SOURCES.indexOf(source) >= SOURCES.indexOf("caller");
}

/** The wider first, and of open ranges those that were traced before those that were not. */
export function byWidth(a: KeyOrigin, b: KeyOrigin): number {
  const isShown = (each: KeyOrigin): number => Number(isFromOutside(each) && isWider(each.range, "installed"));
  return (
    isShown(b) - isShown(a) ||
    RANGES.indexOf(b.range) - RANGES.indexOf(a.range) ||
    Number(!!a.isUnsure) - Number(!!b.isUnsure) ||
    SOURCES.indexOf(b.source ?? "unknown") - SOURCES.indexOf(a.source ?? "unknown")
  );
}

export function widest(origins: readonly KeyOrigin[]): KeyOrigin {
  return origins.toSorted(byWidth)[0] ?? { range: "fixed" };
}

function rangeOf(words: readonly string[]): KeyRange {
  const [last, before] = [words.at(-1), words.at(-2)];
  if (ATTRIBUTES.has(last) && !PASSING.has(before) && words.some((word) => INSTALLED.has(word))) return "installed";
  if (PASSING.has(last)) return "endless";
  if (IDENTIFIES.has(last) || last === "name") {
    if (PASSING.has(before)) return last === "name" ? "many" : "endless";
    if (KINDS.has(before)) return before === "event" && last !== "name" ? "endless" : "few";
    if (last !== "name") return "many";
    return OUTSIDE.has(before) ? "unknown" : "few";
  }
  if (KINDS.has(last)) return "few";
  if (INSTALLED.has(last)) return "installed";
  return words.some((word) => IDENTIFIES.has(word)) ? "many" : "unknown";
}

/** The last word that says something decides: `sessionType` is a kind, and `providerID` identifies a kind. */
export function whatIsNamed(...names: string[]): KeyName {
  const words = names
    .flatMap((name) => wordsOf(name.replace(/api_?key/i, "Apikey")))
    .filter((word) => !NEUTRAL.has(word));
  const range = rangeOf(words);
  if (range === "unknown") return UNNAMED;
  const isWholeRequest = words.length === 1 && /^req(uest)?$/.test(words[0] ?? "");
  const isPassing = range === "endless" && !isWholeRequest;
  return { range, name: names.at(-1), isPassing, isPassingId: isPassing && words.at(-1) === "id" };
}
