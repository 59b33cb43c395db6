import type { Trail } from "../../../explore/observed/trail.js";
import { operationsIn } from "../../../explore/recorded-race.js";
import { Budget } from "../../../explore/search/budget.js";
import { search, trailFrom } from "../../../explore/search/search.js";
import { systemOf } from "../../../explore/search/system.js";
import { settle } from "../../../explore/settle.js";
import type { Design } from "../../../model/design.js";
import { applyEdit } from "../../../model/edit.js";
import type { Finding, Race } from "../../../model/report.js";
import type { Dialect } from "../../../model/sql.js";
import { isInFlight } from "../../../simulate/world.js";
import { shadow } from "../../redis/replay-commands.js";
import type { RedisServer } from "../../redis/server.js";
import { ServerError } from "../failure.js";
import type { Host } from "../live.js";
import { NotReplayable } from "../scratch/layout.js";
import { isLost } from "../scratch/scratch.js";
import { PreparedRace } from "./prepared-race.js";
import { accountOf, outcomeOf, type RaceRecord } from "./race-record.js";

export interface ReplayedRace {
  readonly predicted: RaceRecord;
  readonly observed: RaceRecord;
  /** The race happened, or the fix held. */
  readonly passed: boolean;
}

interface Skipped {
  readonly reason: string;
}

export interface Replay {
  readonly finding: Finding;
  readonly race: ReplayedRace | Skipped;
  /** Absent where the race was skipped or has no verified fix. */
  readonly fix?: { readonly title: string; readonly trial: ReplayedRace | Skipped };
}

export function isTrial(result: ReplayedRace | Skipped | undefined): result is ReplayedRace {
  return result !== undefined && "passed" in result;
}

/** Gives a server when one is first needed. */
type ServerSource = (engine: Dialect) => Promise<Host>;

type RedisSource = () => Promise<RedisServer>;

const NO_RACE = "it comes from one request alone, a fault or background work, not from a race between requests";

type Judge = (stage: PreparedRace, observed: Trail) => boolean;

/** Each actor's own answers. Where it waited on the way makes no difference to them. */
function answersIn({ entries }: RaceRecord): string {
  const answers = entries.filter(({ result }) => result !== "waits");
  return JSON.stringify(answers.toSorted((a, b) => a.actor.localeCompare(b.actor)));
}

/** A deadlock has happened whoever its victim is. Anything else must go as the model said. */
function isReproduced(finding: Finding): Judge {
  return ({ machine: { design }, predicted }, observed) => {
    if (finding.rule === "deadlock") return observed.world.deadlocked;
    const sameAnswers = answersIn(accountOf(design, predicted)) === answersIn(accountOf(design, observed));
    return sameAnswers && outcomeOf(design, predicted.world) === outcomeOf(design, observed.world);
  };
}

/** Whether the model reaches the outcome in some order, or with only some of the requests run one at a time. */
function isForeseen({ machine, race, start }: PreparedRace, outcome: string): boolean {
  const operations = operationsIn(machine, race);
  const polls = operations.filter(({ trigger }) => trigger.kind === "poll");
  return [1, Number.POSITIVE_INFINITY].some((overlap) => {
    let found = false;
    const onWorld = (trail: Trail, isFinal: boolean): void => {
      const isOver = overlap === 1 ? !trail.world.actors.some(isInFlight) : isFinal;
      found ||= isOver && outcomeOf(machine.design, settle(machine, trail, polls).world) === outcome;
    };
    const system = systemOf(machine, operations.map(machine.programOf), { overlap, forgets: true });
    search(system, trailFrom(start), { remembers: false, onWorld }, new Budget());
    return found;
  });
}

/** A fix was verified on every outcome that the model foresees, so it holds where the server gives one of those. */
function holds(finding: Finding): Judge {
  return (stage, { world }) => {
    const { design } = stage.machine;
    if (finding.rule === "deadlock" && world.deadlocked) return false;
    const outcome = outcomeOf(design, world);
    return outcome === outcomeOf(design, stage.predicted.world) || isForeseen(stage, outcome);
  };
}

async function attempt(
  design: Design,
  race: Race,
  judge: Judge,
  source: ServerSource,
  redis?: RedisSource,
): Promise<ReplayedRace | Skipped> {
  try {
    const stage = new PreparedRace(design, race);
    const trail = stage.sendsSql ? await stage.runOn(await source(stage.engine)) : stage.predicted;
    const server = stage.usesRedis ? await redis?.() : undefined;
    const heard = await server?.inKeyspace((keyspace) => shadow(design, trail, keyspace));
    const passed = judge(stage, trail) && heard?.agrees !== false;
    return { predicted: accountOf(design, stage.predicted), observed: accountOf(design, trail, heard), passed };
  } catch (error) {
    if (error instanceof NotReplayable) return { reason: error.message };
    if (error instanceof ServerError && !isLost(error)) return { reason: `the server said: ${error.message}` };
    throw error;
  }
}

/** Runs a finding's race on a server, and then the same schedule on its first verified fix. */
export async function replay(
  design: Design,
  finding: Finding,
  source: ServerSource,
  redis?: RedisSource,
): Promise<Replay> {
  if (!finding.race) {
    const reason = finding.timeline ? NO_RACE : "it did not come from a run";
    return { finding, race: { reason } };
  }
  const race = await attempt(design, finding.race, isReproduced(finding), source, redis);
  const { title = "", edit } = finding.fixes.find((fix) => fix.verified && fix.edit) ?? {};
  if ("reason" in race || !edit) return { finding, race };
  const trial = await attempt(applyEdit(design, edit), finding.race, holds(finding), source, redis);
  return { finding, race, fix: { title, trial } };
}
