import { unique } from "../model/collections.js";
import type { DeletionBranch, Exhibit, Matrix, MatrixCell } from "../model/exhibit.js";
import { counted } from "../model/wording.js";
import { firstOf } from "./wording.js";

export const CORNER = "from \\ to";

export const CELL_WORDS = { allowed: "yes", guarded: "if", illegal: "-" } as const;

export const CELL_LEGEND = "yes: allowed, if: guarded, -: illegal";

export function listingLegend(statesLeftOut: number): string {
  return `${statesLeftOut ? `and ${counted(statesLeftOut, "more state")}; ` : ""}if: guarded; any other move is illegal`;
}

/** The transitions of a lifecycle, by the state that they leave and then by the one that they enter. */
export function cellsOf({ states, transitions }: Matrix): Map<string, Map<string, MatrixCell>> {
  const cells = new Map(states.map((state) => [state, new Map<string, MatrixCell>()]));
  for (const cell of transitions) cells.get(cell.from)?.set(cell.to, cell);
  return cells;
}

export const ROLES = ["initial", "terminal", "flawed"] as const;

/** The roles of each state. */
export function rolesOf(matrix: Matrix): (state: string) => string[] {
  const roles = ROLES.map((role) => ({ role, states: new Set(matrix[role]) }));
  return (state) => roles.filter(({ states }) => states.has(state)).map(({ role }) => role);
}

/** A lifecycle too large for a grid: where each state leads, for the flawed states and the first of the others. */
export function successorRows(matrix: Matrix, most: number): { state: string; next: string[] }[] {
  const cells = cellsOf(matrix);
  const shown = new Set(unique([...matrix.flawed, ...matrix.states]).slice(0, most));
  return matrix.states
    .filter((state) => shown.has(state))
    .map((state) => ({
      state,
      next: [...(cells.get(state)?.values() ?? [])].map(({ to, status }) => (status === "guarded" ? `${to} (if)` : to)),
    }));
}

/** One branch of a deletion tree. `last` says, for it and each branch above it, whether no sibling follows. */
interface TreeRow {
  readonly branch: DeletionBranch;
  readonly last: readonly boolean[];
}

/** The first `most` branches, depth first. */
export function treeRows(branches: readonly DeletionBranch[], most: number): { rows: TreeRow[]; cut: boolean } {
  const rows: TreeRow[] = [];
  const visit = (level: readonly DeletionBranch[], above: readonly boolean[]): boolean =>
    level.every((branch, index) => {
      if (rows.length >= most) return false;
      const last = [...above, index === level.length - 1];
      rows.push({ branch, last });
      return visit(branch.children, last);
    });
  return { cut: !visit(branches, []), rows };
}

export function showsFlaw(exhibit: Exhibit): boolean {
  if (exhibit.kind === "matrix") return exhibit.flawed.length > 0;
  return exhibit.kind === "tree" && treeRows(exhibit.children, 100).rows.some(({ branch }) => branch.flawed);
}

export function isEmpty(exhibit: Exhibit): boolean {
  if (exhibit.kind === "table") return exhibit.rows.length === 0;
  return exhibit.kind === "list" && exhibit.items.length === 0;
}

/** At most `most` exhibits, in their order; those that show a flaw are the last to be left out. */
export function chooseExhibits(all: readonly Exhibit[], most: number): { shown: Exhibit[]; more: number } {
  const exhibits = all.filter((exhibit) => !isEmpty(exhibit));
  const kept = new Set(unique([...exhibits.filter(showsFlaw), ...exhibits]).slice(0, most));
  return { shown: exhibits.filter((exhibit) => kept.has(exhibit)), more: exhibits.length - kept.size };
}

/** A lifecycle as a table: a grid of every pair up to `mostInGrid` states, and past that a row for each state. */
export function gridOf(
  matrix: Matrix,
  mostInGrid: number,
  mostRows: number,
): { columns: string[]; rows: string[][]; legend: string } {
  const { states } = matrix;
  const roles = rolesOf(matrix);
  const named = (state: string): string => (roles(state).length ? `${state} (${roles(state).join(", ")})` : state);
  if (states.length > mostInGrid) {
    const rows = successorRows(matrix, mostRows).map(({ state, next }) => [named(state), firstOf(next, 20).join(", ")]);
    return { columns: ["from", "to"], rows, legend: listingLegend(states.length - rows.length) };
  }
  const cells = cellsOf(matrix);
  const word = (from: string, to: string): string => CELL_WORDS[cells.get(from)?.get(to)?.status ?? "illegal"];
  const rows = states.map((from) => [named(from), ...states.map((to) => word(from, to))]);
  return { columns: [CORNER, ...states], rows, legend: CELL_LEGEND };
}
