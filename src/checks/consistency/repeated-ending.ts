/** A request that ends a row's life can be made again on the ended row, and does its work again. */

import { columnSlot } from "../../analysis/dataflow/slots.js";
import { assignedTo } from "../../analysis/statements.js";
import type { AnomalyOf } from "../../explore/observed/anomaly.js";
import { columnsChanged, endingOf, historyOf, type Write } from "../../explore/observed/writes.js";
import { type Design, named } from "../../model/design.js";
import type { Entity, Lifecycle } from "../../model/entity.js";
import type { Event } from "../../simulate/events.js";
import { allExpressions } from "../../sql/walk.js";
import type { Diagnosis, Harmed } from "../runs/diagnosis.js";
import { valueText } from "../runs/value-text.js";
import { type Watched, watchWrite } from "../runs/watched-values.js";

interface Ending {
  readonly write: Write;
  readonly entity: Entity;
  readonly lifecycle: Lifecycle;
  readonly state: string;
}

interface Deed {
  readonly text: string;
  readonly isPayment?: boolean;
  readonly harmed: Harmed;
  readonly watched: readonly Watched[];
}

/** An update that sets the terminal state that its row already has, where the lifecycle has no such loop. */
function endingIn(design: Design, write: Write): Ending[] {
  const { event, before, after } = write;
  const entity = named(design.entities, write.subject);
  if (!entity || event.kind !== "sql" || event.statement.kind !== "update") return [];
  const { statement } = event;
  return entity.lifecycles.flatMap((lifecycle) => {
    const { field, terminal, transitions } = lifecycle;
    const [state, set] = [String(before?.[field]), assignedTo(statement, field)];
    const isSetAgain = set?.kind === "literal" && after?.[field] === state && terminal.includes(state);
    const mayStay = transitions.some(({ from, to }) => from === state && to === state);
    return isSetAgain && !mayStay ? { write, entity, lifecycle, state } : [];
  });
}

function quantitiesMovedBy(write: Write, { trial: { lab } }: AnomalyOf<"solo">): Deed[] {
  const { event, subject, before, after } = write;
  if (event.kind !== "sql" || event.statement.kind !== "update") return [];
  const { statement } = event;
  return columnsChanged(write).flatMap((column) => {
    const value = assignedTo(statement, column);
    const isMoved = value && allExpressions(value).some((each) => each.kind === "column" && each.name === column);
    const isCount = (["version", "attempts", "throttle"] as const).some((role) =>
      lab.roles.has(columnSlot(subject, column), role),
    );
    if (!isMoved || isCount || typeof after?.[column] !== "number") return [];
    const text = `${subject}.${column} goes from ${valueText(before?.[column])} to ${valueText(after[column])}`;
    return {
      text,
      harmed: { kind: write.kind, subject, column },
      watched: [watchWrite(lab.design, write, column, "again")],
    };
  });
}

/** A call with a key is left out: the run that ended the row may have used the same one. */
function callsIn(design: Design, events: readonly Event[]): Deed[] {
  return events.flatMap((event) => {
    if (event.kind !== "call" || event.result !== "effect" || event.step?.kind !== "call" || event.step.key) return [];
    const subject = event.effect.external;
    const external = named(design.externals, subject);
    const isHarmless = !external || external.effect === "none" || external.tolerates.includes("duplicate");
    const isPayment = external?.effect === "payment";
    return isHarmless ? [] : { text: `${subject} takes effect`, isPayment, harmed: { subject }, watched: [] };
  });
}

export function repeatedEnding(anomaly: AnomalyOf<"solo">, design: Design): Diagnosis | undefined {
  const { attempt, trail } = anomaly;
  const { operation } = attempt.program;
  // Where the design speaks of retries, the runs with a lost reply judge them.
  if (operation.trigger.kind !== "request" || operation.clientRetries !== undefined) return undefined;
  const history = historyOf(trail);
  const events = history.events.filter(({ by }) => by === attempt);
  const writes = history.writes.filter(({ by }) => by === attempt);
  const [ending] = writes.flatMap((write) => endingIn(design, write));
  if (!ending || endingOf(events, attempt)?.ending !== "ok") return undefined;
  const [deed] = [...callsIn(design, events), ...writes.flatMap((write) => quantitiesMovedBy(write, anomaly))];
  if (!deed) return undefined;
  const { write, entity, lifecycle, state } = ending;
  return {
    operation,
    detail: [],
    severity: deed.isPayment ? "critical" : "high",
    isEvident: deed.isPayment || deed.harmed.column !== undefined,
    harmed: deed.harmed,
    watched: deed.watched,
    guesses:
      lifecycle.confidence === "suspected"
        ? [`line ${lifecycle.span.line} read as the lifecycle of ${entity.name}`]
        : [],
    message: `It also runs on a row of ${entity.name} that is already ${valueText(state)}, and does its work again: ${deed.text}.`,
    test: `Run ${operation.name} twice on one row, and assert that the second run changes nothing.`,
    site: { operation, step: write.step, entity, column: lifecycle.field, lifecycle, state },
  };
}
