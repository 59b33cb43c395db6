import { memoised } from "../../model/collections.js";
import { type Design, named } from "../../model/design.js";
import { primaryKeyOf } from "../../model/entity.js";
import type { Value } from "../../model/sql.js";
import type { StoredRow } from "../../simulate/database/types.js";
import type { Cells, Effect, Message, World } from "../../simulate/world.js";
import { type Fact, type Lens, masked } from "../observed/differences.js";
import { comparedEntry } from "./redis-entries.js";

export interface View {
  readonly facts: readonly Fact[];
  /** Equal for equal views. */
  readonly key: string;
}

function factOf(
  kind: Fact["kind"],
  subject: string,
  key: readonly Value[],
  entries: readonly (readonly [string, Value])[],
  where = "",
): Fact {
  const values = Object.fromEntries(entries.map(([name, value]) => [name, masked(value)]));
  const maskedKey = key.map(masked);
  return { kind, subject, key: maskedKey, values, text: JSON.stringify([kind, subject, maskedKey, values]) + where };
}

const effectFacts = memoised((effects: readonly Effect[]): Fact[] =>
  effects.filter(({ stands }) => stands).map(({ external, args }) => factOf("effect", external, args, [])),
);

/** A message that nothing consumes is an effect. On an at-least-once queue a second copy of it is no news. */
function messageFacts(design: Design, messages: readonly Message[]): Fact[] {
  const seen = new Set<string>();
  return messages.flatMap(({ queue, consumer, isDead, fields: { message_id: _, ...fields } }) => {
    const text = JSON.stringify([queue, fields]);
    const isCopy = seen.has(text) && named(design.queues, queue)?.delivery === "at-least-once";
    seen.add(text);
    return consumer !== undefined || isDead || isCopy ? [] : [factOf("message", queue, Object.values(fields), [])];
  });
}

/** Looks at worlds through one lens. What has not changed between two worlds is described once. */
export function viewer(design: Design, lens: Lens): (world: World) => View {
  const rowFacts = new WeakMap<StoredRow, Fact>();
  const rowFact = (table: string, row: StoredRow): Fact => {
    let fact = rowFacts.get(row);
    if (!fact) {
      const entity = named(design.entities, table);
      const key = (entity ? primaryKeyOf(entity) : []).map((column) => row.values[column] ?? null);
      fact = factOf(
        "row",
        table,
        key,
        Object.entries(row.values).filter(([column]) => !lens.hidesColumn(table, column)),
      );
      rowFacts.set(row, fact);
    }
    return fact;
  };
  const entryFacts = memoised((cells: Cells): Fact[] =>
    [...cells.values()]
      .filter(
        ({ resource, value }) => !lens.hidesResource(resource) && value !== named(design.resources, resource)?.initial,
      )
      .flatMap((cell) => {
        const { resource, instance } = cell;
        const family = named(design.resources, resource)?.redis;
        const entry = family ? comparedEntry(design, family, cell) : cell;
        if (!entry) return [];
        const fact = factOf(
          "entry",
          resource,
          entry.key,
          [["value", entry.value]],
          lens.tellsInstances ? `@${instance}` : "",
        );
        return family ? { ...fact, family } : fact;
      }),
  );
  return memoised(({ database: { committed }, cells, effects, messages }: World): View => {
    const facts: Fact[] = [];
    for (const table of committed.tables()) {
      if (!lens.hidesTable(table)) for (const row of committed.rows(table)) facts.push(rowFact(table, row));
    }
    facts.push(...entryFacts(cells), ...effectFacts(effects), ...messageFacts(design, messages));
    return {
      facts,
      key: facts
        .map(({ text }) => text)
        .sort()
        .join("\n"),
    };
  });
}

const EVERYTHING: Lens = {
  hidesTable: () => false,
  hidesColumn: () => false,
  hidesResource: () => false,
  tellsInstances: true,
};

const wholeViewer = memoised((design: Design) => viewer(design, EVERYTHING));

export function wholeView(design: Design, world: World): View {
  return wholeViewer(design)(world);
}
