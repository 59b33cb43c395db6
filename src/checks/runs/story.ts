import type { Trial } from "../../explore/experiments/trial.js";
import { footprintOfStatement } from "../../explore/footprint.js";
import { movesOf, type Trail } from "../../explore/search/search.js";
import { seatName } from "../../explore/seats.js";
import { groupBy, unique } from "../../model/collections.js";
import { type Design, named } from "../../model/design.js";
import { primaryKeyOf } from "../../model/entity.js";
import type { Moment, Story } from "../../model/report.js";
import type { Event } from "../../simulate/events.js";
import type { Attempt, World } from "../../simulate/world.js";
import type { Diagnosis } from "./diagnosis.js";
import { momentText } from "./moments.js";
import { entryText, pairsText, rowText, valueText } from "./phrases.js";
import type { Watched } from "./watched.js";

const SYSTEM = "system";
const MOST_START_FACTS = 4;

/** Names the actors: requests by letter, the work that they set off by its kind. */
class Cast {
  readonly actors: { name: string; label: string }[] = [];
  private readonly names = new Map<string, string>();
  private readonly unseated = new Map<Attempt, number>();

  constructor(private readonly hasInstances: boolean) {}

  nameOf(attempt: Attempt | undefined): string {
    if (!attempt) return SYSTEM;
    const { operation } = attempt.program;
    const { kind } = operation.trigger;
    const isLettered = kind === "request" || attempt.seat !== undefined;
    if (attempt.seat === undefined && kind === "request" && !this.unseated.has(attempt))
      this.unseated.set(attempt, this.unseated.size);
    const seat = attempt.seat ?? this.unseated.get(attempt);
    const identity = isLettered ? `seat ${seat}` : `operation ${operation.name}`;
    const known = this.names.get(identity);
    if (known) return known;
    const role = kind === "queue" ? "consumer" : kind === "evict" ? "handler" : kind;
    const earlier = this.actors.filter(({ name }) => name.startsWith(role)).length;
    const name = isLettered && kind !== "poll" ? seatName(seat ?? 0) : earlier > 0 ? `${role} ${earlier + 1}` : role;
    const params = Object.keys(attempt.params).filter(
      (param) => isLettered && attempt.program.parameters.includes(param) && param !== "message_id",
    );
    const details = [
      pairsText(attempt.params, params),
      this.hasInstances && isLettered ? `on instance ${attempt.instance + 1}` : "",
    ].filter(Boolean);
    this.names.set(identity, name);
    this.actors.push({
      name,
      label: details.length > 0 ? `${operation.name} (${details.join(", ")})` : operation.name,
    });
    return name;
  }
}

/** The values, at the start, of what the run reads or changes. */
function startOf(design: Design, start: World, events: readonly Event[]): string[] {
  const columns = new Map<string, Set<string>>();
  const rows = events.flatMap((event) => {
    if (event.kind !== "sql") return [];
    const { reads, updates } = footprintOfStatement(event.statement, design);
    for (const [table, names] of [...reads, ...updates])
      columns.set(table, new Set([...(columns.get(table) ?? []), ...names]));
    return [
      ...event.answer.reads.map(({ table, row }) => ({ table, id: row.id })),
      ...event.answer.changes.filter(({ before }) => before),
    ];
  });
  const rowFacts = [...groupBy(rows, ({ table }) => table)].flatMap(([table, used]) => {
    const entity = named(design.entities, table);
    const shown = [...(columns.get(table) ?? [])].filter(
      (column) => !(entity && primaryKeyOf(entity).includes(column)),
    );
    const old = start.database.committed.rows(table).filter(({ id }) => used.some((row) => row.id === id));
    return old.map(
      ({ values }) =>
        `${rowText(design, table, values)} ${shown.length > 0 ? `has ${pairsText(values, shown)}` : "exists"}`,
    );
  });
  const resources = new Set(events.flatMap((event) => ("cell" in event ? event.cell.resource : [])));
  const entries = [...start.cells.values()]
    .filter(({ resource }) => resources.has(resource))
    .map(({ resource, key, value }) => `${entryText(resource, key)} = ${valueText(value)}`);
  return unique([...rowFacts, ...entries]).slice(0, MOST_START_FACTS);
}

function markOf(event: Event, gap: Diagnosis["gap"]): Moment["mark"] {
  if (event === gap?.check) return "check";
  if (event === gap?.stale) return "stale";
  if (event === gap?.use) return "use";
  if (event.kind === "wait" || event.kind === "hang") return "wait";
  if (event.kind === "fault") return "fault";
  return event.kind === "restart" || event.kind === "time" || event.kind === "start" ? "recovery" : undefined;
}

/** Notes go where the value last changes; on a value that never does, at the end. */
function annotated(timeline: readonly Moment[], watched: readonly Watched[]): Moment[] {
  const notes = new Map<number, string>();
  for (const [column, { note, label }] of watched.entries()) {
    const last = timeline.findLastIndex(
      ({ values, mark }, index) =>
        mark === "use" || (index > 0 && values?.[column] !== timeline[index - 1]?.values?.[column]),
    );
    const isShort = note?.startsWith("should") && timeline.slice(last).some(({ mark }) => mark === "fault");
    const index = last < 0 || isShort ? timeline.length - 1 : last;
    if (note && !notes.has(index)) notes.set(index, watched.length > 1 && note !== "wrong" ? `${label} ${note}` : note);
  }
  return timeline.map((moment, index) => (notes.has(index) ? { ...moment, note: notes.get(index) } : moment));
}

/** A run, told in the design's own words. */
export function storyOf(trial: Trial, trail: Trail, watched: readonly Watched[] = [], gap?: Diagnosis["gap"]): Story {
  const { design } = trial.lab;
  const moves = movesOf(trail);
  const events = moves.flatMap((move) => move.events);
  const attempts = unique(events.flatMap(({ by }) => by ?? []));
  const cast = new Cast(
    attempts.some(({ program }) => program.usesMemory || program.operation.trigger.kind === "cron") &&
      unique(attempts.map(({ instance }) => instance)).length > 1,
  );
  const touched = groupBy(
    events.flatMap((event) => (event.kind === "sql" ? event.answer.changes : [])),
    ({ table }) => table,
  );
  const isOneOfSeveral = (table: string): boolean => unique(touched.get(table)?.map(({ id }) => id) ?? []).length > 1;

  const timeline: Moment[] = [];
  const append = (text: string): void => void timeline.push({ ...(timeline.pop() as Moment), text });
  for (const { events: happened, world } of moves) {
    const values = watched.length > 0 ? watched.map(({ read }) => read(world)) : undefined;
    const first = timeline.length;
    for (const event of happened) {
      const last = timeline.length > first ? timeline.at(-1) : undefined;
      const text = momentText(design, event, isOneOfSeveral);
      const isAside = event.kind === "end" || event.kind === "show" || event.kind === "rollback";
      if (
        event.kind === "branch" &&
        event.taken &&
        event.step?.kind === "require" &&
        last &&
        /^(read|lock|find)/.test(last.text) &&
        !last.text.endsWith(", ok")
      )
        append(`${last.text}, ok`);
      else if (text !== undefined && isAside && last) append(`${last.text}, ${text}`);
      else if (
        text !== undefined ||
        (event.kind === "commit" &&
          happened.length === 1 + Number(happened.at(-1)?.kind === "end") &&
          event.changes.length > 0)
      ) {
        const line = event.step?.span.line ?? event.by?.program.operation.span.line ?? timeline.at(-1)?.line ?? 1;
        timeline.push({ actor: cast.nameOf(event.by), text: text ?? "commit", line, values, mark: markOf(event, gap) });
      }
    }
  }
  const actors = cast.actors.toSorted((a, b) => a.name.length - b.name.length || a.name.localeCompare(b.name));
  return {
    start: startOf(design, trial.world, events),
    actors,
    watched: watched.map(({ label }) => label),
    timeline: annotated(timeline, watched),
  };
}
