/** Follows the lines of a drawing between the words that are states. */
import { DIRECTIONS, type Direction, type DrawnWords, type Grid, moved, OPPOSITE, type Point } from "./grid.js";

interface Walk {
  readonly point: Point;
  readonly heading: Direction;
  /** The words that are written across the line. */
  readonly label: string;
  /** Cells since the last piece of line. */
  readonly gap: number;
}

const isVertical = (direction: Direction): boolean => direction === "up" || direction === "down";

/** A vertical line may miss a word by a column. */
function stateAt(grid: Grid, states: readonly DrawnWords[], point: Point, heading: Direction): DrawnWords | undefined {
  const near = isVertical(heading) && grid.charAt(point) === " " ? [moved(point, "left"), moved(point, "right")] : [];
  return [point, ...near].map((each) => grid.wordsAt(each)).find((words) => words && states.includes(words));
}

/** What an arrowhead points at. */
export function targetOf(grid: Grid, states: readonly DrawnWords[], head: Grid["heads"][0]): DrawnWords | undefined {
  const { direction } = head;
  for (let distance = 1; distance <= (isVertical(direction) ? 2 : 4); distance++) {
    const point = moved(head, direction, distance);
    const state = stateAt(grid, states, point, direction);
    if (state || (grid.charAt(point) !== " " && grid.headAt(point) !== direction)) return state;
  }
  return undefined;
}

function onward(grid: Grid, { point, heading, label, gap }: Walk): Walk[] {
  const go = (next: Direction): Walk => ({ point: moved(point, next), heading: next, label, gap: 0 });
  const [words, head] = [grid.wordsAt(point)?.text, grid.headAt(point)];
  if (words) return [{ ...go(heading), label: label.includes(words) ? label : `${words} ${label}`.trim() }];
  // A head that points the way we are walking leads to another state, not from it.
  if (head) return head === OPPOSITE[heading] ? [go(heading)] : [];
  const arms = DIRECTIONS.filter((each) => each !== OPPOSITE[heading] && grid.hasArm(point, each));
  if (grid.hasArm(point, OPPOSITE[heading])) return arms.map(go);
  const isBlank = grid.charAt(point) === " ";
  const goesOn = isBlank ? !isVertical(heading) && gap < 3 : grid.hasArm(moved(point, heading), OPPOSITE[heading]);
  if (goesOn) return [{ ...go(heading), gap: gap + 1 }];
  // A line that ends on the side of another joins it, and text is read downwards.
  return gap === 0 ? arms.filter((each) => each !== "down").map(go) : [];
}

/** Walks back from an arrowhead along every branch of its line. Gives the label of the way from each state. */
export function originsOf(grid: Grid, states: readonly DrawnWords[], head: Grid["heads"][0]): Map<DrawnWords, string> {
  const [origins, seen] = [new Map<DrawnWords, string>(), new Set<string>()];
  const back = OPPOSITE[head.direction];
  const leadsTo = (each: Direction): boolean => grid.hasArm(moved(head, each), OPPOSITE[each]);
  const sideways = DIRECTIONS.filter((each) => isVertical(each) !== isVertical(back) && leadsTo(each));
  const starts = leadsTo(back) || sideways.length === 0 ? [back] : sideways;
  const walks: Walk[] = starts.map((heading) => ({ point: moved(head, heading), heading, label: "", gap: 0 }));
  for (const walk of walks) {
    const key = `${walk.point.x} ${walk.point.y} ${walk.heading}`;
    const state = stateAt(grid, states, walk.point, walk.heading);
    if (state) origins.set(state, walk.label);
    else if (!seen.has(key)) walks.push(...onward(grid, walk));
    seen.add(key);
  }
  return origins;
}
