import { contains, type Shape } from "./boxes.js";
import { DIRECTIONS, type Direction, type Grid, moved, OPPOSITE, type Point } from "./grid.js";

/** Where a line comes from, and the words written across it. */
interface Origin {
  readonly shape: Shape;
  readonly label: string;
}

interface Walk {
  readonly point: Point;
  readonly heading: Direction;
  readonly label: string;
  /** Cells since the last piece of line. */
  readonly gap: number;
}

const isVertical = (direction: Direction): boolean => direction === "up" || direction === "down";

/** Follows the lines of a drawing between the shapes that are states. */
export class Tracer {
  constructor(
    private readonly grid: Grid,
    private readonly shapes: readonly Shape[],
  ) {}

  /** A vertical line may miss a word by a column. */
  private shapeAt(point: Point, heading: Direction): Shape | undefined {
    const near =
      isVertical(heading) && this.grid.charAt(point) === " " ? [moved(point, "left"), moved(point, "right")] : [];
    return [point, ...near].map((each) => this.shapes.find((shape) => contains(shape, each))).find(Boolean);
  }

  /** What an arrowhead points at. */
  targetOf(head: Point, direction: Direction): Shape | undefined {
    for (let distance = 1; distance <= (isVertical(direction) ? 2 : 4); distance++) {
      const point = moved(head, direction, distance);
      const shape = this.shapeAt(point, direction);
      if (shape || (this.grid.charAt(point) !== " " && this.grid.headAt(point) !== direction)) return shape;
    }
    return undefined;
  }

  /** Whether an arrowhead only shows which way a longer line runs. */
  isOnLine(head: Point, direction: Direction): boolean {
    return this.grid.hasArm(moved(head, direction), OPPOSITE[direction]);
  }

  /** Walks back from an arrowhead along every branch of its line. */
  originsOf(head: Point, direction: Direction): Origin[] {
    const origins: Origin[] = [];
    const seen = new Set<string>();
    const sideways = DIRECTIONS.filter(
      (each) => isVertical(each) !== isVertical(direction) && this.grid.hasArm(moved(head, each), OPPOSITE[each]),
    );
    const back = OPPOSITE[direction];
    const starts = this.grid.hasArm(moved(head, back), direction) || sideways.length === 0 ? [back] : sideways;
    const walks: Walk[] = starts.map((heading) => ({ point: moved(head, heading), heading, label: "", gap: 0 }));
    for (const walk of walks) {
      const key = `${walk.point.x} ${walk.point.y} ${walk.heading}`;
      if (seen.has(key)) continue;
      seen.add(key);
      const shape = this.shapeAt(walk.point, walk.heading);
      if (shape) origins.push({ shape, label: walk.label });
      else walks.push(...this.onward(walk));
    }
    return origins;
  }

  private onward({ point, heading, label, gap }: Walk): Walk[] {
    const { grid } = this;
    const go = (next: Direction, change?: Partial<Walk>): Walk => ({
      point: moved(point, next),
      heading: next,
      label,
      gap: 0,
      ...change,
    });
    const run = grid.runAt(point);
    if (run) return [go(heading, { label: label.includes(run.text) ? label : `${run.text} ${label}`.trim() })];
    const head = grid.headAt(point);
    // A head that points the way we are walking leads to another state, not from it.
    if (head) return head === OPPOSITE[heading] ? [go(heading)] : [];
    if (!grid.hasArm(point, OPPOSITE[heading])) {
      const isCrossing = grid.charAt(point) !== " " && grid.hasArm(moved(point, heading), OPPOSITE[heading]);
      const mayJump = grid.charAt(point) === " " && gap < (isVertical(heading) ? 0 : 3);
      if (isCrossing || mayJump) return [go(heading, { gap: gap + 1 })];
      // A vertical line is often a column out from one row to the next.
      const shifted =
        isVertical(heading) && grid.charAt(point) === " " && gap === 0
          ? [moved(point, "left"), moved(point, "right")]
          : [];
      const beside = shifted.find((each) => grid.hasArm(each, OPPOSITE[heading]));
      if (beside) return [{ point: beside, heading, label, gap: 0 }];
      // A line that ends on the side of another joins it, and text is read downwards.
      const joined = gap === 0 ? DIRECTIONS.filter((each) => each !== "down" && grid.hasArm(point, each)) : [];
      return joined.map((each) => go(each));
    }
    const arms = DIRECTIONS.filter((each) => each !== OPPOSITE[heading] && grid.hasArm(point, each));
    if (grid.charAt(point) !== "+") return arms.map((each) => go(each));
    const isDrawn = (each: Direction): boolean => {
      const next = moved(point, each);
      return grid.hasArm(next, OPPOSITE[each]) || grid.headAt(next) !== undefined;
    };
    const drawn = arms.filter(isDrawn);
    // With one line in and one out it is a corner, and nothing beside it is joined.
    return (drawn.length > 0 && !this.shapeAt(moved(point, "up"), "left") ? drawn : arms).map((each) => go(each));
  }
}
