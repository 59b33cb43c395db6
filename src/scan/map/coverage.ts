/** Removals that run, and that many entries never meet. */
import type { Node } from "../code.js";
import { type Access, hostOf, type Routine } from "../facts/program.js";
import { contains, everyNode, lastName, NONE, spelled } from "../nodes.js";
import { Vocabulary } from "../words.js";
import { isAskedFor, isInLoop } from "./conditions.js";
import { calleesOf } from "./flows.js";
import type { Removal, Subject, Weakness } from "./removals.js";

const HANDSHAKES = new Vocabulary("nonce challenge otp captcha pkce csrf");
const SIGN_INS = new Vocabulary("oauth oidc auth authorization login sso saml verification");
const SECRETS = new Vocabulary("state code verifier");
const FAILURES = new Vocabulary("failed failure fail attempt strike");
const CALLERS = new Vocabulary("ip addr address remote email username");
const INVALIDATES = new Vocabulary("invalidate bust refresh reload");
const WAITERS = /^(resolve|Future|create_future|Deferred)$/;
const LIMITS_WAIT = /^(wait_for|setTimeout|After|NewTimer|Done|timeout|fail_after|move_on_after)$/;

/** It is handed to a client, who may come back with it: `pkceVerifiers`, `oauthStates`. */
export function isHandshake(name: string): boolean {
  return (
    HANDSHAKES.isIn(name) ||
    /code_?verifier/i.test(name) ||
    (SIGN_INS.isIn(name) && SECRETS.ends(name) && /s$/.test(name))
  );
}

function isWithin(inner: Routine | undefined, outer: Routine): boolean {
  return !!inner && (hostOf(inner) === outer || isWithin(inner.parent, outer));
}

/** Whether what fills it also sees to the removal: itself, in a callback, in what it calls, or in its caller. */
function isSeenTo({ site }: Access, removals: readonly Removal[]): boolean {
  const removers = removals.map(({ access }) => access.site.routine);
  const callers = site.routine.callers.filter(({ how }) => how === "call").slice(0, 8);
  return [site.routine, ...callers.map((edge) => edge.site.routine)].some((routine) => {
    const reached = calleesOf(routine, 3);
    return removers.some((remover) => reached.has(remover) || isWithin(remover, routine));
  });
}

/** It leaves something for an answer to be given to, and waits for that only so long. */
function givesUp({ site, value }: Access): boolean {
  const made = value && site.routine.unit.symbols.get(value);
  const values = [value, ...(made?.kind === "variable" ? (made.values ?? NONE).map(({ node }) => node) : NONE)];
  const isWaiter = (node: Node): boolean =>
    WAITERS.test(lastName(node)) || (node.kind === "make" && node.type.name === "channel" && values.includes(node));
  if (!values.some((node) => node && contains(node, isWaiter))) return false;
  let isLimited = false;
  everyNode(site.routine.func?.body ?? NONE, (node) => {
    isLimited ||= node.kind === "call" && LIMITS_WAIT.test(lastName(node));
    return !isLimited;
  });
  return isLimited && !isInLoop(site);
}

/** Why these removals, which are all that it has, leave entries behind. */
export function gapIn(removals: readonly Removal[], subject: Subject): Weakness | undefined {
  const { variable, growths } = subject;
  const isByKey = ({ access, bound, isSweep }: Removal): boolean =>
    access.does === "drop" && bound === "owner" && !isSweep && !isInLoop(access.site);
  if (!removals.length || !growths.length || !removals.every(isByKey)) return undefined;
  const isForCallers = growths.some(({ key }) => CALLERS.isIn(spelled(key?.node))) || SIGN_INS.isIn(variable.name);
  if (FAILURES.isIn(variable.name) && isForCallers) return "on-success";
  const isInvalidation = removals.every(({ access }) => INVALIDATES.starts(access.site.routine.name));
  if (isInvalidation && growths.some((growth) => isAskedFor(growth, subject.accesses))) return "on-change";
  const unattended = growths.filter((growth) => !isSeenTo(growth, removals));
  if (unattended.some(givesUp)) return "on-answer";
  return unattended.length && isHandshake(variable.name) ? "on-return" : undefined;
}
