import { type Difference, isSameHome, masked } from "../../explore/observed/differences.js";
import type { Write } from "../../explore/observed/writes.js";
import { groupBy } from "../../model/collections.js";
import { type Design, named } from "../../model/design.js";
import { primaryKeyOf } from "../../model/entity.js";
import { hasMembers, holesIn } from "../../model/redis/keys.js";
import type { Value } from "../../model/sql.js";
import type { World } from "../../simulate/world.js";
import { notable } from "./phrases.js";
import { contentsText } from "./redis/phrases.js";
import { valueText } from "./value-text.js";

/** What is said of a value: a word or two, what it should be at the end, or what it keeps doing. */
export type ValueNote = string | { readonly shouldBe: string } | { readonly keeps: string };

/** The note that needs no label, since the finding says what is wrong. */
export const WRONG = "wrong";

export function shouldBe(note: ValueNote | undefined): string | undefined {
  return typeof note === "object" && "shouldBe" in note ? note.shouldBe : undefined;
}

/** A value that a timeline shows beside its moments. */
export interface Watched {
  /** The column, table, resource, external or queue. */
  readonly name: string;
  readonly label: string;
  /** Tells two of one label apart: the row's key. */
  readonly key?: readonly Value[];
  /** For a count, which is shown as so many more than at the start: how far it ends from what it should be. */
  readonly surplus?: number;
  read(world: World): string;
  /** Said where it last changes. */
  readonly note?: ValueNote;
}

const MOST_WATCHED = 2;

function sameKey(actual: readonly Value[], wanted: readonly Value[]): boolean {
  return actual.every((value, index) => value === wanted[index] || masked(value) === wanted[index]);
}

export function watchCell(
  design: Design,
  table: string,
  key: readonly Value[],
  column: string,
  note?: ValueNote,
): Watched {
  const entity = named(design.entities, table);
  const keyColumns = entity ? primaryKeyOf(entity) : [];
  const read = ({ database }: World): string => {
    const row = database.committed.rows(table).find(({ values }) =>
      sameKey(
        keyColumns.map((name) => values[name] ?? null),
        key,
      ),
    );
    return row ? valueText(row.values[column]) : "-";
  };
  return { name: column, label: column, key, read, note };
}

export function watchEntry(
  design: Design,
  resource: string,
  key: readonly Value[],
  note?: ValueNote,
  instance?: number,
): Watched {
  const { initial = null, redis } = named(design.resources, resource) ?? {};
  const label = named(design.entities, resource) ? `${resource} ${redis ? "key" : "entry"}` : resource;
  if (redis && hasMembers(redis) && redis.type !== "hash" && shouldBe(note) === undefined) {
    const parts = key.slice(0, holesIn(redis));
    return { name: resource, label, read: ({ cells }) => contentsText(redis, parts, cells), note };
  }
  const read = ({ cells }: World): string => {
    const cell = [...cells.values()].find(
      (other) =>
        other.resource === resource && sameKey(other.key, key) && (instance ?? other.instance) === other.instance,
    );
    return cell || initial !== null ? valueText(cell ? cell.value : initial) : "-";
  };
  return { name: resource, label, read, note };
}

export function watchRows(table: string, note?: ValueNote): Watched {
  return {
    name: table,
    label: `${table} rows`,
    surplus: 0,
    read: ({ database }) => String(database.committed.rows(table).length),
    note,
  };
}

export function watchSize(resource: string, note?: ValueNote): Watched {
  return {
    name: resource,
    label: `${resource} size`,
    read: ({ cells }) =>
      String([...cells.values()].filter((cell) => cell.resource === resource && cell.instance <= 0).length),
    note,
  };
}

export function watchWrite(
  design: Design,
  { event, subject, before, after }: Write,
  column: string,
  note?: ValueNote,
): Watched {
  if (event.kind === "write") return watchEntry(design, subject, event.cell.key, note, event.cell.instance);
  const entity = named(design.entities, subject);
  return watchCell(
    design,
    subject,
    (entity ? primaryKeyOf(entity) : []).map((name) => (after ?? before)?.[name] ?? null),
    column,
    note,
  );
}

function watchDifference(design: Design, difference: Difference, all: readonly Difference[]): Watched {
  const { kind, subject, key } = difference.fact;
  if (difference.kind === "changed") {
    const note = { shouldBe: valueText(difference.expected) };
    return kind === "row"
      ? watchCell(design, subject, key, difference.column, note)
      : watchEntry(design, subject, key, note);
  }
  if (kind === "entry") return watchEntry(design, subject, key, WRONG);
  const count = ({ effects, messages }: World): string =>
    String(
      kind === "effect"
        ? effects.filter(({ external, stands }) => external === subject && stands).length
        : messages.filter(({ queue }) => queue === subject).length,
    );
  const watched = kind === "row" ? watchRows(subject) : { name: subject, label: subject, read: count };
  const tally = (wanted: Difference["kind"]): number =>
    all.filter((other) => isSameHome(other.fact, difference.fact) && other.kind === wanted).length;
  const surplus = tally("extra") - tally("missing");
  return { ...watched, surplus, note: WRONG };
}

/** The values that show these differences best, with `first` before them. */
export function watchedFor(
  design: Design,
  differences: readonly Difference[],
  first: readonly Watched[] = [],
): Watched[] {
  const ranked = notable(differences).toSorted((a, b) => Number(b.kind === "changed") - Number(a.kind === "changed"));
  const all = [...first, ...ranked.map((difference) => watchDifference(design, difference, differences))];
  const alike = [...groupBy(all, ({ label, key }) => JSON.stringify([label, key?.map(masked)])).values()].slice(
    0,
    MOST_WATCHED,
  );
  const chosen = alike.map(([head, ...rest]) => (first.includes(head) ? (rest[0] ?? head) : head));
  const isAmbiguous = chosen[0]?.label === chosen[1]?.label;
  return chosen.map((watched) =>
    isAmbiguous && watched.key?.length
      ? { ...watched, label: `${watched.label} of ${watched.key.map(valueText).join("/")}` }
      : watched,
  );
}

/** A count, as so many more than at the start, where that is shorter to say. */
export function sinceStart(watched: Watched, worlds: readonly World[]): Watched {
  const { surplus, name, label, read, note } = watched;
  if (surplus === undefined) return watched;
  const counts = worlds.map((world) => Number(read(world)));
  const isCompared = note === undefined || note === WRONG || shouldBe(note) !== undefined;
  const base = isCompared && counts.every((count) => count >= (counts[0] ?? 0)) ? (counts[0] ?? 0) : 0;
  return {
    name,
    label: base > 0 ? `new ${name}` : label,
    read: (world) => String(Number(read(world)) - base),
    note: surplus === 0 ? note : { shouldBe: String((counts.at(-1) ?? 0) - surplus - base) },
  };
}
