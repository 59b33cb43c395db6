import { flowOf } from "../../../analysis/dataflow/flow.js";
import { itemSlot, type Slot } from "../../../analysis/dataflow/slots.js";
import { unique, uniqueBy } from "../../../model/collections.js";
import type { Design, Operation } from "../../../model/design.js";
import { type Item, listOf, parseList } from "../../../model/lists.js";
import type { Row, Value } from "../../../model/sql.js";
import { allSteps, sqlOfStep } from "../../../model/steps.js";
import { allExpressions } from "../../../sql/walk.js";
import type { Start } from "../data/world.js";
import type { ParameterDimension } from "./dimensions.js";

/** The lists worth sending in a parameter: one item, two in both orders, one twice, none. */

/** Where a list's items are taken apart. */
interface ListUse {
  readonly operation: Operation;
  readonly slot: Slot;
  /** None where an item is one value. */
  readonly fields: readonly string[];
}

type Choices = Pick<ParameterDimension, "role" | "values">;

/** Whether it stands alone in `IN (...)`, and is compared with nothing elsewhere. */
function isOnlySearched({ steps }: Operation, name: string): boolean {
  const all = allSteps(steps).flatMap((step) => sqlOfStep(step).flatMap(allExpressions));
  const isOwn = (expr: (typeof all)[number] | undefined): boolean => expr?.kind === "variable" && expr.name === name;
  const isCompared = all.some((expr) => expr.kind === "binary" && [expr.left, expr.right].some(isOwn));
  return !isCompared && all.some((expr) => expr.kind === "in" && expr.list.length === 1 && isOwn(expr.list[0]));
}

/** Undefined for a parameter that is no list, neither here nor for a consumer that it is passed on to. */
export function listUseOf(design: Design, first: Operation, parameter: string): ListUse | undefined {
  const holders = [{ operation: first, name: parameter }];
  for (const { operation, name } of holders) {
    const { parameters, assignments } = flowOf(operation, design);
    const slot = parameters.get(name) ?? "";
    const loops = allSteps(operation.steps).flatMap((step) =>
      step.kind === "forItems" && step.value.kind === "variable" && step.value.name === name ? step : [],
    );
    if (loops.length > 0 || isOnlySearched(operation, name))
      return { operation, slot, fields: unique(loops.flatMap(({ fields }) => fields)) };
    const sent = assignments.flatMap(({ how, term, slot: field }) =>
      how === "publish" && term.slots.includes(slot) ? field : [],
    );
    for (const consumer of sent.length > 0 ? design.operations : []) {
      for (const [field, own] of flowOf(consumer, design).parameters) {
        const isKnown = holders.some((other) => other.operation === consumer && other.name === field);
        if (sent.includes(own) && !isKnown) holders.push({ operation: consumer, name: field });
      }
    }
  }
  return undefined;
}

/** The first choice of each field, then a second item that names something else, then one change at a time. */
function itemsIn(parts: readonly (Choices & { readonly field?: string })[], start: Start): Item[] {
  const choices = parts.map(({ values }) => unique(values(start)));
  const build = (pick: (at: number) => number): Item => {
    const values = choices.map((own, at): Value => own[pick(at)] ?? own[0] ?? null);
    if (parts[0]?.field === undefined) return values[0] ?? null;
    return Object.fromEntries(parts.map(({ field }, at) => [field, values[at]]));
  };
  const hasIdentity = parts.some(({ role }) => role === "identity");
  const second = build((at) => Number(!hasIdentity || parts[at]?.role === "identity"));
  const others = choices.flatMap((own, changed) => own.map((_, index) => build((at) => (at === changed ? index : 0))));
  return [build(() => 0), second, ...others];
}

/** `choicesAt` gives the choices for one value, as for a parameter. */
export function listChoices({ slot, fields }: ListUse, choicesAt: (slot: Slot) => Choices): Choices {
  // What names a row comes first, since an item stands for its first field in `IN (...)`.
  const parts = (fields.length > 0 ? fields : [undefined])
    .map((field) => ({ field, ...choicesAt(field === undefined ? slot : itemSlot(slot, field)) }))
    .sort((a, b) => Number(b.role === "identity") - Number(a.role === "identity"));
  const values = (start: Start): Value[] => {
    const [a = null, b = null, ...others] = itemsIn(parts, start);
    return unique([[a], [a, b], [b, a], [a, a], [], ...others.map((item) => [item])].map(listOf));
  };
  return { role: "list", values };
}

/** Tells requests apart by how many items their lists have, and how many different ones. */
export function listShapes(dimensions: readonly ParameterDimension[], params: Row): string {
  const lists = dimensions.flatMap(({ name, role }) => (role === "list" ? [parseList(params[name]) ?? []] : []));
  return lists.map((items) => `${items.length}:${uniqueBy(items, (item) => JSON.stringify(item)).length}`).join();
}

/** The request with its lists the other way round, where that differs. */
export function withListsReversed(params: Row): Row[] {
  const reversed = Object.entries(params).flatMap(([name, value]) => {
    const other = parseList(value)?.toReversed();
    return other && listOf(other) !== value ? [[name, listOf(other)]] : [];
  });
  return reversed.length > 0 ? [{ ...params, ...Object.fromEntries(reversed) }] : [];
}
