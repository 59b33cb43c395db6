import { memoised } from "../../model/collections.js";
import { named, type Operation } from "../../model/design.js";
import type { Row, Value } from "../../model/sql.js";
import { allSteps, type Step } from "../../model/steps.js";
import { deliver } from "../../simulate/actors.js";
import { advance, eachChoice } from "../../simulate/advance.js";
import type { RowChange } from "../../simulate/database/types.js";
import type { Event, EventOf } from "../../simulate/events.js";
import type { World } from "../../simulate/world.js";
import type { Lab } from "../lab.js";
import { columnsChanged } from "../outcome/writes.js";
import { hang } from "../run.js";
import { sharedKey } from "../search/key.js";
import { eventsOf, extend, type Trail, trailFrom } from "../search/search.js";
import { brokenInvariants } from "./data.js";
import { seated } from "./world.js";

/** Running one request by itself, without the work that it sets off, and naming the path that it takes. */

const MOST_ENDINGS = 12;
const MOST_REMEMBERED = 500;

const positions = memoised(
  (operation: Operation) => new Map(allSteps(operation.steps).map((step, index) => [step, index])),
);

export function positionOf(operation: Operation, step: Step | undefined): number {
  return (step && positions(operation).get(step)) ?? -1;
}

/** One trail for each way that its choices can go. */
export function runEveryWay(lab: Lab, world: World, operation: Operation, params: Row): Trail[] {
  const { machine } = lab;
  const ready = seated(machine, world, [{ operation: operation.name, params }]);
  const [message] = ready.messages;
  const ends: Trail[] = [];
  const follow = (trail: Trail): void => {
    const now = trail.world;
    const [actor] = now.actors;
    if (!actor || actor.phase.kind === "ended") {
      ends.push(trail);
      return;
    }
    lab.budget.spend();
    const moves =
      actor.phase.kind === "waiting" ? [] : eachChoice((choose) => advance(machine, now, actor, { choose }));
    if (moves.length === 0) ends.push(hang(machine, trail, now, actor));
    for (const move of moves) if (ends.length < MOST_ENDINGS) follow(extend(trail, move));
  };
  follow(trailFrom(message ? deliver(machine, ready, message, 0).world : ready));
  return ends;
}

/** Whether an event leaves a mark. */
export function isDeed(event: Event): boolean {
  if (event.kind === "commit") return event.changes.some((change) => columnsChanged(change).length > 0);
  if (event.kind === "write") return event.before !== event.after;
  return event.kind === "publish" || (event.kind === "call" && (event.result === "effect" || event.result === "undo"));
}

function trendOf(before: Value | undefined, after: Value | undefined): string {
  if (typeof before !== "number" || typeof after !== "number") return "";
  if (after < 0) return "!";
  if (after === before) return "=";
  return after < before ? "-" : "+";
}

function changeCode(lab: Lab, { table, before, after }: RowChange): string {
  if (!before || !after) return before ? "d" : "i";
  const entity = named(lab.design.entities, table);
  const states =
    entity?.lifecycles.map(({ field }) => (before[field] === after[field] ? "" : `${before[field]}>${after[field]}`)) ??
    [];
  const trends = Object.keys(after).map((column) =>
    entity?.monotonic.includes(column) || Number(after[column]) < 0 ? trendOf(before[column], after[column]) : "",
  );
  return columnsChanged({ before, after }).length === 0 ? "=" : states.join() + trends.join("");
}

function writeCode(lab: Lab, { cell, before, after }: EventOf<"write">): string {
  if (after === undefined) return "";
  const trend = named(lab.design.resources, cell.resource)?.monotonic ? trendOf(before, after) : "";
  return (Number(after) < 0 ? "!" : "v") + trend;
}

/** What an event says about the path. Empty where it says nothing. */
export function eventCode(lab: Lab, event: Event): string {
  const at = event.by ? positionOf(event.by.program.operation, event.step) : "";
  switch (event.kind) {
    case "sql":
      return `${at}:${Math.min(event.answer.count, 2)} `;
    case "branch":
      return `${at}${event.taken ? "y" : "n"} `;
    case "get":
      return `${at}${event.present ? "y" : "n"} `;
    case "write":
      return `${at}w${writeCode(lab, event)} `;
    case "commit":
      return event.changes.length > 0
        ? `[${[...new Set(event.changes.map((change) => changeCode(lab, change)))]}] `
        : "";
    case "call":
      return `${at}${event.result} `;
    case "publish":
      return `${at}p `;
    case "error":
      return `${at}${event.reason} `;
    case "end":
      return event.ending;
    default:
      return "";
  }
}

/** Whether some statement on this path matched no row. */
export function matchesNothing(path: string): boolean {
  return path.includes(":0 ");
}

export interface Probe {
  readonly trails: readonly Trail[];
  /** Equal for runs that take the same path with the same kinds of result. */
  readonly path: string;
  readonly endsOk: boolean;
  readonly acts: boolean;
}

const probesIn = memoised((_: Lab) => new Map<string, Probe>());

/** As `probe`, remembered for equal data. The trails may start from an equal world, not this very one. */
export function rememberedProbe(lab: Lab, world: World, operation: Operation, params: Row): Probe {
  const key = operation.name + JSON.stringify(params) + sharedKey(lab.machine, world);
  const known = probesIn(lab).get(key) ?? probe(lab, world, operation, params);
  if (probesIn(lab).size >= MOST_REMEMBERED) probesIn(lab).clear();
  probesIn(lab).set(key, known);
  return known;
}

export function probe(lab: Lab, world: World, operation: Operation, params: Row): Probe {
  const trails = runEveryWay(lab, world, operation, params);
  const scope = lab.scopeOf(operation);
  const runs = trails.map((trail) => {
    const events = eventsOf(trail);
    const acts = events.some(isDeed);
    const broken = acts ? brokenInvariants(lab, trail.world, scope).map(({ name }) => name) : [];
    return {
      acts,
      endsOk: events.some((event) => event.kind === "end" && event.ending === "ok"),
      path: events.map((event) => eventCode(lab, event)).join("") + broken.join(),
    };
  });
  const path = [...new Set(runs.map((run) => run.path))].sort().join("|");
  return { trails, path, endsOk: runs.some((run) => run.endsOk), acts: runs.some((run) => run.acts) };
}
