import type { Story } from "../../model/report.js";
import { printable } from "../printable.js";
import { changesAt, gapsOf, lanesOf, laneTitle } from "../story.js";

/** Anything that Mermaid might take for syntax or markup is written as a character code. */
export function label(raw: string): string {
  const safe = printable(raw).replace(/[^\p{L}\p{N} _.,=()/'-]/gu, (character) => `#${character.codePointAt(0)};`);
  return safe.trim() || "-";
}

/** A timeline as a Mermaid sequence diagram. An actor is active during the gap between its check and its use. */
export function sequenceDiagram(story: Story): string {
  const lanes = lanesOf(story);
  const gaps = gapsOf(story.timeline);
  const steps = story.timeline.flatMap(({ actor, text, mark, note }, index) => {
    const lane = `P${lanes.indexOf(actor)}`;
    const isEvent = mark === "fault" || mark === "recovery";
    const remarks = [...changesAt(story, index), ...(note ? [note] : [])];
    return [
      isEvent ? `Note over ${lane}: ${label(text)}` : `${lane}${mark === "wait" ? "-->>" : "->>"}S: ${label(text)}`,
      ...gaps.filter(({ from }) => from === index).map(() => `activate ${lane}`),
      ...gaps.filter(({ to }) => to === index).map(() => `deactivate ${lane}`),
      ...(remarks.length ? [`Note over S: ${label(remarks.join(", "))}`] : []),
    ];
  });
  const participants = lanes.map((lane, index) => `participant P${index} as ${label(laneTitle(story, lane))}`);
  return ["sequenceDiagram", ...participants, "participant S as state", ...steps].join("\n  ");
}
