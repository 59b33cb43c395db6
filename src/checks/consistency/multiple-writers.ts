import { groupBy } from "../../model/collections.js";
import { evidenceOf, type StepUse } from "../statements.js";
import type { Flaw, Rule } from "../types.js";
import { listed } from "../wording.js";
import { type Holding, holdingsOf } from "./owners.js";

/** The writes of each service, under its name in lower case. Operations that name no service are left out. */
function writesByService({ writes }: Holding): Map<string, [StepUse, ...StepUse[]]> {
  const known = writes.filter(({ operation }) => operation.service !== undefined);
  return groupBy(known, ({ operation }) => operation.service?.toLowerCase() ?? "");
}

/** The declared owner; else the service that creates the rows; else the one that writes most. */
export function likelyOwner(holding: Holding): string | undefined {
  const creates = ({ step }: StepUse): boolean => step.kind === "sql" && step.statement.kind === "insert";
  const services = [...writesByService(holding).values()].sort((a, b) => b.length - a.length);
  return holding.owner ?? (services.find((writes) => writes.some(creates)) ?? services[0])?.[0].operation.service;
}

/** The writes of every service but the owner. */
export function foreignWrites(holding: Holding): [StepUse, ...StepUse[]][] {
  const services = writesByService(holding);
  services.delete(likelyOwner(holding)?.toLowerCase() ?? "");
  return [...services.values()];
}

function flawOf(holding: Holding, use: StepUse, detail: readonly string[], message: string): Flaw {
  const { name, entity, resource } = holding;
  return {
    rule: "multiple-writers",
    subject: name,
    detail,
    span: use.step.span,
    severity: "high",
    ...evidenceOf([use]),
    message,
    test: `Take away the right of ${use.operation.service} to write ${name}, and assert that ${use.operation.name} still has its effect.`,
    site: { entity, resource, operation: use.operation, step: use.step },
  };
}

function flawsOf(holding: Holding): Flaw[] {
  const { name, owner, resource } = holding;
  const strangers = foreignWrites(holding).map(([first]) => first);
  if (owner !== undefined) {
    return strangers.map((use) => {
      const { service = "", name: operation } = use.operation;
      const message = `${owner} owns ${name}, but ${service} writes it too (${operation}), past whatever ${owner} checks, caches or announces.`;
      return flawOf(holding, use, [service], message);
    });
  }
  const [first] = strangers;
  // Each service has its own memory.
  if (!first || resource?.in === "memory") return [];
  const writers = [...writesByService(holding).values()].map(
    ([{ operation }]) => `${operation.service} (${operation.name})`,
  );
  const message = `${listed(writers)} each write ${name}, and none owns it. One can undo what another wrote, or break a rule that only the other knows.`;
  return [flawOf(holding, first, [], message)];
}

export const multipleWriters: Rule = {
  id: "multiple-writers",
  check: ({ design }) => holdingsOf(design).flatMap(flawsOf),
};
