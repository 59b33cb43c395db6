import { unique } from "../model/collections.js";
import type { TableExhibit } from "../model/exhibit.js";
import type { CheckName } from "../model/report.js";
import type { CodeUse, ListedState } from "../model/scan.js";

function who(uses: readonly (CodeUse | undefined)[], none = "nothing"): string {
  const names = unique(uses.flatMap((use) => (use ? use.in || `${use.file}:${use.line}` : [])));
  return names.length > 3 ? `${names.slice(0, 2).join(", ")} and others` : names.join(", ") || none;
}

function table(
  title: string,
  columns: readonly string[],
  state: readonly ListedState[],
  cells: (each: ListedState) => string[],
): TableExhibit {
  return {
    kind: "table",
    title,
    columns: ["state", ...columns],
    rows: state.map((each) => [each.name, ...cells(each)]),
  };
}

/** The map as tables, without what lives for one request. */
export function exhibitsOf(check: CheckName, state: readonly ListedState[]): TableExhibit[] {
  const lasting = state.filter(({ lifetime }) => lifetime === "process" || lifetime === "component");
  const uses = (each: ListedState): string[] => [who(each.writers), who(each.readers)];
  const gauge = (each: ListedState): string => who([each.gauge], "none");
  if (check === "retained-state") {
    const unbounded = lasting.filter(({ bound }) => bound === "none");
    const bounded = lasting.filter(({ bound }) => bound && bound !== "none");
    return [
      table("Collections with no bound", ["grows in", "gauge"], unbounded, (each) => [who(each.writers), gauge(each)]),
      table("Collections with a bound", ["bound", "enforced by", "gauge"], bounded, (each) => [
        each.bound?.replace("-", " ") ?? "",
        who([each.enforcedBy], ""),
        gauge(each),
      ]),
    ];
  }
  const durable = state.filter(({ place }) => place !== "memory");
  const counters = lasting.filter(({ kind }) => kind === "counter");
  return [
    table("Storage", ["is a", "written by", "read by"], durable, (each) => [each.place, ...uses(each)]),
    table("Counters in memory", ["written by", "read by"], counters, uses),
  ];
}
