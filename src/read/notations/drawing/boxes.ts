import { type Direction, type Grid, moved, type Point, type Run } from "./grid.js";

/** What a line may start or end at: a box with its first words, or words on their own. */
export interface Shape {
  readonly run: Run;
  readonly boxed: boolean;
  readonly left: number;
  readonly right: number;
  readonly top: number;
  readonly bottom: number;
}

const MAX_PADDING = 30;
const MAX_HEIGHT = 8;
const CORNER = /[+┌┐└┘╭╮╰╯╔╗╚╝┏┓┗┛]/;

/** The first point from `start` on that passes the test, with nothing but spaces and words before it. */
function seek(
  grid: Grid,
  start: Point,
  direction: Direction,
  limit: number,
  test: (point: Point) => boolean,
): Point | undefined {
  for (let distance = 1; distance <= limit; distance++) {
    const point = moved(start, direction, distance);
    if (test(point)) return point;
    if (grid.charAt(point).trim() && !/\p{Extended_Pictographic}|[-•/]/u.test(grid.charAt(point))) return undefined;
  }
  return undefined;
}

function boxAround(grid: Grid, run: Run): Shape | undefined {
  const start = { x: run.left, y: run.y };
  const isSide = (point: Point): boolean => grid.hasArm(point, "up") && grid.hasArm(point, "down");
  const isEdge = (point: Point): boolean =>
    [point, moved(point, "right"), moved(point, "left")].filter(
      (each) => grid.hasArm(each, "left") || grid.hasArm(each, "right"),
    ).length > 1;
  const left = seek(grid, start, "left", MAX_PADDING, isSide)?.x;
  const right = seek(grid, { x: run.right, y: run.y }, "right", MAX_PADDING, isSide)?.x;
  const top = seek(grid, start, "up", 2, isEdge)?.y;
  const bottom = seek(grid, start, "down", MAX_HEIGHT, isEdge)?.y;
  if (left === undefined || right === undefined || top === undefined || bottom === undefined) return undefined;
  // Hand-drawn boxes are often a column out.
  const cornerAt = (y: number): number | undefined =>
    [left, left - 1, left + 1].find((x) => CORNER.test(grid.charAt({ x, y })));
  const isTight = run.left - left < 12 || Math.abs(run.left - left - (right - run.right)) < 4;
  return cornerAt(top) !== undefined && cornerAt(bottom) !== undefined && isTight
    ? { run, boxed: true, left: Math.min(left, cornerAt(top) ?? left), right, top, bottom }
    : undefined;
}

export function contains(shape: Shape, { x, y }: Point): boolean {
  return x >= shape.left && x <= shape.right && y >= shape.top && y <= shape.bottom;
}

/** The other lines of text in a box only describe it. */
export function shapesOf(grid: Grid): Shape[] {
  const shapes: Shape[] = [];
  for (const run of grid.runs) {
    if (shapes.some((shape) => shape.boxed && contains(shape, { x: run.left, y: run.y }))) continue;
    shapes.push(
      boxAround(grid, run) ?? { run, boxed: false, left: run.left, right: run.right, top: run.y, bottom: run.y },
    );
  }
  return shapes;
}
