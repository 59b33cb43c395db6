/** What is known of a key on one way back from where it is used. */
import type { CallNode, MemberNode } from "../../code.js";
import type { CodeRoutine, Unit } from "../../facts/program.js";
import { lastName, spelled } from "../../nodes.js";
import { wordsOf } from "../../words.js";
import { isWider, type KeyName, type KeyOrigin, type KeySource, UNNAMED, whatIsNamed } from "./ranges.js";

/** The steps into a collection. */
export const [ITEM, KEY] = ["[]", "{}"];

const LONGEST_PATH = 4;

/** A call whose result is followed, so that its parameters lead back to this caller alone. */
interface Entered {
  readonly call: CallNode;
  readonly unit: Unit;
  readonly routine: CodeRoutine;
  readonly outer?: Entered;
}

export interface KeyTrail {
  /** The most telling name that it went by. */
  readonly named: KeyName;
  /** The name of what was put together from the value at hand. It counts where the parts say nothing. */
  readonly whole?: KeyName;
  /** The fields and entries that lead from the value at hand to the key. */
  readonly path: readonly string[];
  readonly entered?: Entered;
  /** The key is some part of the value at hand, and nothing tells which. */
  readonly isBlurred?: boolean;
  /** The way goes through state that the program keeps, so the key stands for one of the things that are kept there. */
  readonly isKept?: boolean;
  /** The way goes through a call that was matched by name. */
  readonly isUnsure?: boolean;
}

export const START: KeyTrail = { named: UNNAMED, path: [] };

export function isInside({ path: [next] }: KeyTrail): boolean {
  return next === ITEM || next === KEY;
}

export function blurred(trail: KeyTrail): KeyTrail {
  return { ...trail, path: [], isBlurred: true };
}

export function into(trail: KeyTrail, part: string): KeyTrail {
  const outer = trail.path.length < LONGEST_PATH ? trail : blurred(trail);
  return { ...outer, path: [part, ...outer.path] };
}

export function taken(trail: KeyTrail): KeyTrail {
  return { ...trail, path: trail.path.slice(1) };
}

/** The nearest name decides, unless a further one says more: `id` may be a plugin's, and `url` a proxy's. */
function withName(trail: KeyTrail, next: KeyName): KeyTrail {
  const { named, path, isBlurred } = trail;
  // A name further out is that of the key's holder, where a field or a collection lies between them.
  const [attribute, ...further] = path[0] === ITEM ? path.slice(1) : path;
  const isOfKey = !further.length && attribute !== ITEM && attribute !== KEY;
  if (next.range === "unknown" || isBlurred || named.isPassingId || !isOfKey) return trail;
  if (next.range === "installed" && (named.range !== "few" || named.name === "name")) return { ...trail, named: next };
  const isVague =
    named.range === "unknown" ||
    (named.range === "many" && !/\.name$/i.test(next.name ?? "")) ||
    (named.name === "name" && !!next.isPassing);
  return isVague && attribute === undefined ? { ...trail, named: next } : trail;
}

/** `of` is the object that has something of this name. */
export function viaName(trail: KeyTrail, name: string, of = ""): KeyTrail {
  // A collection's name tells of its items, and nothing of its keys.
  return trail.path[0] === KEY ? trail : withName(trail, whatIsNamed(of, name));
}

export function viaWhole(trail: KeyTrail, name: string): KeyTrail {
  const whole = whatIsNamed(name);
  return trail.path.length || trail.isBlurred || !isWider(whole.range, trail.whole?.range ?? "unknown")
    ? trail
    : { ...trail, whole };
}

export function viaMember(trail: KeyTrail, node: MemberNode, typeName: string): KeyTrail {
  if (trail.path[0] === KEY) return trail;
  const bare = whatIsNamed(node.name);
  if (/^(client|remote|peer)$/.test(lastName(node.of)) && node.name === "host")
    return withName(trail, { range: "endless", name: "the client's address", isPassing: true });
  // `id` alone says less than `session.id` or `plugin.id`.
  const saysMore = ({ range }: KeyName): boolean =>
    range !== bare.range &&
    (wordsOf(node.name).length > 1 ? range === "installed" : bare.range !== "unknown" || /^name$/i.test(node.name));
  const named = [lastName(node.of), typeName].map((each) => whatIsNamed(each, node.name)).find(saysMore) ?? bare;
  return withName(trail, { ...named, name: spelled(node) });
}

/** The source says whether there can be new values at all, and the name how many. */
export function ended(trail: KeyTrail, found: KeySource, at: KeyOrigin["at"]): KeyOrigin {
  const { whole = UNNAMED, path, isBlurred, isKept, isUnsure } = trail;
  const isVague =
    found !== "configuration" && isWider(trail.named.range, "installed") && isWider(whole.range, trail.named.range);
  const named = isVague ? whole : trail.named;
  // No program lists its sessions or its users, so a constant there is only a default.
  if (found === "configuration")
    return named.isPassingId ? { ...named, source: "unknown" } : { range: "fixed", source: found, at };
  const isMadeHere = found === "fresh" || found === "clock";
  if (
    isMadeHere &&
    !isBlurred &&
    !isKept &&
    !isUnsure &&
    named.range !== "installed" &&
    (found === "fresh" || named.range !== "few")
  )
    return { ...named, range: "endless", source: found, at };
  // That a kept thing once got a new id does not say how many there are.
  const source = isMadeHere ? "lookup" : found;
  if (source === "request" && named.range === "unknown" && /^path(name)?$/i.test(path.at(-1) ?? ""))
    return { range: "endless", name: "the URL", isPassing: true, source, at, isUnsure };
  // Most names are the program's own, but not one that is sent to it.
  if (named.name === "name" && (source === "request" || source === "message"))
    return { ...named, range: "installed", source, at, isUnsure };
  return { ...named, source, at, isUnsure: isUnsure || (isKept && source === "request") };
}
