import { memoised, remembered } from "../../model/collections.js";
import type { Given } from "../../model/design.js";
import type { Row } from "../../model/sql.js";
import { comparePrefix, keyOfValues } from "../expression/values.js";
import { freshToken, serialParts, serialValue } from "../generated.js";
import { areRivals, takenRefusal, uniqueValues, valuesOf } from "./indexes.js";
import { keyOnlyIn, orphanRefusal } from "./references.js";
import { Refused } from "./refusal.js";
import type { Schema } from "./schema.js";
import { Committed, inNameOrder, RowList } from "./snapshot.js";
import type { State } from "./state.js";
import { inKeyOrder, NO_REQUEST, type Table } from "./table.js";

/** How many serial keys of this table the rows have used up. */
export function serialsUsed(table: Table, rows: readonly Row[]): number {
  let most = 0;
  for (const row of rows) {
    for (const name in row) {
      const part = serialParts(row[name] ?? null);
      if (part?.tableIndex === table.position) most = Math.max(most, part.count);
    }
  }
  return most;
}

function loadTable(table: Table, rows: readonly Row[]): { list: RowList; serials: number } {
  let serials = serialsUsed(table, rows);
  let tokens = 0;
  const environment = { ...NO_REQUEST, uuid: (): string => freshToken(`${table.name} ${++tokens}`) };
  const places = new Set<string>();
  const versions = rows.map((row) => {
    const values = table.complete(
      (name) => (Object.hasOwn(row, name) ? row[name] : undefined),
      environment,
      () => serialValue(table.position, ++serials),
    );
    table.validate(values);
    const version = table.version(
      table.freeId(values, (place) => places.has(place)),
      values,
    );
    places.add(version.place);
    return version;
  });
  for (const index of table.indexes) {
    const claims = versions.map((row) => uniqueValues(index, row.values)).filter((values) => values !== undefined);
    if (new Set(claims.map(keyOfValues)).size < claims.length) throw new Refused(takenRefusal(index));
  }
  for (const rivalry of table.rivalries) {
    for (const [at, { values }] of versions.entries()) {
      rivalry.valuesOf(values);
      if (versions.slice(0, at).some((other) => areRivals(rivalry, values, other.values)))
        throw new Refused(rivalry.refusal);
    }
  }
  return { list: new RowList(table, versions.sort(inKeyOrder)), serials };
}

function checkReferences(table: Table, committed: Committed): void {
  const rows = committed.rows(table.name);
  for (const key of table.schema.keysFrom(table)) {
    const parents = committed.rows(key.parent.name).map((row) => valuesOf(row.compared, key.parentColumns));
    const known = new Set(parents.map((values) => keyOfValues(values)));
    for (const row of rows) {
      const wanted = keyOnlyIn(key.columns, row.compared);
      if (!wanted || known.has(keyOfValues(wanted))) continue;
      // A column with no type may hold as text what its parent holds as a number.
      if (!parents.some((values) => comparePrefix(values, wanted) === 0)) throw new Refused(orphanRefusal(key));
    }
  }
}

/** Most starts differ from the last in one table, so each list of rows is read once. */
const loadedRows = memoised((table: Table) => memoised((rows: readonly Row[]) => loadTable(table, rows)));

const statesOf = memoised((_: Schema) => new Map<string, State<never>>());

/** Throws a refusal when the rows break a constraint. Equal rows give the very same state. */
export function load(schema: Schema, tables: Given["tables"]): State<never> {
  const sequences = new Map<string, number>();
  const lists: RowList[] = [];
  for (const name in tables) {
    const rows = tables[name];
    if (!rows?.length) continue;
    const { list, serials } = loadedRows(schema.table(name))(rows);
    lists.push(list);
    if (serials > 0) sequences.set(name, serials);
  }
  const committed = new Committed(schema.names, lists.toSorted(inNameOrder));
  const key = sequences.size > 0 ? `${committed.exactKey} ${[...sequences]}` : committed.exactKey;
  return remembered(statesOf(schema), key, () => {
    for (const { table } of lists) checkReferences(table, committed);
    return { committed, transactions: [], sequences, notes: [], held: [] };
  });
}
