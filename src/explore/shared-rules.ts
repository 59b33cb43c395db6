/** The invariants and mirrors that an operation's own steps could break. */
import { claimOn } from "../analysis/access/claim-names.js";
import { claimsOfFootprint, overlaps } from "../analysis/access/conflicts.js";
import { footprintOfStatement } from "../analysis/access/footprint.js";
import { type DeclaredMirror, mirrorName } from "../analysis/state/declared-mirrors.js";
import { memoised } from "../model/collections.js";
import { named, type Operation } from "../model/design.js";
import type { Select } from "../model/sql.js";
import type { Lab } from "./prepared-design.js";

interface RuleAtRisk {
  readonly name: string;
  /** As claims. */
  readonly judges: ReadonlySet<string>;
}

function copyIn(mirror: DeclaredMirror): string[] {
  return "resource" in mirror
    ? [claimOn("resource", mirror.resource.name)]
    : [claimOn("column", mirror.entity.name, mirror.column), claimOn("rows", mirror.entity.name)];
}

const rulesIn = memoised(({ design, conflicts, scopeOf }: Lab) =>
  memoised((operation: Operation): RuleAtRisk[] => {
    const { invariants, mirrors } = scopeOf(operation);
    const readsOf = (query: Select): ReadonlySet<string> =>
      claimsOfFootprint(footprintOfStatement(query, design), design).reads;
    return [
      ...invariants.map(({ name, never }) => ({ name, judges: readsOf(never) })),
      ...mirrors.map((each) => ({
        name: mirrorName(each),
        judges: new Set([...readsOf(each.query), ...copyIn(each)]),
      })),
    ].filter(({ judges }) => overlaps(judges, conflicts.claimsOf(operation).writes));
  }),
);

/** Those that each of two operations could break. */
export function rulesBetween(lab: Lab, a: Operation, b: Operation): RuleAtRisk[] {
  return rulesIn(lab)(a).filter(({ name }) => named(rulesIn(lab)(b), name));
}
