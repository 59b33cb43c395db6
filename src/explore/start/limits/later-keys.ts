/**
 * One request stores a value, and another later copies it into a unique key: an invitation's email becomes a member's.
 * Two such rows can both go on only if they differ in it.
 */
import { flowOf } from "../../../analysis/dataflow/flow.js";
import { columnSlot, partsOf, type Slot } from "../../../analysis/dataflow/slots.js";
import { memoised } from "../../../model/collections.js";
import { named, type Operation } from "../../../model/design.js";
import type { Row } from "../../../model/sql.js";
import type { Lab } from "../../prepared-design.js";
import { nth } from "../data/column-values.js";
import { type Layers, rowsIn } from "../data/data.js";
import { parameterDimensions } from "../paths/parameter-choices.js";

interface LaterKey {
  readonly parameter: string;
  /** Where the value waits, and the column of the key. */
  readonly slots: readonly Slot[];
  readonly copier: Operation;
}

/** Of a key's columns, the one that tells its rows apart: the last, but rather one that refers to nothing. */
function tellsApart({ design }: Lab, slot: Slot): boolean {
  const { kind, owner, name } = partsOf(slot);
  const { keys = [], references = [] } = (kind === "column" && named(design.entities, owner)) || {};
  const isOwn = (column: string): boolean => !references.some(({ columns }) => columns.includes(column));
  return keys.some((key) => key.kind !== "index" && (key.columns.findLast(isOwn) ?? key.columns.at(-1)) === name);
}

const laterKeysIn = memoised((lab: Lab) =>
  memoised((maker: Operation): LaterKey[] => {
    const { parameters, assignments } = flowOf(maker, lab.design);
    return parameterDimensions(lab, maker).flatMap(({ name: parameter, role, domain }) => {
      const keys = role === "identity" ? domain.slots.filter((slot) => tellsApart(lab, slot)) : [];
      const homes = assignments.flatMap(({ how, slot, term }) =>
        how === "insert" && term.slots.includes(parameters.get(parameter) ?? "") ? slot : [],
      );
      return keys.flatMap((key) =>
        lab.usage.writesTo(key).flatMap(({ how, term, operation: copier }) => {
          const home = homes.find((slot) => slot !== key && term.slots.includes(slot));
          return how === "insert" && home ? { parameter, slots: [home, key], copier } : [];
        }),
      );
    });
  }),
);

const copiersIn = memoised(
  (lab: Lab) => new Set(lab.design.operations.flatMap((maker) => laterKeysIn(lab)(maker).map(({ copier }) => copier))),
);

/** Whether it makes a key of a value that another request has stored. */
export function copiesIntoKey(lab: Lab, operation: Operation): boolean {
  return copiersIn(lab).has(operation);
}

/** The parameters of a request that become keys later. */
export function laterKeysOf(lab: Lab, maker: Operation): string[] {
  return laterKeysIn(lab)(maker).map(({ parameter }) => parameter);
}

/** The request, with a value that no row has yet for each of those. One that refers to a row stays, if no other is left. */
export function withFreeLaterKeys(lab: Lab, maker: Operation, params: Row, layers: Layers): Row {
  const valuesAt = (slot: Slot) => rowsIn(layers, partsOf(slot).owner).map((row) => row[partsOf(slot).name] ?? null);
  const all = { ...params };
  for (const { parameter, slots } of laterKeysIn(lab)(maker)) {
    const taken = slots.flatMap(valuesAt);
    if (!taken.includes(params[parameter] ?? null)) continue;
    const [parent] = slots.map(partsOf).flatMap(({ owner, name }) =>
      (named(lab.design.entities, owner)?.references ?? []).flatMap(({ columns, parent, parentColumns }) => {
        const column = parentColumns[columns.indexOf(name)];
        return column ? columnSlot(parent, column) : [];
      }),
    );
    const { kind, offset } = lab.usage.domainOf(slots[0] ?? "");
    const choices = parent ? valuesAt(parent) : [...taken, null].map((_, index) => nth(kind, index + offset));
    all[parameter] = choices.find((value) => !taken.includes(value)) ?? params[parameter] ?? null;
  }
  return all;
}
