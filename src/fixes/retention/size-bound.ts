import { type Design, named, type Resource } from "../../model/design.js";
import type { Technique } from "../technique.js";

const CAP = 10_000;
const TTL = 3_600_000;

/** The end of the chain of owners, whose bound bounds them all. */
function ownerOfAll(design: Design, resource: Resource): Resource {
  const chain = new Set([resource]);
  for (const { boundedBy = "" } of chain) chain.add(named(design.resources, boundedBy) ?? resource);
  return [...chain].at(-1) ?? resource;
}

export const sizeBound: Technique = ({ site: { resource } }, design) => {
  const owner = resource && ownerOfAll(design, resource);
  if (!owner || owner.cap !== undefined || owner.ttl !== undefined) return [];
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
