import { groupBy, unique } from "../model/collections.js";
import type { Moment, Story } from "../model/report.js";

/** From an actor's check to its use of what it checked, as indexes into the timeline. */
export interface Gap {
  readonly actor: string;
  readonly from: number;
  readonly to: number;
}

/** A commit shares the row of the step just before it, and a restart that of its crash. Neither then needs a row or a lane. */
function compacted(timeline: readonly Moment[]): Moment[] {
  const rows: Moment[] = [];
  for (const moment of timeline) {
    const last = rows.at(-1);
    const isCommit = moment.only === "commit" && !moment.mark && last?.actor === moment.actor && last.mark !== "fault";
    const isRestart = moment.only === "restart" && last?.only === "crash";
    if (last && !last.note && (isCommit || isRestart)) {
      const text = `${last.text}, ${moment.text}`;
      rows.splice(-1, 1, { ...last, text, only: undefined, values: moment.values, note: moment.note });
    } else rows.push(moment);
  }
  return rows;
}

/** The story of a finding that came from a run, as it is drawn. */
export function storyOf({ start = [], actors = [], watched = [], timeline }: Partial<Story>): Story | undefined {
  return timeline?.length ? { start, actors, watched, timeline: compacted(timeline) } : undefined;
}

/** Everyone who acts, the described actors first. */
export function lanesOf({ actors, timeline }: Story): string[] {
  const acting = new Set(timeline.map(({ actor }) => actor));
  return unique([...actors.map(({ name }) => name).filter((name) => acting.has(name)), ...acting]);
}

/** The actors that need describing. Those that do the same share an entry: "A, B". */
export function castOf({ actors }: Story): [names: string, label: string][] {
  const described = actors.filter(({ name, label }) => name !== label);
  return [...groupBy(described, ({ label }) => label)].map(([label, alike]) => [
    alike.map(({ name }) => name).join(", "),
    label,
  ]);
}

/** Who acts, and from what start. */
export function settingOf(story: Story): string[] {
  const cast = castOf(story).map(([names, label]) => `${names}: ${label}`);
  return story.start.length ? [...cast, `Start: ${story.start.join("; ")}`] : cast;
}

export function laneTitle({ actors = [] }: Partial<Story>, lane: string): string {
  return actors.some(({ name, isRequest }) => name === lane && isRequest) ? `request ${lane}` : lane;
}

export function gapsOf(timeline: readonly Moment[]): Gap[] {
  return timeline.flatMap(({ actor, mark }, from) => {
    if (mark !== "check") return [];
    const next = (wanted: Moment["mark"]): number =>
      timeline.findIndex((moment, index) => index > from && moment.actor === actor && moment.mark === wanted);
    // The write that spoils another's check is often this actor's own use.
    const to = next("use") < 0 ? next("stale") : next("use");
    return to < 0 ? [] : [{ actor, from, to }];
  });
}

export function isInGap(gaps: readonly Gap[], actor: string, index: number): boolean {
  return gaps.some((gap) => gap.actor === actor && gap.from < index && index < gap.to);
}

/** The watched values that a moment changed: "remaining = 0". */
export function changesAt({ watched, timeline }: Story, index: number): string[] {
  const before = timeline.slice(0, index).findLast((moment) => moment.values)?.values;
  return watched.flatMap((name, column) => {
    const value = timeline[index]?.values?.[column];
    return value && value !== before?.[column] ? [`${name} = ${value}`] : [];
  });
}
