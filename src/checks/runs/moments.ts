import { assignedTo, columnNamesIn, takesAdvisoryLock } from "../../analysis/statements.js";
import { spokenDuration } from "../../analysis/wording.js";
import { columnsChanged } from "../../explore/observed/writes.js";
import { unique } from "../../model/collections.js";
import { type Design, named } from "../../model/design.js";
import { primaryKeyOf } from "../../model/entity.js";
import { ttlOf } from "../../model/lifetimes.js";
import type { Row, Statement } from "../../model/sql.js";
import type { Step } from "../../model/steps.js";
import { counted } from "../../model/wording.js";
import type { Event, EventOf } from "../../simulate/events.js";
import { printControl } from "../../sql/parse/control.js";
import { tablesRead } from "../../sql/scope.js";
import { namedColumns } from "./events.js";
import type { ToldRun } from "./needed-events.js";
import { rowText, statementText } from "./phrases.js";
import { batchText, fateText, overdueText, queueMoment } from "./queue-moments.js";
import { exchangeText, keyNameOf } from "./redis/phrases.js";
import { entryText, pairsText, valueText } from "./value-text.js";

/** One event in a few words. */

const MOST_COLUMNS = 2;

/** What the wording of a moment depends on besides its event. */
interface Scene {
  readonly design: Design;
  readonly witness: ToldRun;
  /** Whether a change in this table has to name its row to be told from the others. */
  needsRow(table: string): boolean;
}

function isRelative(statement: Statement, column: string): boolean {
  const value = assignedTo(statement, column);
  return value?.kind === "binary" && columnNamesIn(value).includes(column);
}

function amountText(amount: number, place: string): string {
  return amount < 0 ? `take ${-amount} from ${place}` : `add ${amount} to ${place}`;
}

function updateText({ witness }: Scene, { statement, by }: EventOf<"sql">, before: Row, after: Row): string {
  const changed = columnsChanged({ before, after });
  const written = statement.kind === "update" ? statement.set.map(({ column }) => column) : changed;
  const columns = witness.telling(unique([...changed, ...written]), by, MOST_COLUMNS);
  const relative = columns.filter((column) => isRelative(statement, column) && typeof after[column] === "number");
  const plain = columns.filter((column) => !relative.includes(column));
  return [
    ...(plain.length > 0 ? [`set ${pairsText(after, plain)}`] : []),
    ...relative.map((column) => amountText(Number(after[column]) - Number(before[column]), column)),
  ].join(", ");
}

function changeText(scene: Scene, event: EventOf<"sql">): string {
  const { design } = scene;
  const { statement } = event;
  const { changes } = event.answer;
  const table = statement.kind === "select" ? changes[0]?.table : statement.table;
  const own = changes.filter((change) => change.table === table);
  const { before, after } = own[0] ?? {};
  const many = own.length > 1 ? counted(own.length, "row") : undefined;
  if (table === undefined || (!before && !after)) return `update ${table}, no change`;
  if (!before) return `insert ${many ? `${many} ` : ""}into ${table}`;
  if (!after) return `delete ${many ? `${many} of ${table}` : rowText(design, table, before)}`;
  const text = updateText(scene, event, before, after) || "write the same values again";
  if (many) return `${text} in ${many}`;
  return scene.needsRow(table) ? `${text} in ${rowText(design, table, after)}` : text;
}

function readText({ design, witness }: Scene, event: EventOf<"sql">): string {
  const { statement, answer, lagging, by, step } = event;
  const [table] = tablesRead(statement);
  const [row] = answer.rows;
  const lag = lagging ? `${step && "replica" in step && step.replica ? "replica" : "the read"} is behind: ` : "";
  const isLocking = statement.kind === "select" && statement.lock !== undefined;
  const verb = isLocking ? "lock and read" : `${lag}read`;
  if (table === undefined)
    return takesAdvisoryLock(statement) ? "take the advisory lock" : `read ${pairsText(row ?? {})}`;
  if (!row) return `${isLocking ? "lock, and " : lag}find no row in ${table}`;
  if (answer.rows.length > 1) return `${verb} ${counted(answer.rows.length, "row")} of ${table}`;
  const entity = named(design.entities, table);
  const columns = namedColumns(event).filter((column) => !(entity && primaryKeyOf(entity).includes(column)));
  return columns.length > 0
    ? `${verb} ${pairsText(row, witness.telling(columns, by, MOST_COLUMNS))}`
    : `${verb} ${rowText(design, table, answer.reads[0]?.row.values)}`;
}

function sqlText(scene: Scene, event: EventOf<"sql">): string {
  const { statement, answer } = event;
  if (statement.kind === "select" && answer.changes.length === 0) return readText(scene, event);
  if (answer.count > 0 || statement.kind === "select") return changeText(scene, event);
  return statement.kind === "insert"
    ? `insert nothing into ${statement.table}`
    : `${statement.kind} of ${statement.table} matches nothing`;
}

function writeText({ cell, before, after, step }: EventOf<"write">): string {
  const place = entryText(cell.resource, cell.key);
  if (after === undefined) return `remove ${place}`;
  return step?.kind === "add"
    ? amountText(Number(after) - Number(before ?? 0), place)
    : `set ${place} = ${valueText(after)}${cell.expiry ? ` for ${spokenDuration(cell.expiry.after)}` : ""}`;
}

function lifetimeText({ cell, lifetime, present }: EventOf<"lifetime">): string {
  const place = entryText(cell.resource, cell.key);
  if (!present) return `find no ${place} to expire`;
  return lifetime === undefined ? `keep ${place} for good` : `let ${place} live ${spokenDuration(lifetime)}`;
}

function shortName(step: Step | undefined): string {
  if (step?.redis) return step.redis.name;
  if (step?.kind === "call") return step.external;
  if (step?.kind === "publish") return `publish ${step.queue}`;
  if (step?.kind === "sql") return statementText(step.statement);
  return step?.kind === "commit" ? "commit" : `line ${step?.span.line}`;
}

function retryText({ by }: Event): string | undefined {
  if (!by || by.number === 1) return undefined;
  return by.program.operation.trigger.kind === "request" ? "the client retries" : "get the message again";
}

function getText({ present, cell }: EventOf<"get">): string {
  const place = entryText(cell.resource, cell.key);
  return present || cell.value !== null ? `read ${place} = ${valueText(cell.value)}` : `miss ${place}`;
}

function callText({ effect, result }: EventOf<"call">): string {
  const call = `call ${effect.external}`;
  if (result === "repeat") return `${call} (same key: no effect)`;
  return effect.result === null || result === "effect" ? call : `${call}: ${valueText(effect.result)}`;
}

function faultMoment(design: Design, event: EventOf<"fault">): string {
  const { fault, resource, step, heldUp, takenBack } = event;
  if (heldUp !== undefined) return `${heldUp} is held up`;
  if (takenBack !== undefined) return overdueText(design, takenBack);
  if (fault === "expiry") {
    const ttl = ttlOf(design, resource ?? "");
    return ttl === undefined ? "the deadline passes" : `${resource} expires after ${spokenDuration(ttl)}`;
  }
  const name = shortName(step);
  return {
    crash: "crash",
    failure: `${name} fails`,
    outage: `${name} fails`,
    timeout: "it times out",
    refusal: `${name} refuses`,
    "lost reply": "the reply is lost",
    redelivery: "the acknowledgement is lost",
  }[fault];
}

/** With the fields that tell it from the story's other messages on that queue. */
function publishText({ witness }: Scene, { message: { queue, fields, dueAt } }: EventOf<"publish">): string {
  const others = witness.events.flatMap((event) =>
    event.kind === "publish" && event.message.queue === queue ? [event.message.fields] : [],
  );
  const differing = Object.keys(fields).filter(
    (name) => name !== "message_id" && fields[name] !== dueAt && others.some((other) => other[name] !== fields[name]),
  );
  return `publish ${queue}${differing.length ? ` (${pairsText(fields, differing.slice(0, MOST_COLUMNS))})` : ""}`;
}

function momentText(scene: Scene, event: Event): string | undefined {
  if (event.exchange) return event.kind === "redis" && !event.isAlone ? undefined : exchangeText(event.exchange);
  switch (event.kind) {
    case "start":
      return batchText(event) ?? retryText(event);
    case "pass":
    case "cancel":
    case "ack":
    case "dead letter":
    case "due":
      return queueMoment(scene.design, event);
    case "sql":
      return sqlText(scene, event);
    case "wait":
      return `wait for a lock${event.table ? ` on ${event.table}` : ""}`;
    case "commit":
      return event.single ? undefined : "commit";
    case "control":
      return printControl(event.control, scene.design.database).toLowerCase();
    case "again":
      return "try again";
    case "out of laps":
      return "go on for more laps than are explored";
    case "rollback":
      return "roll back";
    case "get":
      return getText(event);
    case "write":
      return writeText(event);
    case "lifetime":
      return lifetimeText(event);
    case "expired":
      return `${keyNameOf(scene.design, event.cell)} expires`;
    case "unlock":
      return event.isHeld ? undefined : `unlock ${event.resource}, which it has lost`;
    case "lock":
      return `lock ${event.resource}${event.outlived ? " once it expires" : ""}`;
    case "call":
      return callText(event);
    case "publish":
      return publishText(scene, event) + fateText(event);
    case "show":
      return `show ${event.label} = ${valueText(event.value)}`;
    case "error":
      // A refusal that strikes as a fault is told as that.
      return event.reason === "declined" && scene.witness.events.some(({ kind }) => kind === "fault")
        ? undefined
        : event.detail;
    case "fault":
      return faultMoment(scene.design, event);
    case "end":
      return event.ending === "ok" ? undefined : event.ending;
    case "hang":
      return "wait for ever";
    case "restart":
      return "restart";
    case "time":
      return "time passes";
    case "evict":
      return `evict ${entryText(event.cell.resource, event.cell.key)}`;
    default:
      return undefined;
  }
}

/** Words each event of a witness. It gives undefined for one that is no moment of its own. */
export function momentTeller(design: Design, witness: ToldRun): (event: Event) => string | undefined {
  const changes = witness.events.flatMap((event) => (event.kind === "sql" ? event.answer.changes : []));
  const updates = changes.filter(({ before, after }) => before && after);
  const needsRow = (table: string): boolean => {
    const own = changes.filter((change) => change.table === table);
    const columns = updates.filter((change) => change.table === table).flatMap(columnsChanged);
    const isAlike = updates.some(
      (other) => other.table !== table && columnsChanged(other).some((name) => columns.includes(name)),
    );
    return isAlike || unique(own.map(({ id }) => id)).length > 1;
  };
  return (event) => momentText({ design, witness, needsRow }, event);
}
