import { listed, stemsOf } from "../../analysis/wording.js";
import { historyOf } from "../../explore/outcome/writes.js";
import { forUnfinished } from "../../fixes/advice/faults.js";
import { advice } from "../../fixes/advice/outline.js";
import { addEffect } from "../../fixes/lifecycles/add-effect.js";
import { named } from "../../model/design.js";
import type { Transition } from "../../model/entity.js";
import type { Guide, Rule } from "../rule.js";
import { watchWrite } from "../runs/watched.js";

const guide: Guide = {
  level: "med",
  what: "An operation makes a transition, and the transition's declared `effects` never follow.",
  why: "The design promises a message or a call that nobody will write.",
  mend: "Make the call in the operation, or through an outbox where it must not be lost.",
  example: `
 entities:
   repairs:
     fields: {id: int primary key, status: text not null}
     lifecycle:
       initial: open
       terminal: [ready]
       transitions:
         - {from: open, to: ready, effects: [sms.send]}
 externals:
   sms.send: {effect: notification, tolerates: [duplicate, loss]}
 operations:
   POST /repairs/:id/finish: |
     UPDATE repairs SET status = 'ready'
       WHERE id = :id AND status = 'open'
     require rows = 1
+    call sms.send(:id)`,
};

/** An effect in free words may be any call, message or other write; one that is a name must be met by that name. */
function isMet(effect: string, happened: readonly string[]): boolean {
  if (/\s/.test(effect.trim())) return happened.length > 0;
  const wanted = stemsOf(effect);
  return happened
    .map(stemsOf)
    .some((words) => wanted.every((word) => words.includes(word)) || words.every((word) => wanted.includes(word)));
}

export const missingEffect: Rule = {
  id: "missing-effect",
  check: "state-machine",
  guide,
  fixes: [addEffect, advice(forUnfinished)],
  diagnose(anomaly, { design }) {
    if (anomaly.kind !== "solo") return undefined;
    const { events, writes } = historyOf(anomaly.trail);
    for (const write of writes.filter(({ by, kind, before }) => by === anomaly.attempt && kind === "row" && before)) {
      const entity = named(design.entities, write.subject);
      for (const lifecycle of entity?.lifecycles ?? []) {
        const { field } = lifecycle;
        const made = lifecycle.transitions.filter(
          ({ from, to }) => from !== to && from === write.before?.[field] && to === write.after?.[field],
        );
        if (!made.some(({ effects }) => effects.length > 0)) continue;
        const happened = [
          ...events.flatMap((event) =>
            event.kind === "call"
              ? event.effect.external
              : event.kind === "publish"
                ? event.message.queue
                : event.kind === "start" && event.by !== write.by
                  ? (event.by?.program.operation.name ?? [])
                  : [],
          ),
          ...writes.filter(({ subject }) => subject !== write.subject).map(({ subject }) => subject),
        ];
        const lacking = ({ effects }: Transition): string[] => effects.filter((effect) => !isMet(effect, happened));
        const [transition] = made;
        if (!transition || made.some((each) => lacking(each).length === 0)) continue;
        const { operation } = write.by.program;
        const effects = lacking(transition);
        return {
          operation,
          detail: [write.subject, transition.to],
          severity: "med",
          guesses: effects
            .filter((effect) => /\s/.test(effect))
            .map((effect) => `line ${transition.span.line}: "${effect}" read as an effect that a step must make`),
          watched: [watchWrite(design, write, field)],
          message: `It moves ${write.subject} from ${transition.from} to ${transition.to}, which is declared to cause ${listed(effects)}. That never follows.`,
          test: `Run ${operation.name}, let the system settle, and assert that ${listed(effects)} happened.`,
          site: {
            operation,
            step: write.step,
            entity,
            column: field,
            lifecycle,
            transition: { ...transition, effects },
          },
        };
      }
    }
    return undefined;
  },
};
