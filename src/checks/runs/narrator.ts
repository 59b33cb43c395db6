import { takesAdvisoryLock } from "../../analysis/statements.js";
import type { Trail } from "../../explore/observed/trail.js";
import type { Moment } from "../../model/report.js";
import type { Event } from "../../simulate/events.js";
import type { World } from "../../simulate/world.js";
import { tablesRead } from "../../sql/scope.js";
import type { Cast } from "./actor-names.js";
import type { Diagnosis } from "./diagnosis.js";
import type { Watched } from "./watched-values.js";

function markOf(event: Event, gap: Diagnosis["gap"]): Moment["mark"] {
  if (event === gap?.check || event === gap?.rivalCheck) return "check";
  if (event === gap?.stale) return "stale";
  if (event === gap?.use) return "use";
  if (event.kind === "wait" || event.kind === "hang") return "wait";
  if (event.kind === "fault") return "fault";
  return event.kind === "restart" || event.kind === "time" || event.kind === "start" ? "recovery" : undefined;
}

function onlyOf(event: Event): Moment["only"] {
  if (event.kind === "fault") return event.fault === "crash" ? "crash" : undefined;
  return !event.exchange && (event.kind === "commit" || event.kind === "restart") ? event.kind : undefined;
}

const FOLDED: readonly Event["kind"][] = ["end", "show", "rollback"];

function passesCheck(event: Event): boolean {
  return event.kind === "branch" && event.taken && event.step?.kind === "require";
}

/** A read or a lock that is told in plain words, so that ", ok" can follow. A miss or a lagging read is no "ok". */
function isLookup(event: Event): boolean {
  if (event.exchange) return false;
  if (event.kind === "get") return event.present || event.cell.value !== null;
  if (event.kind === "lifetime") return !event.present;
  if (event.kind === "control") return event.control.kind === "lock tables";
  if (event.kind !== "sql") return event.kind === "lock";
  const { statement, answer, lagging } = event;
  if (statement.kind !== "select" || answer.changes.length > 0) return false;
  return tablesRead(statement).length > 0 ? !lagging || !!statement.lock : !takesAdvisoryLock(statement);
}

/** Turns events into moments, folding the small ones into the moment before. */
export class Narrator {
  readonly timeline: Moment[] = [];
  /** The command of Redis that the last moment tells. It is one moment, however many entries it touches. */
  private exchange: Event["exchange"];
  /** The last moment is a lookup, and whether it ends by saying that a check of it has passed. */
  private lookup: { isOk: boolean } | undefined;

  constructor(
    private readonly textOf: (event: Event) => string | undefined,
    private readonly cast: Cast,
    private readonly watched: readonly Watched[],
    private readonly gap: Diagnosis["gap"],
  ) {}

  private amend(change: Partial<Moment>): void {
    this.timeline.push({ ...(this.timeline.pop() as Moment), ...change });
  }

  private valuesIn(world: World): string[] | undefined {
    return this.watched.length > 0 ? this.watched.map(({ read }) => read(world)) : undefined;
  }

  private add(event: Event, actor: string, text: string, { world, previous }: Trail): void {
    const line = event.step?.span.line ?? event.by?.program.operation.span.line ?? this.timeline.at(-1)?.line ?? 1;
    const values = this.valuesIn(event.kind === "start" && previous ? previous.world : world);
    this.timeline.push({ actor, text, only: onlyOf(event), line, values, mark: markOf(event, this.gap) });
    this.lookup = isLookup(event) ? { isOk: false } : undefined;
  }

  /** `last` is the moment before, if the same move made it. */
  private tellEvent(event: Event, last: Moment | undefined, move: Trail): void {
    if (last && passesCheck(event) && this.lookup?.isOk === false) {
      this.amend({ text: `${last.text}, ok` });
      this.lookup.isOk = true;
    }
    const isLateCommit = event.kind === "commit" && event.single && !last && event.changes.length > 0;
    const text = isLateCommit ? "commit" : this.textOf(event);
    if (text === undefined) return;
    const actor = this.cast.nameOf(event.by);
    const isTold = event.exchange ? event.exchange === this.exchange : event.kind === "expired" && last?.text === text;
    this.exchange = event.exchange;
    if (isTold) this.amend({ mark: last?.mark ?? markOf(event, this.gap) });
    else if (isLateCommit && this.timeline.at(-1)?.actor === actor) this.amend({ values: this.valuesIn(move.world) });
    else if (last && FOLDED.includes(event.kind)) {
      if (last.mark !== "fault") this.amend({ text: `${last.text}, ${text}`, only: undefined });
      if (this.lookup) this.lookup.isOk = false;
    } else this.add(event, actor, text, move);
  }

  tell(move: Trail): void {
    const { timeline } = this;
    const first = timeline.length;
    for (const event of move.events) this.tellEvent(event, timeline.length > first ? timeline.at(-1) : undefined, move);
  }
}
