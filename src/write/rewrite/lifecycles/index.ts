/** Writes transitions and lists of states where the lifecycle stands. */
import { groupBy } from "../../../model/collections.js";
import type { Lifecycle, Transition } from "../../../model/entity.js";
import type { TextEdit } from "../../../read/source.js";
import { itemsOf, type Node, type Pair, plainOf } from "../../../read/yaml/node.js";
import { type ChangeOf, listOf, transitionText } from "../../changes.js";
import { type Data, isMap } from "../../data.js";
import { lifecycleData, transitionData } from "../../entity-data.js";
import { type FormatValue, type Pages, type ParsedDesignFile, pageAt, type Writing } from "../parsed-file.js";
import { holds, withoutLines } from "../text.js";
import { removeItems, replaceItem } from "../yaml/edits.js";
import { reachOf } from "../yaml/entries.js";
import { drawnIn } from "./diagram.js";
import type { Drawing } from "./drawing.js";
import { addStateRows, listsOnly, tabledIn } from "./table.js";

type LifecycleChange = ChangeOf<"transitions" | "states">;

function entryOf(
  { entity, before }: LifecycleChange,
  key: string,
  value: Data | undefined,
  appends = false,
): FormatValue {
  return { path: ["entities", entity.name, "lifecycle", key], field: before.field, value, appends };
}

/** The pair that has this key of the lifecycle in the design format, if it is stated there. */
function statedAt(
  pages: Pages,
  change: LifecycleChange,
  key: string,
): { page: ParsedDesignFile; pair: Pair } | undefined {
  const reach = reachOf(pages, entryOf(change, key, undefined));
  return reach?.pair && reach.rest.length === 0 ? { page: reach.page, pair: reach.pair } : undefined;
}

function drawingOf(page: ParsedDesignFile, lifecycle: Lifecycle): Drawing | undefined {
  const block = page.markdown?.blocks.find(({ kind, span }) => kind !== "list" && holds(span, lifecycle.span));
  if (lifecycle.confidence === "suspected") return undefined;
  if (block?.kind === "fence") return drawnIn(page, block);
  return block?.kind === "table" ? tabledIn(page, block, lifecycle) : undefined;
}

/** Transitions that differ only in where they start are one item. */
function itemsFor(transitions: readonly Transition[]): Data[] {
  const plain = transitions.map((transition) => ({ ...transition, fromAny: false }));
  return [...groupBy(plain, (each) => transitionText({ ...each, from: "" })).values()].map(([first, ...rest]) => {
    const data = transitionData(first);
    if (!rest.length) return data;
    return { ...(isMap(data) && data), from: [first, ...rest].map(({ from }) => from), to: first.to };
  });
}

/** Each item that stands for a changed transition gives way to items for what is left of it. */
function changeItems(page: ParsedDesignFile, pair: Pair, { before, moves }: ChangeOf<"transitions">): TextEdit[] {
  const changed = new Map(moves.flatMap((move) => (move.before ? [[move.before, move.after]] : [])));
  const gone = new Set<Node>();
  const replaced = itemsOf(pair.value).flatMap((item) => {
    const own = before.transitions.filter(({ span }) => span.file === item.span.file && holds(item.span, span));
    if (!own.some((each) => changed.has(each))) return [];
    const [first, ...rest] = itemsFor(own.flatMap((each) => (changed.has(each) ? (changed.get(each) ?? []) : each)));
    if (first === undefined) gone.add(item);
    return first === undefined ? [] : replaceItem(page, pair, item, [first, ...rest]);
  });
  return replaced.length || !gone.size ? replaced : removeItems(page, pair, gone);
}

export function writeTransitions(pages: Pages, change: ChangeOf<"transitions">, inPlace: boolean): Writing[] {
  const stated = statedAt(pages, change, "transitions");
  if (stated) {
    const added = change.moves.flatMap(({ before, after }) => (after && !before ? [transitionData(after)] : []));
    if (added.length) return [entryOf(change, "transitions", added, true)];
    return [{ page: stated.page, edits: changeItems(stated.page, stated.pair, change) }];
  }
  const page = pageAt(pages, change.before.span);
  const edits = (inPlace && drawingOf(page, change.before)?.transitions(change.moves)) || [];
  if (edits.length) return [{ page, edits }];
  // Transitions in the design format take the place of all that are drawn.
  const { initial, terminal, transitions } = lifecycleData(change.after);
  return Object.entries({ initial, terminal, transitions }).map(([key, value]) => entryOf(change, key, value));
}

/** Adds states to, and takes them from, a table that lists them or a diagram that declares them. */
function listedInDocument(pages: Pages, { before, items }: ChangeOf<"states">): Writing[] {
  const placeOf = (name: Data | undefined) => {
    const span = before.states.find((state) => state.name === name && !state.implicit)?.span;
    const page = span && pageAt(pages, span);
    const tables = page?.markdown?.all("table").filter((table) => span && holds(table.span, span)) ?? [];
    const table = tables.find(({ rows }) =>
      rows.some((row) => span && holds(row.span, span) && listsOnly(row, String(name))),
    );
    return span && page && (table || drawingOf(page, before)?.mentions(span)) ? [{ span, page, table }] : [];
  };
  const removals = items.flatMap((item) => placeOf(item.before));
  const added = items.flatMap(({ after }) => (after === undefined ? [] : [String(after)]));
  const [home] = added.length && before.listed ? before.states.flatMap(({ name }) => placeOf(name)) : [];
  return [
    ...removals.map(({ page, span }) => ({ page, edits: [withoutLines(page.text, span)] })),
    ...(home?.table ? [{ page: home.page, edits: [addStateRows(home.page, home.table, added)] }] : []),
  ];
}

function markedInDocument(pages: Pages, change: ChangeOf<"states">): Writing[] {
  const { list, items, before } = change;
  if (list === "states") return listedInDocument(pages, change);
  const page = pageAt(pages, before.span);
  const drawing = drawingOf(page, before);
  if (list === "forbidden" || !drawing) return [];
  const edits = items.flatMap((item) =>
    drawing.mark(list, String(item.after ?? item.before), item.after !== undefined),
  );
  return edits.length ? [{ page, edits }] : [];
}

export function writeStates(pages: Pages, change: ChangeOf<"states">, inPlace: boolean): Writing[] {
  const { list, items, after } = change;
  const stated = statedAt(pages, change, list);
  const added = items.flatMap((item) => item.after ?? []);
  if (stated) {
    if (added.length) return [entryOf(change, list, added, true)];
    const names = new Set(items.map(({ before }) => JSON.stringify(before).toLowerCase()));
    const gone = itemsOf(stated.pair.value).filter((item) =>
      names.has(JSON.stringify(item.kind === "scalar" ? item.text.trim() : plainOf(item)).toLowerCase()),
    );
    if (gone.length) return [{ page: stated.page, edits: removeItems(stated.page, stated.pair, new Set(gone)) }];
  }
  const inDocument = inPlace && !stated ? markedInDocument(pages, change) : [];
  if (inDocument.length) return inDocument;
  // Forbidden pairs add up over all notations; any other list takes the place of theirs.
  const all = list === "forbidden" && !stated ? added : listOf(after, list);
  return [entryOf(change, list, list === "initial" && all.length === 1 ? all[0] : all)];
}
