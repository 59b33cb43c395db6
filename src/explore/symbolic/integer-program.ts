/** The cheapest whole moves that meet some rows. The same few systems come up under many names, so each is solved once. */
import { type Constraint, solve as simplex } from "yalps";
import { remembered } from "../../model/collections.js";

const MOST_BRANCHES = 4000;
const MOST_KEPT = 5000;

/** The sum of some moves, each by its place and with its factor, is at least the bound, or exactly that. */
export interface ProgramRow {
  readonly factors: readonly (readonly [at: number, factor: number])[];
  readonly bound: number;
  readonly isExact: boolean;
}

/** False where there are none. */
type Moves = readonly number[] | false | "gave up";

function solved(rows: readonly ProgramRow[], costs: readonly number[]): Moves {
  const constraints = rows.map(({ bound, isExact }, index): [number, Constraint] => [
    index,
    isExact ? { equal: bound } : { min: bound },
  ]);
  const columns = costs.map((): [number, number][] => []);
  for (const [index, { factors }] of rows.entries())
    for (const [at, factor] of factors) columns[at]?.push([index, factor]);
  // The method knows no negative numbers, so each unknown has a move up and a move down.
  const variables = columns.flatMap((column, at) =>
    [1, -1].map((sign): [{ at: number; sign: number }, [unknown, number][]] => [
      { at, sign },
      [...column.map(([row, factor]): [unknown, number] => [row, sign * factor]), ["cost", costs[at] ?? 0]],
    ]),
  );
  const solution = simplex<{ at: number; sign: number }, unknown>(
    { direction: "minimize", objective: "cost", constraints, variables, integers: true },
    { maxIterations: MOST_BRANCHES, precision: 1e-7 },
  );
  if (Number.isNaN(solution.result)) return solution.status === "timedout" && "gave up";
  const moves = costs.map(() => 0);
  for (const [{ at, sign }, move] of solution.variables) moves[at] = (moves[at] ?? 0) + sign * Math.round(move);
  return moves;
}

const known = new Map<string, Moves>();

/** `costs` has that of a move by one, for each place. */
export function cheapestMoves(rows: readonly ProgramRow[], costs: readonly number[]): Moves {
  let key = costs.join();
  for (const { factors, bound, isExact } of rows) key += `;${factors}${isExact ? "=" : ">"}${bound}`;
  if (known.size >= MOST_KEPT) known.clear();
  return remembered(known, key, () => solved(rows, costs));
}
