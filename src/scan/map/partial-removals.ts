/** Removals that run, and that many entries never meet. */
import type { CodeNode } from "../code.js";
import { type CodeRoutine, type CodeSite, hostOf, type VariableAccess } from "../facts/program.js";
import { contains, everyNode, lastName, NONE, textOf } from "../nodes.js";
import { Vocabulary } from "../words.js";
import { isAskedFor, isForOneGroup, isInLoop, testsOf } from "./conditions.js";
import { escapeOf } from "./early-exits.js";
import { staysWhenFinished } from "./finished-entries.js";
import { calleesOf } from "./reach.js";
import type { Removal, Subject } from "./removal.js";
import { isInvalidation, triggerOf } from "./removal-triggers.js";
import { CACHES, valuesOf } from "./signs.js";
import { isOnFailure } from "./swallowed-failures.js";

const HANDSHAKES = new Vocabulary("nonce challenge otp totp captcha pkce csrf");
const SIGN_INS = new Vocabulary("oauth oidc auth authorization login sso saml verification");
const SECRETS = new Vocabulary("state code verifier");
const FAILURES = new Vocabulary("failed failure fail attempt strike");
const CALLERS = new Vocabulary("ip addr address remote email username");
const ONE_TIME = /^(setTimeout|AfterFunc|call_later)$/;
const ENDS = new Vocabulary("close disconnect cleanup dispose end delete remove event clear");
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

function isWithin(inner: CodeRoutine | undefined, outer: CodeRoutine): boolean {
  return !!inner && (hostOf(inner) === outer || isWithin(inner.parent, outer));
}

/** Whether what fills it also sees to the removal: itself, in a callback, in what it calls, or in its caller. */
function isSeenTo({ site }: VariableAccess, removals: readonly Removal[]): boolean {
  const removers = removals.map(({ access }) => access.site.routine);
  const callers = site.routine.callers.filter(({ how }) => how === "call").slice(0, 8);
  return [site.routine, ...callers.map((edge) => edge.site.routine)].some((routine) => {
    const reached = calleesOf(routine, 3);
    return removers.some((remover) => reached.has(remover) || isWithin(remover, routine));
  });
}

/** It leaves something for an answer to be given to, and waits for that only so long. */
function givesUp({ site, value }: VariableAccess): boolean {
  const values = valuesOf(value, site);
  const isWaiter = (node: CodeNode): boolean =>
    WAITERS.test(lastName(node)) || (node.kind === "make" && node.type.name === "channel" && values.includes(node));
  if (!values.some((node) => contains(node, isWaiter))) return false;
  let isLimited = false;
  everyNode(site.routine.func?.body ?? NONE, (node) => {
    isLimited ||= node.kind === "call" && LIMITS_WAIT.test(lastName(node));
    return !isLimited;
  });
  return isLimited && !isInLoop(site);
}

/** It keeps a timer, which fires without removing itself. */
function staysWhenFired({ site, value }: VariableAccess, removals: readonly Removal[]): boolean {
  const timer = valuesOf(value, site).find((node) => node.kind === "call" && ONE_TIME.test(lastName(node)));
  const fired = site.routine.calls.filter((edge) => edge.how === "timer");
  if (!timer || !fired.length) return false;
  const reached = new Set(fired.flatMap(({ callee }) => [...calleesOf(callee, 4)]));
  const isRenewed = reached.has(site.routine);
  return (
    !isRenewed &&
    !removals.some(({ access }) => reached.has(access.site.routine) || ENDS.isIn(access.site.routine.name))
  );
}

/** The function that put the entry in takes it out again where its work fails. */
function undoesFailure({ site }: VariableAccess, growths: readonly VariableAccess[]): boolean {
  return growths.some((growth) => growth.site.routine === site.routine) && isOnFailure(site);
}

/** It runs only where somebody has typed a command, such as `/reset`. */
function isCommanded(site: CodeSite, levels = 1): boolean {
  const isCommand = (node: CodeNode): boolean => /^\/[a-z]+$/.test(textOf(node) ?? "");
  const isOfRoute = (node: CodeNode): boolean => /url|path|route/i.test(lastName(node));
  if (testsOf(site, false).some((test) => contains(test, isCommand) && !contains(test, isOfRoute))) return true;
  const { callers } = site.routine;
  return levels > 0 && callers.length > 0 && callers.every((edge) => isCommanded(edge.site, levels - 1));
}

/** Why these removals, which are all that it has, leave entries behind. */
export function gapIn(
  removals: readonly Removal[],
  subject: Subject,
): Pick<Removal, "weakness" | "escapesAt"> | undefined {
  const { variable, growths } = subject;
  const isByKey = ({ access, bound, isSweep }: Removal): boolean =>
    access.does === "drop" &&
    bound === "owner" &&
    !isSweep &&
    (!isInLoop(access.site) || isForOneGroup(access) || isInvalidation(access));
  if (!removals.length || !growths.length || !removals.every(isByKey)) return undefined;
  const drops = removals.map(({ access }) => access);
  if (drops.every((drop) => undoesFailure(drop, growths))) return { weakness: "on-failure" };
  if (drops.every(({ site }) => isCommanded(site))) return { weakness: "on-demand" };
  const escapesAt = growths.map((growth) => escapeOf(growth, drops)).find(Boolean);
  if (escapesAt) return { weakness: "at-end", escapesAt };
  const isForCallers =
    growths.some(({ key }) => !!key && contains(key.node, (part) => CALLERS.isIn(lastName(part)))) ||
    SIGN_INS.isIn(variable.name);
  if (FAILURES.isIn(variable.name) && isForCallers) return { weakness: "on-success" };
  const triggers = drops.map((drop) => triggerOf(drop, subject));
  const unattended = growths.filter((growth) => !isSeenTo(growth, removals));
  const isMemo =
    growths.some((growth) => isAskedFor(growth, subject.accesses)) &&
    (CACHES.isIn(variable.name) || (unattended.length > 0 && drops.every(isInvalidation)));
  if (isMemo && !triggers.includes("end")) return { weakness: "on-change" };
  if (growths.some((growth) => staysWhenFired(growth, removals))) return { weakness: "on-cancel" };
  if (staysWhenFinished(drops, subject)) return { weakness: "on-request" };
  if (unattended.some(givesUp)) return { weakness: "on-answer" };
  const isLeftToOthers =
    isHandshake(variable.name) ||
    growths.some(({ key }) => HANDSHAKES.isIn(lastName(key?.node))) ||
    (unattended.length === growths.length && triggers.every((trigger) => trigger === "use"));
  return unattended.length && isLeftToOthers ? { weakness: "on-return" } : undefined;
}
