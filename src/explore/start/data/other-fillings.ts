/**
 * The first rows as they could also be: made with another plan or flag, or edited before the rows that copy from them
 * were made. Requests aim at a table's first row, so a later row that differs in this way is seldom followed.
 */
import { footprintOf, tablesWritten } from "../../../analysis/access/footprint.js";
import { columnSlot, partsOf, type Slot } from "../../../analysis/dataflow/slots.js";
import { firstOf, unique } from "../../../model/collections.js";
import type { Lab } from "../../prepared-design.js";
import type { PathSearch } from "../paths/path-search.js";
import type { Witness } from "../witness.js";
import type { Layers } from "./data.js";
import type { ReachedData } from "./data-after-runs.js";
import { decidesElsewhere } from "./data-outline.js";
import { type Advance, advanceBy, filling } from "./filling.js";

/** For each first row. */
const MOST_FILLINGS = 12;
const MOST_DEPARTURES = 2;

function isCopied({ usage }: Lab, slot: Slot): boolean {
  const isCopy = (other: Slot): boolean =>
    partsOf(other).owner !== partsOf(slot).owner && usage.writesTo(other).some(({ term }) => term.slots.includes(slot));
  return decidesElsewhere(usage, slot) && usage.domainOf(slot).slots.some(isCopy);
}

export class OtherFillings {
  private readonly editors: readonly { readonly search: PathSearch; readonly table: string }[];

  constructor(
    private readonly lab: Lab,
    private readonly searches: readonly PathSearch[],
    private readonly variantsOf: (witness: Witness) => Witness[],
  ) {
    this.editors = searches.flatMap((search) =>
      [...footprintOf(search.operation, lab.design).updates]
        .filter(([table, columns]) => [...columns].some((name) => isCopied(lab, columnSlot(table, name))))
        .map(([table]) => ({ search, table })),
    );
  }

  private departuresFrom({ search, witness, layers }: Advance): Advance[] {
    const { inserts } = footprintOf(search.operation, this.lab.design);
    const edits = this.editors
      .filter(({ table }) => inserts.has(table))
      .flatMap(({ search: editor }) => {
        const edit = editor.witnessesIn(layers).find(({ acts, endsOk }) => acts && endsOk);
        return (edit ? [edit, ...this.variantsOf(edit)] : []).flatMap((each) => advanceBy(editor, each) ?? []);
      });
    return [...this.variantsOf(witness).flatMap((each) => advanceBy(search, each) ?? []), ...edits];
  }

  /** Those who build on these tables, with those who make what else they need. */
  private buildersOn(tables: readonly string[]): PathSearch[] {
    const above = this.searches.filter(({ scope }) => tables.some((table) => scope.tables.includes(table)));
    const needed = new Set(above.flatMap(({ scope }) => scope.tables));
    return this.searches.filter(({ operation }) =>
      [...footprintOf(operation, this.lab.design).inserts].some((table) => needed.has(table)),
    );
  }

  private *from(advance: Advance, departures: number): Generator<Layers> {
    for (const { search, layers } of this.departuresFrom(advance)) {
      const builders = this.buildersOn(tablesWritten(footprintOf(search.operation, this.lab.design)));
      const rest = filling(this.lab, layers, builders);
      yield rest.at(-1)?.layers ?? layers;
      for (const next of departures > 1 ? rest : []) yield* this.from(next, departures - 1);
    }
  }

  placesAfter(advance: Advance): ReachedData[] {
    const fillings = firstOf(this.from(advance, MOST_DEPARTURES), MOST_FILLINGS);
    if (fillings.length === 0) return [];
    const { tables } = advance.search.scope;
    const changed = unique([...tables, ...this.buildersOn(tables).flatMap(({ scope }) => scope.tables)]);
    return fillings.map((layers) => ({ layers, changed, depth: 1 }));
  }
}
