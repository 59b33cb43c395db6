import type { Moment, Story } from "../../model/report.js";
import { printable } from "../printable.js";
import { castOf, changesAt, type Gap, gapsOf, isInGap, lanesOf, laneTitle } from "../story.js";
import { pad, padStart, paragraphs, WIDTH, widest, widthOf, wrap } from "./layout.js";
import type { Paint, Style } from "./style.js";
import { GUTTER, labelled, shareWidths, sideBySide } from "./table.js";

const NARROWEST_LANE = 15;
/** Lanes matter more than values: the values get columns only where each lane keeps this much. */
const EASY_LANE = 20;
const WIDEST_VALUE = 14;
const STALE = "check is now stale";

export const GAP_LEGEND = "| is the gap between a check and its use";

/** Where everything of one timeline stands. */
interface Plan {
  readonly story: Story;
  readonly style: Style;
  readonly width: number;
  readonly gaps: readonly Gap[];
  /** Empty where they do not fit: there is then one column for the actor and one for the text. */
  readonly lanes: readonly string[];
  readonly clockWidth: number;
  readonly laneWidths: readonly number[];
  /** Empty where they do not fit: changes are then written under each moment. */
  readonly valueWidths: readonly number[];
}

function total(widths: readonly number[]): number {
  return widths.reduce((sum, width) => sum + width + GUTTER, 0);
}

function textOf({ mark, text }: Moment): string {
  return printable(mark === "fault" ? `!! ${text}` : text);
}

/** Wide enough for the values and for the longest word of their name. */
function valueWidth({ timeline }: Story, name: string, column: number): number {
  const values = widest(timeline.map(({ values }) => printable(values?.[column] ?? "")));
  const title = widthOf(name) <= WIDEST_VALUE ? widthOf(printable(name)) : widest(printable(name).split(" "));
  return Math.max(1, values, title);
}

function planOf(story: Story, style: Style, width: number): Plan {
  const gaps = gapsOf(story.timeline);
  const clockWidth = `T${story.timeline.length - 1}`.length;
  const lanes = lanesOf(story);
  const wanted = lanes.map((lane) => {
    const texts = story.timeline.map((moment, index) => {
      const bar = isInGap(gaps, lane, index) ? "| " : "";
      if (moment.actor === lane) return bar + textOf(moment);
      return bar && moment.mark === "stale" ? bar + STALE : bar;
    });
    return widest([printable(laneTitle(story, lane)), ...texts]);
  });
  const share = (values: readonly number[], least: number): number[] | undefined => {
    const widths = shareWidths(wanted, width - clockWidth - total(values) - GUTTER * lanes.length);
    return widths.every((given, index) => given >= Math.min(least, wanted[index] ?? 0)) ? widths : undefined;
  };
  const values = story.watched.map((name, column) => valueWidth(story, name, column));
  const base = { story, style, width, gaps, clockWidth };
  const beside = share(values, lanes.length > 2 ? NARROWEST_LANE : EASY_LANE);
  if (beside) return { ...base, lanes, laneWidths: beside, valueWidths: values };
  const alone = share([], NARROWEST_LANE);
  if (alone) return { ...base, lanes, laneWidths: alone, valueWidths: [] };
  const names = Math.min(widest(lanes.map(printable)), EASY_LANE);
  return { ...base, lanes: [], laneWidths: [names, width - total([clockWidth, names])], valueWidths: [] };
}

function paintOf({ mark }: Moment, style: Style): Paint {
  if (mark === "fault") return style.red;
  if (mark === "recovery") return style.cyan;
  if (mark === "wait") return style.dim;
  return mark ? style.yellow : String;
}

function momentCell(plan: Plan, moment: Moment, index: number, width: number): string[] {
  const lead = isInGap(plan.gaps, moment.actor, index) ? `${plan.style.yellow("|")} ` : "";
  const room = width - widthOf(lead);
  const changes = plan.valueWidths.length ? [] : changesAt(plan.story, index);
  return [
    ...wrap(textOf(moment), "", room, " ").map(paintOf(moment, plan.style)),
    ...changes.flatMap((change) => wrap(`[${change}]`, " ", room, "  ").map(plan.style.dim)),
  ].map((line) => lead + line);
}

/** The lane of an actor that does nothing at this moment: empty, or the bar of its gap. */
function idleCell(plan: Plan, moment: Moment, width: number, height: number): string[] {
  const { style } = plan;
  const words = moment.mark === "stale" ? wrap(STALE, "", width - 2).map(style.red) : [];
  const length = Math.max(height, words.length);
  return Array.from({ length }, (_, line) => `${style.yellow("|")} ${words[line] ?? ""}`.trimEnd());
}

function laneCells(plan: Plan, moment: Moment, index: number): string[][] {
  const isList = plan.lanes.length === 0;
  const own = isList ? 1 : plan.lanes.indexOf(moment.actor);
  const cell = momentCell(plan, moment, index, plan.laneWidths[own] ?? 0);
  return plan.laneWidths.map((width, lane) => {
    if (lane === own) return cell;
    if (isList) return wrap(moment.actor, "", width).map(plan.style.bold);
    return isInGap(plan.gaps, plan.lanes[lane] ?? "", index) ? idleCell(plan, moment, width, cell.length) : [];
  });
}

function widthsOf({ clockWidth, laneWidths, valueWidths }: Plan): number[] {
  return [clockWidth, ...laneWidths, ...valueWidths];
}

/** Beside the row where there is room, and else under its right end. */
function withNote({ style, width, ...plan }: Plan, lines: string[], note: string): string[] {
  const edge = total([plan.clockWidth, ...plan.laneWidths, ...plan.valueWidths]);
  const [first = "", ...rest] = lines;
  const text = `<- ${printable(note)}`;
  if (edge + widthOf(text) <= width) return [pad(first, edge) + style.red(text), ...rest];
  const below = wrap(note, "^ ", width - plan.clockWidth - GUTTER);
  const margin = " ".repeat(Math.max(plan.clockWidth + GUTTER, edge - GUTTER - widest(below)));
  return [...lines, ...below.map((line) => margin + style.red(line))];
}

function rowLines(plan: Plan, moment: Moment, index: number): string[] {
  const values = plan.valueWidths.map((width, column) => [padStart(printable(moment.values?.[column] ?? ""), width)]);
  const lines = sideBySide(
    [[plan.style.dim(`T${index}`)], ...laneCells(plan, moment, index), ...values],
    widthsOf(plan),
  );
  return moment.note ? withNote(plan, lines, moment.note) : lines;
}

function headerLines(plan: Plan): string[] {
  if (plan.lanes.length === 0) return [];
  const lanes = plan.lanes.map((lane, index) => wrap(laneTitle(plan.story, lane), "", plan.laneWidths[index]));
  const values = plan.valueWidths.map((width, column) =>
    wrap(plan.story.watched[column] ?? "", "", width).map((line) => padStart(line, width)),
  );
  return sideBySide([[], ...lanes, ...values], widthsOf(plan)).map(plan.style.bold);
}

/** Who acts and from what start, then a column for each actor with the watched values at the right. */
export function timelineLines(story: Story, style: Style, width = WIDTH): string[] {
  const plan = planOf(story, style, width);
  const start = story.start.length ? [["start", story.start.join("; ")] as const] : [];
  const drawsGap = plan.lanes.length > 0 && plan.gaps.some(({ from, to }) => to - from > 1);
  return paragraphs([
    labelled([...castOf(story), ...start], width).map(style.dim),
    [
      ...headerLines(plan),
      ...story.timeline.flatMap((moment, index) => rowLines(plan, moment, index)),
      ...(drawsGap ? [style.dim(GAP_LEGEND)] : []),
    ],
  ]);
}
