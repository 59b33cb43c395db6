import { footprintOfStatement } from "../../explore/access/footprint.js";
import type { Trial } from "../../explore/experiments/trial.js";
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
import { Narrator } from "./narrator.js";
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
