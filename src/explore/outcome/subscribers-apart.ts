import { type SideWork, sideWorkIn } from "../../analysis/side-work.js";
import { memoised } from "../../model/collections.js";
import type { Operation } from "../../model/design.js";
import type { Difference } from "../observed/differences.js";
import type { Lab, Scope } from "../prepared-design.js";

const sideWorkOf = memoised((lab: Lab) =>
  memoised(({ operations }: Scope): SideWork[] =>
    sideWorkIn(lab.design, operations, (operation) => lab.scopeOf(operation).operations),
  ),
);

/**
 * The subscribers that explain a run in which `struck` gave up: its own and the rest are each done wholly or not at all.
 * Empty where they do not. The differences are those from none of the work, and from all of it.
 */
export function subscribersApart(
  lab: Lab,
  scope: Scope,
  struck: Operation | undefined,
  fromNone: readonly Difference[],
  fromWhole: readonly Difference[],
): SideWork[] {
  const sides = sideWorkOf(lab)(scope);
  const isIn = ({ subjects }: SideWork, { fact }: Difference): boolean => subjects.includes(fact.subject);
  const own = sides.find(({ operations }) => operations.some((operation) => operation === struck));
  const isAloneUndone = own && !fromNone.some((each) => isIn(own, each)) && fromWhole.every((each) => isIn(own, each));
  if (isAloneUndone && own.watchesLevel) return [own];
  const standing = sides.filter((side) => side !== own && fromNone.some((each) => isIn(side, each)));
  if (fromNone.every((each) => standing.some((side) => isIn(side, each)))) return standing;
  return isAloneUndone ? [own] : [];
}
