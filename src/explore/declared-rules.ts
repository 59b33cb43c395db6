import type { DeclaredMirror } from "../analysis/state/declared-mirrors.js";
import type { Invariant } from "../model/design.js";
import { type Mirror, primaryKeyOf } from "../model/entity.js";
import type { Row, Value } from "../model/sql.js";
import { ask } from "../simulate/ask.js";
import { compareValues } from "../simulate/expression/index.js";
import type { Machine } from "../simulate/machine.js";
import type { World } from "../simulate/world.js";
import type { WrongMirror } from "./observed/anomaly.js";

/** What the design itself says must hold of its data. */

/** The rows that break an invariant. */
export function offenders(machine: Machine, world: World, { never }: Pick<Invariant, "never">): readonly Row[] {
  return ask(machine, world, never);
}

/** The source's answer, unless the copy agrees with it. A copy of several columns may hold any one of them. */
function disagreement(
  machine: Machine,
  world: World,
  { query }: Mirror,
  variables: Row,
  actual: Value,
): { expected: Value } | undefined {
  const answers = Object.values(ask(machine, world, query, variables)[0] ?? { none: null });
  const agrees = answers.some((answer) => compareValues(answer, actual) === 0 || (answer === null && actual === 0));
  return agrees ? undefined : { expected: answers[0] ?? null };
}

/** The rows and entries that disagree with their source. An absent entry agrees with anything. */
export function wrongMirrors(machine: Machine, world: World, mirrors: readonly DeclaredMirror[]): WrongMirror[] {
  return mirrors.flatMap((mirror): WrongMirror[] => {
    if ("resource" in mirror) {
      return [...world.cells.values()].flatMap((cell) => {
        if (cell.resource !== mirror.resource.name || cell.value === null) return [];
        const wrong = disagreement(machine, world, mirror, { key: cell.key[0] ?? null }, cell.value);
        return wrong ? [{ mirror, key: cell.key, cell, actual: cell.value, ...wrong }] : [];
      });
    }
    return world.database.committed.rows(mirror.entity.name).flatMap(({ values: row }) => {
      const actual = row[mirror.column] ?? null;
      const wrong = disagreement(machine, world, mirror, row, actual);
      return wrong
        ? [{ mirror, key: primaryKeyOf(mirror.entity).map((column) => row[column] ?? null), row, actual, ...wrong }]
        : [];
    });
  });
}
