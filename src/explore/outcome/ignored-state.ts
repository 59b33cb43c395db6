import { columnSlot, resourceSlot } from "../../analysis/dataflow/slots.js";
import { isReadModel } from "../../analysis/roles/of-tables.js";
import { relaysOf } from "../../analysis/roles/outbox.js";
import { rolesOf } from "../../analysis/roles/roles.js";
import { isMirrorColumn } from "../../analysis/state/declared-mirrors.js";
import type { Design, Resource } from "../../model/design.js";
import type { Entity, ValueRole } from "../../model/entity.js";
import { isPerRequest } from "../../simulate/steps/resources.js";
import type { Allowance } from "../observed/coverage.js";

/** State in which no difference counts, because of its role. */
export interface IgnoredState extends Allowance {
  /** It counts where requests race, and not where a request is held to doing its work once. */
  readonly isForWorkOnly?: boolean;
  table?(design: Design, entity: Entity): boolean;
  column?(design: Design, table: string, column: string): boolean;
  resource?(design: Design, resource: Resource): boolean;
}

function byRole(role: ValueRole): Pick<IgnoredState, "column" | "resource"> {
  return {
    column: (design, table, column) => rolesOf(design).has(columnSlot(table, column), role),
    resource: (design, { name }) => rolesOf(design).has(resourceSlot(name), role),
  };
}

export const IGNORED: readonly IgnoredState[] = [
  {
    name: "copy",
    when: "always",
    allows: "any difference; a declared mirror is compared with its source instead",
    table: isReadModel,
    column: isMirrorColumn,
    resource: (design, resource) => isPerRequest(resource) || rolesOf(design).isCopy(resource),
  },
  {
    name: "inbox",
    when: "always",
    allows: "any difference; the work that it guards is compared",
    table: (design, { name }) => rolesOf(design).ofTable(name) === "inbox",
    resource: (design, resource) => rolesOf(design).isInbox(resource),
  },
  {
    name: "outbox",
    when: "always",
    allows: "any difference; what its relay does is compared",
    // With nothing to pass them on, its rows are all that shows of the work.
    table: (design, entity) => rolesOf(design).ofTable(entity.name) === "outbox" && relaysOf(design, entity).length > 0,
  },
  { name: "attempts", when: "always", allows: "any count of tries", ...byRole("attempts") },
  { name: "claim", when: "always", allows: "any holder, token or lease", ...byRole("claim") },
  { name: "timestamp", when: "always", allows: "any time of the last change", ...byRole("timestamp") },
  {
    name: "version",
    when: "after a fault or a repeat",
    allows: "any number of steps up",
    isForWorkOnly: true,
    ...byRole("version"),
  },
  {
    name: "transient",
    when: "after a fault or a repeat",
    allows: "any difference in a resource that is `ephemeral`, or has a `ttl` and is no total",
    isForWorkOnly: true,
    resource: (design, resource) => rolesOf(design).isTransient(resource),
  },
];
