import { stepsOn } from "../../analysis/access/of-resources.js";
import { isLock } from "../../analysis/resources.js";
import { isEffect } from "../../analysis/steps.js";
import { type Design, named, type Resource } from "../../model/design.js";
import { allSteps, type Steps } from "../../model/steps.js";
import { variablesIn } from "../../sql/walk.js";
import { writesRows } from "../../sql/writes.js";
import { stepsAfter, usesRows } from "../editing/flow.js";
import { holdsAmounts } from "../review/arithmetic.js";
import type { Technique } from "../technique.js";

const CAP = 10_000;
const TTL = 3_600_000;

/** The end of the chain of owners, whose bound bounds them all. */
function ownerOfAll(design: Design, resource: Resource): Resource {
  const chain = new Set([resource]);
  for (const { boundedBy = "" } of chain) chain.add(named(design.resources, boundedBy) ?? resource);
  return [...chain].at(-1) ?? resource;
}

/** Whether an entry keeps a request out, as a revoked token or a handled event does. Without it, the request gets in. */
function turnsAway(design: Design, { name }: Resource): boolean {
  return stepsOn(design, name).some(({ operation, step }) => {
    const [check] = stepsAfter(operation.steps, step);
    if (check?.kind !== "require" && check?.kind !== "if") return false;
    if (step.redis) return variablesIn(check.condition).includes(step.redis.result ?? "") && !isLock(design, name);
    if (step.kind === "set") return step.ifAbsent && usesRows(check) && !isLock(design, name);
    const { condition } = check;
    if (step.kind !== "get" || !variablesIn(condition).includes(step.name)) return false;
    const isAbsent = condition.kind === "isNull" ? !condition.negated : condition.kind === "unary";
    const doesWork = (block: Steps): boolean =>
      allSteps(block).some((each) => writesRows(each) || isEffect(design, each));
    if (check.kind === "require") return isAbsent;
    return isAbsent ? doesWork(check.body) : check.body.every(({ kind }) => kind === "end");
  });
}

export const sizeBound: Technique = ({ site: { resource } }, design) => {
  const owner = resource && ownerOfAll(design, resource);
  if (!owner || owner.cap !== undefined || owner.ttl !== undefined) return [];
  const isNeeded = !owner.ephemeral && !owner.mirrors && (holdsAmounts(design, owner.name) || turnsAway(design, owner));
  if (isNeeded) {
    const title = `Keep ${owner.name} in durable storage, which has room to grow`;
    const tradeOff = `Each use crosses the network. Evicting an entry would change what requests do, so delete one only once it can no longer matter.`;
    return [{ title, tradeOff, edit: { resources: [{ ...owner, in: "storage" }] } }];
  }
  const cap = {
    title: `Cap ${owner.name}, and evict the least recently used`,
    tradeOff: "An entry that is still wanted may be gone. Choose the number from the memory that you have.",
    edit: { resources: [{ ...owner, cap: CAP }] },
  };
  const ttl = {
    title: `Let the entries of ${owner.name} expire`,
    tradeOff: "Its size still follows the traffic, and an entry that is still wanted may be gone.",
    edit: { resources: [{ ...owner, ttl: TTL }] },
  };
  return owner.in === "cache" ? [ttl, cap] : [cap, ttl];
};
