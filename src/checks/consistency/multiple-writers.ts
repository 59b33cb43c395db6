import type { Flaw } from "../../analysis/flaw.js";
import { foreignWrites, type Holding, holdingsOf, writesByService } from "../../analysis/state/owners.js";
import { evidenceOf, type StepUse } from "../../analysis/statements.js";
import { listed } from "../../analysis/wording.js";
import type { Rule } from "../types.js";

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
