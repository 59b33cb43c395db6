import type { StepUse } from "../../analysis/access/of-tables.js";
import { foreignWrites, type Holding, holdingsOf, writesByService } from "../../analysis/state/owners.js";
import { evidenceOf } from "../../analysis/statements.js";
import { listed } from "../../analysis/wording.js";
import { singleWriter } from "../../fixes/copies/single-writer.js";
import type { Flaw } from "../../fixes/flaw.js";
import type { Guide, Rule } from "../rule.js";

const guide: Guide = {
  level: "high",
  what: "A service writes state that another owns, or two services write state that has no owner.",
  why: "Each skips the other's checks, caches and events, and neither can change the schema.",
  mend: "Name one owner. The others ask it, by a call or through a queue.",
  example: `
 entities:
   rooms:
     owner: front-desk
     fields: {id: int primary key, clean: boolean not null}
 operations:
   POST /rooms/:id/cleaned:
     service: housekeeping
+    steps: publish room_cleaned(id = :id)
+  mark the room clean:
+    service: front-desk
+    trigger: {queue: room_cleaned}
     steps: UPDATE rooms SET clean = true WHERE id = :id`,
};

function flawOf(holding: Holding, use: StepUse, detail: readonly string[], message: string): Flaw {
  const { name, entity, resource } = holding;
  return {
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
  check: "consistency",
  guide,
  fixes: [singleWriter],
  find: ({ design }) => holdingsOf(design).flatMap(flawsOf),
};
