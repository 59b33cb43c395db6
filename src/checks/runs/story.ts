import type { Trial } from "../../explore/experiments/trial.js";
import { footprintOfStatement } from "../../explore/footprint.js";
import { eventsOf, movesOf, type Trail } from "../../explore/search/search.js";
import { groupBy, unique } from "../../model/collections.js";
import { type Design, named } from "../../model/design.js";
import { primaryKeyOf } from "../../model/entity.js";
import type { Moment, Story } from "../../model/report.js";
import type { Event } from "../../simulate/events.js";
import type { World } from "../../simulate/world.js";
import { Cast } from "./cast.js";
import type { Diagnosis } from "./diagnosis.js";
import { momentText } from "./moments.js";
import { entryText, pairsText, rowText, valueText } from "./phrases.js";
import { sinceStart, type Watched } from "./watched.js";

const MOST_START_FACTS = 4;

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
  if (event === gap?.check || event === gap?.rivalCheck) return "check";
  if (event === gap?.stale) return "stale";
  if (event === gap?.use) return "use";
  if (event.kind === "wait" || event.kind === "hang") return "wait";
  if (event.kind === "fault") return "fault";
  return event.kind === "restart" || event.kind === "time" || event.kind === "start" ? "recovery" : undefined;
}

/** What a value should be is said at the end. Any other note goes where the value last changes. */
function annotated(timeline: readonly Moment[], watched: readonly Watched[]): Moment[] {
  const notes = new Map<number, string>();
  for (const [column, { note, label }] of watched.entries()) {
    const last = timeline.findLastIndex(
      ({ values, mark }, index) =>
        mark === "use" || (index > 0 && values?.[column] !== timeline[index - 1]?.values?.[column]),
    );
    const index = last < 0 || note?.startsWith("should") ? timeline.length - 1 : last;
    if (note && !notes.has(index)) notes.set(index, watched.length > 1 && note !== "wrong" ? `${label} ${note}` : note);
  }
  return timeline.map((moment, index) => (notes.has(index) ? { ...moment, note: notes.get(index) } : moment));
}

/** Turns events into moments, folding the small ones into the moment before. */
class Narrator {
  readonly timeline: Moment[] = [];

  constructor(
    private readonly textOf: (event: Event) => string | undefined,
    private readonly cast: Cast,
    private readonly watched: readonly Watched[],
    private readonly gap: Diagnosis["gap"],
  ) {}

  private amend(change: Partial<Moment>): void {
    this.timeline.push({ ...(this.timeline.pop() as Moment), ...change });
  }

  tell({ events, world, previous }: Trail): void {
    const { timeline, watched } = this;
    const valuesIn = (at: World): string[] | undefined =>
      watched.length > 0 ? watched.map(({ read }) => read(at)) : undefined;
    const first = timeline.length;
    for (const event of events) {
      const last = timeline.length > first ? timeline.at(-1) : undefined;
      const isLateCommit = event.kind === "commit" && event.single && !last && event.changes.length > 0;
      const text = isLateCommit ? "commit" : this.textOf(event);
      const isPassedCheck = event.kind === "branch" && event.taken && event.step?.kind === "require";
      if (isPassedCheck && last && /^(read|lock|find)/.test(last.text) && !last.text.endsWith(", ok"))
        this.amend({ text: `${last.text}, ok` });
      if (text === undefined) continue;
      const actor = this.cast.nameOf(event.by);
      if (isLateCommit && timeline.at(-1)?.actor === actor) this.amend({ values: valuesIn(world) });
      else if (last && (event.kind === "end" || event.kind === "show" || event.kind === "rollback"))
        this.amend({ text: last.mark === "fault" ? last.text : `${last.text}, ${text}` });
      else {
        const line = event.step?.span.line ?? event.by?.program.operation.span.line ?? timeline.at(-1)?.line ?? 1;
        timeline.push({
          actor,
          text,
          line,
          values: valuesIn(event.kind === "start" && previous ? previous.world : world),
          mark: markOf(event, this.gap),
        });
      }
    }
  }
}

/** A run, told in the design's own words. */
export function storyOf(trial: Trial, trail: Trail, wanted: readonly Watched[] = [], gap?: Diagnosis["gap"]): Story {
  const { design } = trial.lab;
  const moves = movesOf(trail);
  const events = eventsOf(trail);
  const watched = wanted.map((each) =>
    sinceStart(
      each,
      moves.map(({ world }) => world),
    ),
  );
  const cast = new Cast(unique(events.flatMap(({ by }) => by ?? [])));
  const touched = groupBy(
    events.flatMap((event) => (event.kind === "sql" ? event.answer.changes : [])),
    ({ table }) => table,
  );
  const isOneOfSeveral = (table: string): boolean => unique(touched.get(table)?.map(({ id }) => id) ?? []).length > 1;
  const narrator = new Narrator((event) => momentText(design, event, isOneOfSeveral), cast, watched, gap);
  for (const move of moves) narrator.tell(move);
  return {
    start: startOf(design, trial.world, events),
    actors: cast.actors,
    watched: watched.map(({ label }) => label),
    timeline: annotated(narrator.timeline, watched),
  };
}
