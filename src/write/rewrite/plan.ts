/** Turns changes into edits of text. */

import { unique } from "../../model/collections.js";
import type { Design } from "../../model/design.js";
import { named } from "../../model/design.js";
import type { TextEdit } from "../../read/source.js";
import { spellingOf } from "../../sql/stores.js";
import type { ChangeOf, DesignChange } from "../changes.js";
import { writeStates, writeTransitions } from "./lifecycles/index.js";
import type { FormatValue, Pages, ParsedDesignFile, Patch, Writing } from "./parsed-file.js";
import { SchemaWriter } from "./schema/index.js";
import { asWritten } from "./steps/conditional.js";
import { writeSteps } from "./steps/index.js";
import { placeEntries, reachOf } from "./yaml/entries.js";

/**
 * The design must be readable after each round, so a thing is declared before it is used. A list of states comes
 * last, because it mostly follows from the transitions and the column.
 */
function phaseOf(change: DesignChange): number {
  if (change.kind === "table" || change.kind === "column") return 0;
  if (change.kind === "states") return change.list === "states" ? 4 : 2;
  const isUse = change.kind === "value" && ["operations", "invariants"].includes(change.path[0] ?? "");
  return change.kind === "steps" || isUse ? 3 : 1;
}

/** A resource that only prose describes is declared with its place, so that the entry can be understood alone. */
function valueEntries(pages: Pages, design: Design, { path, after }: ChangeOf<"value">): FormatValue[] {
  const [section, name = "", key] = path;
  const resource =
    section === "resources" && key !== undefined && key !== "in" ? named(design.resources, name) : undefined;
  const place = ["resources", name, "in"];
  const isUndeclared = resource && (reachOf(pages, { path: place })?.rest.length ?? 2) > 1;
  const isSecondLifecycle = key === "lifecycle" && after !== undefined && reachOf(pages, { path })?.rest.length === 0;
  return [
    // `ordered: false` beside `ordered_by` would read as a contradiction.
    ...(key === "ordered_by" && !named(design.queues, name)?.ordered
      ? [{ path: path.with(2, "ordered"), value: undefined }]
      : []),
    ...(isUndeclared ? [{ path: place, value: resource.in }] : []),
    isSecondLifecycle ? { path, value: [after], appends: true } : { path, value: after },
  ];
}

function writingsOf(pages: Pages, design: Design, changes: readonly DesignChange[], inPlace: boolean): Writing[] {
  const schema = new SchemaWriter(pages, design, inPlace);
  return changes.flatMap((change) => {
    switch (change.kind) {
      case "value":
        return valueEntries(pages, design, change);
      case "table":
        return schema.table(change);
      case "column":
        return schema.column(change);
      case "constraint":
        return schema.constraint(change);
      case "steps":
        return writeSteps(pages, asWritten(change), spellingOf(design), inPlace);
      case "transitions":
        return writeTransitions(pages, change, inPlace);
      default:
        return writeStates(pages, change, inPlace);
    }
  });
}

function meet(a: TextEdit, b: TextEdit): boolean {
  return a.start <= b.end && b.start <= a.end;
}

/** The edits of each page. A patch that meets an earlier one is left out: the next round will bring it again. */
export function editsOf(pages: Pages, writings: readonly Writing[]): Map<ParsedDesignFile, TextEdit[]> {
  const entries = writings.filter((writing) => "path" in writing);
  const patches: Patch[] = [...writings.filter((writing) => "page" in writing), ...placeEntries(pages, entries)];
  const taken = new Map<ParsedDesignFile, TextEdit[]>();
  for (const { page, edits } of patches) {
    const earlier = taken.get(page) ?? [];
    const real = edits.filter(({ start, end, text }) => text || start < end);
    if (real.length && !real.some((edit) => earlier.some((other) => meet(edit, other))))
      taken.set(page, [...earlier, ...real]);
  }
  return taken;
}

/** The edits for the earliest phase that has any. `inPlace` is false to leave all but YAML and steps as they are. */
export function nextEdits(
  pages: Pages,
  design: Design,
  changes: readonly DesignChange[],
  inPlace: boolean,
): Map<ParsedDesignFile, TextEdit[]> {
  for (const phase of unique(changes.map(phaseOf)).sort()) {
    const due = changes.filter((change) => phaseOf(change) === phase);
    const edits = editsOf(pages, writingsOf(pages, design, due, inPlace));
    if (edits.size) return edits;
  }
  return new Map();
}
