/** Puts runs into words, in which the model's and a server's can be compared. */

import { GENERATED, masked } from "../../../explore/observed/differences.js";
import { seatName } from "../../../explore/observed/request-names.js";
import { eventsOf, type Trail } from "../../../explore/observed/trail.js";
import { wholeView } from "../../../explore/outcome/view.js";
import type { Design } from "../../../model/design.js";
import type { Row, Value } from "../../../model/sql.js";
import { counted } from "../../../model/wording.js";
import type { Event } from "../../../simulate/events.js";
import { isTime } from "../../../simulate/generated.js";
import type { World } from "../../../simulate/world.js";
import { printStepLine } from "../../../write/steps.js";
import type { ReplayedCommands } from "../../redis/replay-commands.js";
import { predictedText } from "../../redis/wire.js";

export interface RecordedStep {
  readonly actor: string;
  readonly step: string;
  readonly result: string;
}

export interface RaceRecord {
  readonly entries: readonly RecordedStep[];
  /** The settled data and effects. */
  readonly facts: readonly string[];
}

const MOST_ROWS_TOLD = 3;

/** A server may give 1 for true, or text for a number in a column of no stated type. Those read alike. */
function valueText(value: Value): string {
  if (masked(value) === GENERATED) return "(generated)";
  if (isTime(value) && value < 8e15) return new Date(value).toISOString();
  return String(typeof value === "boolean" ? Number(value) : (value ?? "NULL"));
}

function rowText(row: Row): string {
  return Object.entries(row)
    .map(([name, value]) => (name === "?column?" ? valueText(value) : `${name} = ${valueText(value)}`))
    .join(", ");
}

function resultOf(event: Event): string | undefined {
  switch (event.kind) {
    case "sql": {
      const { rows, count, rest } = event.answer;
      if (rest) return undefined;
      const told = rows.length <= MOST_ROWS_TOLD ? rows.map(rowText).sort().join("; ") : "";
      // Taking a lock gives one value, which says nothing.
      return told.replace(/^pg_advisory_\w+ = $/, "locked") || counted(count, "row");
    }
    case "control":
      return "done";
    case "wait":
      return "waits";
    case "commit":
      return event.single ? undefined : "committed";
    case "error":
      return `fails: ${event.reason}`;
    case "show":
      return valueText(event.value);
    case "get":
      return valueText(event.cell.value);
    case "write":
    case "call":
    case "publish":
    case "lock":
      return "simulated";
    case "end":
      return event.ending;
    default:
      return undefined;
  }
}

function answerOf({ kind, exchange }: Event, heard: ReplayedCommands | undefined): string | undefined {
  return kind === "redis" && exchange ? (heard?.answers.get(exchange) ?? predictedText(exchange)) : undefined;
}

function entryOf(event: Event, { database }: Design, heard?: ReplayedCommands): RecordedStep[] {
  const { by, step } = event;
  const result = event.exchange ? answerOf(event, heard) : resultOf(event);
  if (!by || result === undefined) return [];
  const actor = by.seat === undefined ? by.program.operation.name : seatName(by.seat);
  return [{ actor, step: event.kind === "end" || !step ? "ends" : printStepLine(step, database), result }];
}

function factsOf(design: Design, world: World): string[] {
  return wholeView(design, world)
    .facts.map(({ kind, subject, key, values }) => {
      if (kind === "row") return `${subject}: ${rowText(values)}`;
      const parts = key.map(valueText).join(", ");
      return kind === "entry" ? `${subject}${parts && `[${parts}]`}: ${rowText(values)}` : `${subject}(${parts})`;
    })
    .sort();
}

/** The facts, and the requests that ended ok with what they showed. */
export function outcomeOf(design: Design, world: World): string {
  const succeeded = world.actors
    .filter(({ phase }) => phase.kind === "ended" && phase.ending === "ok")
    .map(({ attempt, shown }) => [attempt.program.operation.name, rowText(attempt.params), rowText(shown)].join("\n"));
  return JSON.stringify([factsOf(design, world), succeeded.sort()]);
}

/** `heard` is what a Redis answered to the run's commands. */
export function accountOf(design: Design, trail: Trail, heard?: ReplayedCommands): RaceRecord {
  const facts = [...factsOf(design, trail.world), ...(heard?.strays ?? []).map((stray) => `in Redis, ${stray}`)];
  return { entries: eventsOf(trail).flatMap((event) => entryOf(event, design, heard)), facts };
}
