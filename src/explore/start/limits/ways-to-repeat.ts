import { columnSlot } from "../../../analysis/dataflow/slots.js";
import { named } from "../../../model/design.js";
import type { Row } from "../../../model/sql.js";
import { historyOf } from "../../observed/writes.js";
import type { Lab, Scope } from "../../prepared-design.js";
import { type Layers, loadValid, slice } from "../data/data.js";
import { givenTables } from "../data/given-tables.js";
import { Filler } from "../data/placeholder-rows.js";
import { dataAfter, scopeOfSent, sentTo } from "../paths/unknowns.js";
import { Lap, MOST_FILLERS, type Renewal, type Repetition, type Round, runOf } from "./repetition.js";

/** The ways to repeat a request: as it is, once its first run has made its rows, and with each of `renewals`. */
function* lapsOf(lab: Lab, sent: Round, renewals: readonly Renewal[]): Generator<Repetition> {
  const trail = runOf(lab, sent);
  const { committed } = sent.world.database;
  const removes = (table: string): boolean =>
    committed.rows(table).some(({ id }) => !trail?.world.database.committed.rows(table).some((row) => row.id === id));
  if (!trail || committed.tables().some(removes)) return;
  const { layers: after } = dataAfter(lab, sent, trail, "lap", false);
  yield new Lap(lab, sent, trail, after, undefined, false).repeated;
  // A row that requests made cannot be copied without what its making did elsewhere.
  const changesMadeRow = ({ slots }: Renewal): boolean =>
    historyOf(trail).writes.some(
      ({ kind, subject, before, id }) =>
        kind === "row" &&
        !givenTables(lab).has(subject) &&
        committed.rows(subject).some((row) => row.id === id) &&
        Object.keys(before ?? {}).some((name) => slots.includes(columnSlot(subject, name))),
    );
  for (const renewal of renewals.filter((one) => !changesMadeRow(one)))
    yield new Lap(lab, sent, trail, after, renewal, false).repeated;
  const once = dataAfter(lab, sent, trail, "once", false).layers;
  const there = sentTo(lab, sent, once);
  const again = there && { ...sent, ...there };
  const second = again && !sent.next && runOf(lab, again);
  if (!again || !second) return;
  const lap = new Lap(lab, again, second, dataAfter(lab, again, second, "lap", false).layers, undefined, true);
  yield (times) => (times === 1 ? once : lap.repeated(times - 1));
}

/** First with the polls keeping up: a backlog of many rows makes every race huge, so it is left only to reach a limit on it. */
export function* repetitionsOf(lab: Lab, sent: Round, renewals: readonly Renewal[]): Generator<Repetition> {
  const polls = scopeOfSent(lab, sent).operations.filter(
    (operation) => operation.trigger.kind === "poll" && operation !== sent.operation,
  );
  if (polls.length > 0) yield* lapsOf(lab, { ...sent, polls }, renewals);
  yield* lapsOf(lab, sent, renewals);
}

/** More rows like one of a table that no operation fills. */
export function moreRowsLike(lab: Lab, layers: Layers, scope: Scope, table: string, row: Row): Repetition {
  return (times) => {
    if (times > MOST_FILLERS) return "too many";
    const [entity, start] = [named(lab.design.entities, table), slice(layers, scope)];
    const filler = new Filler(lab, start);
    for (let index = 0; entity && index < times; index++)
      filler.add(entity, row, filler.distinct(entity, row, row, index), index);
    const loaded = loadValid(lab, filler.into(start), scope);
    return loaded && { top: loaded.start, below: layers };
  };
}
