import { listed, stemsOf } from "../../analysis/wording.js";
import type { Anomaly } from "../../explore/observed/anomaly.js";
import { historyOf, type Write } from "../../explore/observed/writes.js";
import { forUnfinished } from "../../fixes/advice/faults.js";
import { advice } from "../../fixes/advice/outline.js";
import { addEffect } from "../../fixes/lifecycles/add-effect.js";
import { named } from "../../model/design.js";
import type { Transition } from "../../model/entity.js";
import type { Event } from "../../simulate/events.js";
import type { Guide, Rule } from "../rule.js";
import { isOutward, receiverOf } from "../runs/events.js";
import { type StateChange, stateChangesAlone } from "../runs/state-changes.js";
import { watchWrite } from "../runs/watched-values.js";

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

/** The effects that an external has reported as made, as it does to a reconciler after a crash. */
function reportedIn({ trial }: Anomaly, events: readonly Event[]): string[] {
  return events.flatMap((event) =>
    event.kind === "call" && event.effect.result === true
      ? (named(trial.lab.design.externals, event.effect.external)?.reports ?? [])
      : [],
  );
}

/** The names of all that the run does beside the write: calls, messages, their consumers, and other tables. */
function followersOf(anomaly: Anomaly, write: Write): string[] {
  const { trail } = anomaly;
  const { events, writes } = historyOf(trail);
  const others = events.filter(({ kind, by }) => kind === "start" && by !== write.by);
  return [
    ...events.filter(isOutward).map(receiverOf),
    ...reportedIn(anomaly, events),
    ...others.flatMap(({ by }) => by?.program.operation.name ?? []),
    ...writes.map(({ subject }) => subject).filter((subject) => subject !== write.subject),
  ];
}

/** The transition that was made, with only the effects that never follow. One way that owes nothing excuses the rest. */
function unmetIn(anomaly: Anomaly, { write, lifecycle, from, to }: StateChange): Transition | undefined {
  const ways = lifecycle.transitions.filter((each) => each.from === from && each.to === to);
  if (ways.every(({ effects }) => effects.length === 0)) return undefined;
  const happened = followersOf(anomaly, write);
  const unmet = ways.map((way) => ({ ...way, effects: way.effects.filter((effect) => !isMet(effect, happened)) }));
  return unmet.every(({ effects }) => effects.length > 0) ? unmet[0] : undefined;
}

export const missingEffect: Rule = {
  id: "missing-effect",
  check: "state-machine",
  guide,
  fixes: [addEffect, advice(forUnfinished)],
  diagnose(anomaly, { design }) {
    for (const change of stateChangesAlone(anomaly, design)) {
      const transition = unmetIn(anomaly, change);
      if (!transition) continue;
      const { write, entity, lifecycle } = change;
      const { field } = lifecycle;
      const { effects } = transition;
      const { operation } = write.by.program;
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
          transition,
        },
      };
    }
    return undefined;
  },
};
