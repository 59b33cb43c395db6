import type { Attempt } from "../../simulate/world.js";
import { tablesRead } from "../../sql/scope.js";
import type { Anomaly } from "./anomaly.js";
import type { Trail } from "./trail.js";
import { haveSameTarget, historyOf } from "./writes.js";

/** Two deliveries that ended in the opposite order to that of their messages. */
interface Overtaking {
  readonly late: Attempt;
  /** Its message was published after the other's. */
  readonly ahead: Attempt;
}

/** Whether one writes a row or an entry that the other writes, or a table or a resource that the other looks at. */
function meet(trail: Trail, { late, ahead }: Overtaking): boolean {
  const { events, writes } = historyOf(trail);
  const looksAt = (reader: Attempt, subject: string): boolean =>
    events.some((event) => {
      if (event.by !== reader) return false;
      if (event.kind === "get") return event.cell.resource === subject;
      if (event.kind !== "sql") return false;
      const { statement, answer } = event;
      const isMissed = statement.kind !== "select" && statement.table === subject && answer.count === 0;
      return isMissed || tablesRead(statement).includes(subject);
    });
  const affects = (writer: Attempt, other: Attempt): boolean =>
    writes.some(
      (write) =>
        write.by === writer &&
        (looksAt(other, write.subject) || writes.some((own) => own.by === other && haveSameTarget(own, write))),
    );
  return affects(late, ahead) || affects(ahead, late);
}

/** Of all that a run has, the first in which the two meet, since the order of the others need not matter. */
export function overtakingIn({ trail }: Anomaly): Overtaking | undefined {
  const { events } = historyOf(trail);
  const published = events.flatMap((event) => (event.kind === "publish" ? [event.message.fields] : []));
  const handled = events.flatMap(({ kind, by }) => (kind === "end" && by && published.includes(by.params) ? by : []));
  const all = handled.flatMap((late, index) =>
    handled
      .slice(0, index)
      .filter(({ params }) => published.indexOf(params) > published.indexOf(late.params))
      .map((ahead) => ({ late, ahead })),
  );
  return all.find((each) => meet(trail, each)) ?? all[0];
}

/** Whether a message that was waiting at the start has been handled after one that the run sent to the same consumer. */
export function leavesWaiting(trail: Trail): boolean {
  const handled = historyOf(trail).events.flatMap(({ kind, by }) =>
    kind === "start" && by?.program.operation.trigger.kind === "queue" ? by : [],
  );
  return handled.some(
    ({ seat, program }, index) =>
      seat !== undefined &&
      handled.slice(0, index).some((other) => other.seat === undefined && other.program === program),
  );
}
