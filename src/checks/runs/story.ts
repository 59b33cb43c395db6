import type { TrialSetup } from "../../explore/observed/setup.js";
import { eventsOf, movesOf, type Trail } from "../../explore/observed/trail.js";
import { unique } from "../../model/collections.js";
import type { Moment, Story } from "../../model/report.js";
import type { Event } from "../../simulate/events.js";
import { Cast } from "./actor-names.js";
import { momentTeller } from "./moments.js";
import { Narrator } from "./narrator.js";
import { type Focus, ToldRun } from "./needed-events.js";
import { crashBefore, startOf } from "./start-values.js";
import { shouldBe, sinceStart, type ValueNote, type Watched, WRONG } from "./watched-values.js";

/** `label` is given where the note could be of another value. */
function noteText(note: ValueNote, label: string | undefined): string {
  if (typeof note === "string") return label === undefined || note === WRONG ? note : `${label}: ${note}`;
  if ("keeps" in note) return label === undefined ? `and ${note.keeps}` : `${label}: ${note.keeps}`;
  return `${label === undefined ? "" : `${label} `}should be ${note.shouldBe}`;
}

/** What a value should be is said at the end. Any other note goes where the value last changes. */
function annotated(timeline: readonly Moment[], watched: readonly Watched[], { rule }: Focus): Moment[] {
  const notes = new Map<number, string>(rule ? [[timeline.length - 1, "the rule is broken"]] : []);
  for (const [column, { note, label }] of watched.entries()) {
    const last = timeline.findLastIndex(
      ({ values, mark }, index) =>
        mark === "use" || (index > 0 && values?.[column] !== timeline[index - 1]?.values?.[column]),
    );
    const index = last < 0 || shouldBe(note) !== undefined ? timeline.length - 1 : last;
    if (note && !notes.has(index)) notes.set(index, noteText(note, watched.length > 1 ? label : undefined));
  }
  return timeline.map((moment, index) => (notes.has(index) ? { ...moment, note: notes.get(index) } : moment));
}

/** The events of the moves that change a watched value. */
function movingIn(moves: readonly Trail[], watched: readonly Watched[]): Set<Event> {
  const moving = moves.filter(
    ({ world, previous }) => previous && watched.some(({ read }) => read(world) !== read(previous.world)),
  );
  return new Set(moving.flatMap(({ events }) => events));
}

/** A run, told in the design's own words, and only as far as the flaw in `focus` needs it. */
export function storyOf(trial: TrialSetup, trail: Trail, wanted: readonly Watched[] = [], focus: Focus = {}): Story {
  const { design } = trial.lab;
  const moves = movesOf(trail);
  const worlds = moves.map(({ world }) => world);
  const watched = wanted.map((each) => sinceStart(each, worlds));
  const names = watched.map(({ name }) => name);
  const witness = new ToldRun(design, eventsOf(trail), focus, { names, moving: movingIn(moves, watched) });
  const cast = new Cast(unique(witness.events.flatMap(({ by }) => by ?? [])), (attempt) =>
    witness.parametersOf(attempt),
  );
  const narrator = new Narrator(momentTeller(design, witness), cast, watched, focus.gap);
  for (const move of moves) narrator.tell({ ...move, events: move.events.filter((event) => witness.tells(event)) });
  return {
    start: [...crashBefore(trial), ...startOf(design, trial.world, witness)],
    actors: cast.actors,
    watched: watched.map(({ label }) => label),
    timeline: annotated(narrator.timeline, watched, focus),
  };
}
