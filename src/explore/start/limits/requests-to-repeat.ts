import { footprintOf } from "../../../analysis/access/footprint.js";
import { flowOf } from "../../../analysis/dataflow/flow.js";
import { columnSlot, partsOf, type Slot } from "../../../analysis/dataflow/slots.js";
import { groupBy, memoised, unique, uniqueBy } from "../../../model/collections.js";
import { named, type Operation } from "../../../model/design.js";
import { primaryKeyOf } from "../../../model/entity.js";
import type { Row, Value } from "../../../model/sql.js";
import type { Lab } from "../../prepared-design.js";
import { formsOf } from "../../symbolic/data-formulas.js";
import { heldBy } from "../../symbolic/decisions.js";
import { constantOf, notNegative, plus } from "../../symbolic/linear.js";
import { approach } from "../../symbolic/solver.js";
import { type Layers, pastOf, rowsIn, rowsOf, slice } from "../data/data.js";
import { givenTables } from "../data/given-tables.js";
import type { Derivation, Explorer } from "../derive-by-running.js";
import { isOfSecondRun, solvedParams, traced } from "../paths/flip-decisions.js";
import { parameterDimensions } from "../paths/parameter-choices.js";
import type { PathSearch } from "../paths/path-search.js";
import { conditionsOf, type Sent, sentTo, withOpenAmounts, withValues } from "../paths/unknowns.js";
import { recipeFor } from "../recipes/recipe.js";
import { hasPublisher, type Witness } from "../witness.js";
import { laterKeysOf, withFreeLaterKeys } from "./later-keys.js";
import { withRoomFor } from "./raised-capacities.js";
import { afterOneRun, type Repetition } from "./repetition.js";
import { suppliersIn } from "./suppliers.js";
import { moreRowsLike, repetitionsOf } from "./ways-to-repeat.js";

/** The requests whose repeats could bring some data closer to a limit. */

const MOST_WRITERS = 4;
const MOST_ROWS_IN_TURN = 12;

/** The request with amounts as large as its guards allow, up to `most`, so that few repeats are needed. */
function enlarged(lab: Lab, sent: Sent, most: number): Sent | undefined {
  if (!formsOf(withOpenAmounts(lab, sent.operation, sent.params))) return undefined;
  const { params, runs } = traced(lab, sent);
  const amounts = Object.values(formsOf(params) ?? {}).flatMap(({ form }) => form ?? []);
  const own = (runs[0] ?? []).filter((decision) => !isOfSecondRun(decision));
  const wanted = amounts.map((form) => notNegative(plus(form, constantOf(most), -1)));
  const values = approach(wanted, [...conditionsOf(sent.layers), ...heldBy(own)], pastOf(sent.layers).values);
  return sentTo(lab, { ...sent, params: solvedParams(params, values) }, withValues(lab, sent.layers, values));
}

/** The request aimed at one after another of the rows that are there besides its own, the last first. */
function* onOtherRows(lab: Lab, { dimensions }: PathSearch, sent: Sent): Generator<Repetition> {
  for (const { name, existing } of dimensions.parameters) {
    const others = (existing?.(sent.start) ?? []).filter((value) => value !== sent.params[name]).reverse();
    if (others.length < 2 || others.length > MOST_ROWS_IN_TURN) continue;
    const afterOne = (layers: Layers | undefined, value: Value): Layers | undefined => {
      const next = layers && sentTo(lab, { ...sent, params: { ...sent.params, [name]: value } }, layers);
      return next && afterOneRun(lab, next);
    };
    yield (times) => (times > others.length ? undefined : others.slice(0, times).reduce(afterOne, sent.layers));
  }
}

/** A request that makes a row of the kind that one of another's parameters names. */
interface Maker {
  readonly maker: Operation;
  readonly making: Row;
  readonly parameter: string;
  readonly table: string;
  readonly column: string;
}

const insertersIn = memoised(({ lab, explorers }: Derivation) =>
  groupBy(
    explorers.flatMap(({ search, operation }) =>
      [...footprintOf(operation, lab.design).inserts].map((table) => ({ table, search })),
    ),
    ({ table }) => table,
  ),
);

/** The first few others that write what an operation reads, by themselves or through their consumers. */
const feedersIn = memoised((derivation: Derivation) => {
  const { lab, explorers } = derivation;
  const { conflicts } = lab;
  const written = explorers.flatMap(({ operation }, at) =>
    conflicts
      .withConsumers(operation)
      .flatMap((member) => [...conflicts.claimsOf(member).writes].map((claim) => ({ claim, at }))),
  );
  const writers = groupBy(written, ({ claim }) => claim);
  /** A published message cannot be repeated, but the request that led to it can. */
  const senderOf = (supplier: Operation): Operation => {
    const work = derivation.explorerOf(supplier)?.search.acting().filter(hasPublisher) ?? [];
    const senders = work.flatMap((witness) => recipeFor(lab, witness).at(-1)?.operation ?? []);
    return senders.find(({ trigger }) => trigger.kind === "request") ?? supplier;
  };
  return memoised((explorer: Explorer): Explorer[] => {
    const found = [...conflicts.claimsOf(explorer.operation).reads].flatMap((claim) => writers.get(claim) ?? []);
    const all = unique(found.map(({ at }) => at))
      .sort((a, b) => a - b)
      .flatMap((at) => explorers[at] ?? [])
      .filter((other) => other !== explorer);
    if (all.length <= MOST_WRITERS) return all;
    // Among many who spend from a shared wallet, the few who fill it must not be missed.
    const suppliers = suppliersIn(lab)(explorer.operation)
      .map(senderOf)
      .flatMap((each) => all.find(({ operation }) => operation === each) ?? []);
    return unique([...suppliers.slice(0, MOST_WRITERS / 2), ...all]).slice(0, MOST_WRITERS);
  });
});

function makersFor(derivation: Derivation, search: PathSearch, layers: Layers): Maker[] {
  const { lab } = derivation;
  const { design } = lab;
  const identities = search.dimensions.parameters.filter(({ role }) => role === "identity");
  return identities.flatMap(({ name: parameter, domain }) =>
    domain.slots.map(partsOf).flatMap(({ kind, owner: table, name: column }) => {
      const entity = kind === "column" ? named(design.entities, table) : undefined;
      if (!entity || primaryKeyOf(entity).at(-1) !== column || !search.scope.tables.includes(table)) return [];
      const makes = ({ operation }: PathSearch): boolean =>
        operation !== search.operation && operation.trigger.kind === "request";
      const other = insertersIn(derivation)
        .get(table)
        ?.find((each) => makes(each.search))?.search;
      const witness = other?.acting().find(({ endsOk }) => endsOk);
      if (!other || !witness) return [];
      const making = withFreeLaterKeys(lab, other.operation, other.aimed(slice(layers, other.scope), witness), layers);
      return [{ maker: other.operation, making, parameter, table, column }];
    }),
  );
}

/** With a second row of each kind that the request names, for a rival to be aimed at. */
export function withSpareRows(derivation: Derivation, { search }: Explorer, witness: Witness): Sent | undefined {
  const { lab } = derivation;
  const layers = makersFor(derivation, search, witness.layers).reduce((before, { maker, making, table }) => {
    const sent =
      rowsIn(before, table).length === 1 ? sentTo(lab, { operation: maker, params: making }, before) : undefined;
    return (sent && afterOneRun(lab, sent)) ?? before;
  }, witness.layers);
  return sentTo(lab, witness, layers);
}

/** A row made, and then the request aimed at it, again and again. */
function* afterMaking(derivation: Derivation, search: PathSearch, params: Row, layers: Layers): Generator<Repetition> {
  const { lab } = derivation;
  const { operation } = search;
  for (const { maker, making, ...target } of makersFor(derivation, search, layers)) {
    const scope = lab.scopeOfAll([maker, operation]);
    const round = sentTo(lab, { operation: maker, params: making, scope }, layers);
    const keys = parameterDimensions(lab, maker)
      .filter(
        ({ name, domain }) =>
          domain.slots.includes(columnSlot(target.table, target.column)) || laterKeysOf(lab, maker).includes(name),
      )
      .map(({ name, domain }) => ({ slots: domain.slots, value: making[name] ?? null }));
    if (round) yield* repetitionsOf(lab, { ...round, next: { operation, params, ...target } }, keys);
  }
}

/** The ways to repeat one request on the data of `sent`, which is `gap` away from its limit. */
function* repeatsOf(lab: Lab, search: PathSearch, params: Row, sent: Sent, gap: number): Generator<Repetition> {
  const { operation } = search;
  const renewals = search.dimensions.parameters
    .filter(({ role }) => role === "identity")
    .map(({ name, domain }) => ({ slots: domain.slots, value: params[name] ?? null }));
  const plain = sentTo(lab, { operation, params }, sent.layers);
  const large = plain && params !== sent.params ? enlarged(lab, plain, gap) : undefined;
  for (const each of [large, plain]) if (each) yield* repetitionsOf(lab, each, renewals.toReversed());
  const roomy = plain && withRoomFor(lab, plain, gap);
  if (roomy) yield* repetitionsOf(lab, roomy, renewals.toReversed());
  if (plain && params === sent.params) yield* onOtherRows(lab, search, plain);
}

/** Whether one adds to a number that the other holds against something. */
function movesNumberOf({ conflicts, design, usage }: Lab, writer: Operation, reader: Operation): boolean {
  const isTested = (slot: Slot): boolean => usage.testsOf(slot).some(({ operation }) => operation === reader);
  return conflicts
    .withConsumers(writer)
    .some((member) =>
      flowOf(member, design).assignments.some(
        ({ slot, how }) => how !== "insert" && usage.isQuantity(slot) && isTested(slot),
      ),
    );
}

/** The requests of an operation that could be repeated on some data. */
function requestsOf({ search, operation }: Explorer, sent: Sent): Row[] {
  const start = slice(sent.layers, search.scope);
  const working = search.acting().filter(({ endsOk }) => endsOk);
  const aimed = working.slice(0, 2).map((witness) => search.aimed(start, witness));
  // One that names a row by another key may be aimed at another row than the limit's. As it was sent, it names the first.
  const asSent = uniqueBy(working, ({ path }) => path)
    .slice(0, 2)
    .map(({ params }) => params);
  const all = operation === sent.operation ? [sent.params, ...aimed] : [...aimed, ...asSent];
  return uniqueBy(all, (params) => JSON.stringify(params)).filter((params) => !hasPublisher({ params }));
}

/**
 * What could bring the data closer, the likeliest first: the request itself, those that move a number which it tests,
 * requests on new rows, others that write what it reads, and more given rows.
 */
export function* waysCloser(
  derivation: Derivation,
  explorer: Explorer,
  sent: Sent,
  gap: number,
): Generator<Repetition> {
  const { lab } = derivation;
  const { scope } = explorer.search;
  const all = [explorer, ...feedersIn(derivation)(explorer)];
  const likeliest = all.filter((each) => each === explorer || movesNumberOf(lab, each.operation, explorer.operation));
  for (const each of likeliest)
    for (const params of requestsOf(each, sent)) yield* repeatsOf(lab, each.search, params, sent, Math.ceil(gap));
  const isNeedy = explorer.search.unreached.size > 0;
  for (const each of all) {
    const { search, operation } = each;
    const needsRows =
      each === explorer ||
      (isNeedy && likeliest.includes(each)) ||
      (footprintOf(operation, lab.design).inserts.size === 0 && !lab.weighsNumbers(operation));
    for (const params of requestsOf(each, sent)) {
      if (!likeliest.includes(each)) yield* repeatsOf(lab, search, params, sent, Math.ceil(gap));
      if (needsRows) yield* afterMaking(derivation, search, params, sent.layers);
    }
  }
  for (const table of scope.tables.filter((name) => givenTables(lab).has(name))) {
    for (const row of rowsOf(sent.start, table).slice(0, 1)) yield moreRowsLike(lab, sent.layers, scope, table, row);
  }
}
