import { groupsOf, uniqueBy } from "../../model/collections.js";
import type { CodeUse, ListedState } from "../../model/scan.js";
import { type CodeSite, type Deed, type Store, titleOf } from "../facts/program.js";
import { Vocabulary } from "../words.js";
import type { StateMap } from "./index.js";
import type { MemoryPiece } from "./memory.js";
import type { CodeTable, TableUse } from "./tables/table.js";

const MEASURES = new Vocabulary("gauge metric stats statistics health collect observe status telemetry diagnostics");
const MOST_USES = 20;

function useOf({ routine, line }: CodeSite): CodeUse {
  return { file: routine.unit.file, line, in: titleOf(routine) };
}

/** One for each function. */
function few(uses: readonly CodeUse[]): CodeUse[] {
  return uniqueBy(uses, (use) => `${use.file} ${use.in || use.line}`).slice(0, MOST_USES);
}

/** Its size is taken where things are measured: in a function or on a line that says so, or for one that does. */
function gaugeOf({ accesses, shape }: MemoryPiece): CodeSite | undefined {
  const isMeasuring = ({ routine, line }: CodeSite): boolean => {
    const onLine = routine.calls.filter(({ site }) => site.line === line).map(({ callee }) => callee.name);
    return MEASURES.isIn([titleOf(routine), ...onLine, lineOf(routine.unit.source, line)].join(" "));
  };
  const sizes = accesses.filter(
    ({ does, depth, guess }) => does === (shape === "counter" ? "read" : "size") && !depth && guess !== "among",
  );
  const sites = sizes.slice(0, MOST_USES).map(({ site }) => site);
  const callers = sites.flatMap(({ routine }) =>
    /size|len|count/i.test(routine.name) ? routine.callers.map(({ site }) => site) : [],
  );
  return [...sites, ...callers.slice(0, MOST_USES)].find(isMeasuring);
}

export function lineOf(source: string, line: number): string {
  let start = 0;
  for (let at = 1; at < line && start >= 0; at++) start = source.indexOf("\n", start) + 1 || -1;
  return start < 0 ? "" : (/.*/.exec(source.slice(start, start + 400))?.[0] ?? "");
}

function ofPiece(piece: MemoryPiece): ListedState {
  const { name, variable, shape, life, bound, enforcedAt, accesses, removals } = piece;
  const doing = (...deeds: Deed[]): CodeSite[] =>
    accesses.filter(({ does, guess }) => deeds.includes(does) && guess !== "among").map(({ site }) => site);
  const [writes, removes] = [
    doing("grow", "count", "discount"),
    shape === "counter" ? doing("reset") : removals.map(({ access }) => access.site),
  ];
  const changed = new Set([...writes, ...removes].map(({ routine, line }) => `${routine.unit.file} ${line}`));
  const reads = doing("read", "each", "size").filter(
    ({ routine, line }) => !changed.has(`${routine.unit.file} ${line}`),
  );
  const gauge = gaugeOf(piece);
  return {
    name,
    file: variable.unit.file,
    line: variable.line,
    place: "memory",
    kind: ({ weak: "weak map", capped: "cache", expiring: "cache" } as Record<string, string>)[shape] ?? shape,
    lifetime: life.lifetime,
    bound: shape === "counter" ? undefined : bound,
    enforcedBy: enforcedAt && useOf(enforcedAt),
    gauge: gauge && useOf(gauge),
    writers: few(writes.map(useOf)),
    readers: few(reads.map(useOf)),
    removers: few(removes.map(useOf)),
  };
}

function ofTable({ name, declaredAt, readers, writers, removers }: CodeTable): ListedState[] {
  const at = declaredAt ?? writers[0] ?? readers[0];
  if (!at) return [];
  const listed = (all: readonly TableUse[]): CodeUse[] => few(all.map(({ routine: _, ...use }) => use));
  const uses = { writers: listed(writers), readers: listed(readers), removers: listed(removers) };
  return [{ name, file: at.file, line: at.line, place: "table", lifetime: "durable", ...uses }];
}

function ofStores(stores: readonly [Store, ...Store[]]): ListedState[] {
  const [{ name, place, site }] = stores;
  if (!name || place === "database" || place === "storage") return [];
  const uses = (wanted: boolean): CodeUse[] =>
    few(stores.filter(({ writes }) => writes === wanted).map((store) => useOf(store.site)));
  // A file or a service that is only read holds no state of this program.
  if (place !== "redis" && uses(true).length === 0) return [];
  return [
    {
      name,
      file: site.routine.unit.file,
      line: site.line,
      place,
      lifetime: "durable",
      writers: uses(true),
      readers: uses(false),
      removers: [],
    },
  ];
}

/** The map, as reports show it. */
export function listingOf({ memory, tables, stores }: StateMap): ListedState[] {
  // A variable's name means something only in its own file.
  const keyOf = ({ place, name = "", site }: Store): string =>
    `${place} ${name} ${/^[\w.]+$/.test(name) && place !== "service" ? site.routine.unit.file : ""}`;
  return [
    ...memory.filter(({ shape }) => shape !== "emitter").map(ofPiece),
    ...tables.flatMap(ofTable),
    ...groupsOf(stores, keyOf).flatMap(ofStores),
  ];
}
