/** The short code that a report shows for an edit. */

import type { Design } from "../model/design.js";
import { applyEdit, type Edit } from "../model/edit.js";
import { engineOf } from "../model/engines/index.js";
import type { Transition } from "../model/entity.js";
import type { Dialect } from "../model/sql.js";
import { printDuration } from "../read/duration.js";
import { kindOfType } from "../sql/parse/types.js";
import { printLiteral, printName } from "../sql/print/index.js";
import { spellingOf } from "../sql/stores.js";
import { addedValues, type ChangeOf, changesOf, type DesignChange } from "./changes.js";
import { type Data, dataLines, isMap, joined, nested } from "./data.js";
import { columnDdl, constraintDdl, createIndex, createTable, needsIndex } from "./ddl.js";
import { stepLines, WIDTH } from "./describe-steps.js";
import { inWords } from "./native/in-words.js";
import { nativeRequests, nativeSchema } from "./native/index.js";
import { stepDiff } from "./step-diff.js";
import { printColumn } from "./table-sql.js";

const BREAK_BEFORE = ["WHERE", "AND", "ON DELETE", "DEFERRABLE"];

export function fitted(line: string): string[] {
  const margin = /^\s*/.exec(line)?.[0] ?? "";
  const clause = Math.max(...BREAK_BEFORE.map((words) => line.lastIndexOf(` ${words} `, WIDTH)));
  const at = clause > WIDTH / 3 ? clause : line.lastIndexOf(" ", WIDTH);
  if (line.length <= WIDTH || at <= margin.length + 4) return [line];
  const deeper = margin.length > WIDTH / 2 ? margin : `${margin}  `;
  const hang = line.startsWith("-- ") ? "-- " : deeper;
  return [line.slice(0, at), ...fitted(hang + line.slice(at + 1))];
}

function columnAction({ entity, before, after }: ChangeOf<"column">, dialect: Dialect): string {
  const name = printName((after ?? before)?.name ?? "", dialect);
  if (!after) return `DROP COLUMN ${name}`;
  if (!before) return `ADD COLUMN ${columnDdl(after, entity, dialect)}`;
  if (dialect === "mysql") return `MODIFY ${columnDdl(after, entity, dialect)}`;
  if (before.notNull !== after.notNull) return `ALTER COLUMN ${name} ${after.notNull ? "SET" : "DROP"} NOT NULL`;
  return `ALTER COLUMN ${name} TYPE ${printColumn({ ...after, notNull: false, default: undefined }, entity, dialect)}`;
}

function alterTable(table: string, action: string, dialect: Dialect): string[] {
  const start = `ALTER TABLE ${printName(table, dialect)}`;
  return start.length + action.length + 2 <= WIDTH ? [`${start} ${action};`] : [start, `  ${action};`];
}

function columnLines(change: ChangeOf<"column">, dialect: Dialect): string[] {
  const { entity, before, after } = change;
  const added = before?.allowed && after ? addedValues(before, after) : [];
  if (!after || !added.length || dialect === "mysql")
    return alterTable(entity.name, columnAction(change, dialect), dialect);
  // The design lists the values, and does not say which type or CHECK holds them.
  if (/^enum\b/i.test(after.type) || !after.type || kindOfType(after.type) !== "unknown")
    return inWords(change, "column");
  return added.map((value) => `ALTER TYPE ${after.type} ADD VALUE ${printLiteral(value)};`);
}

function constraintLines({ entity, before, after }: ChangeOf<"constraint">, dialect: Dialect): string[] {
  const isStated = before && !("parent" in before && (!before.enforced || before.onDelete === "unstated"));
  const old = isStated ? constraintDdl(before, dialect).replace(/^FOREIGN KEY .*(?=ON DELETE)/, "") : "";
  const lead = old ? [`-- ${after ? "in place of" : `remove from ${entity.name}:`} ${old}`] : [];
  if (!after) return lead;
  // Added beside the old one, it would change nothing.
  if (old) lead.push("-- on a table that exists, drop that constraint first");
  if ("kind" in after && needsIndex(after)) return [...lead, createIndex(entity, after, dialect)];
  return [...lead, ...alterTable(entity.name, `ADD ${constraintDdl(after, dialect)}`, dialect)];
}

function arrow({ from, to, event, guard, after }: Transition): string {
  const label = [event, after !== undefined && `after ${printDuration(after)}`, guard && `[${guard}]`].filter(Boolean);
  return `${from} -> ${to}${label.length ? `: ${label.join(" ")}` : ""}`;
}

function listLines({ list, items, after }: ChangeOf<"states">): string[] {
  if (list === "states" && !after.listed) return [];
  const word = (item: Data | undefined): string => (isMap(item) ? `${item.from} -> ${item.to}` : String(item));
  return items.map((item) =>
    item.after === undefined ? `remove from ${list}: ${word(item.before)}` : `add to ${list}: ${word(item.after)}`,
  );
}

function codeOf(change: Exclude<DesignChange, ChangeOf<"value" | "steps">>, dialect: Dialect): string[] {
  switch (change.kind) {
    case "table":
      return createTable(change.entity, dialect);
    case "column":
      return columnLines(change, dialect);
    case "constraint":
      return constraintLines(change, dialect);
    case "states":
      return listLines(change);
    case "transitions":
      return change.moves.flatMap(({ before, after }) => {
        if (after) return [arrow(after)];
        return before ? [`remove: ${arrow(before)}`] : [];
      });
  }
}

/** `marked` words the code of all but steps. */
function linesFor(
  design: Design,
  changes: readonly DesignChange[],
  stepsOf: typeof stepLines,
  marked: (line: string) => string,
): string[] {
  const namesOperations = changes.filter(({ kind }) => kind === "steps").length > 1;
  const other = (lines: readonly string[]): string[] => lines.flatMap(fitted).map(marked);
  let settings: Data | undefined;
  const lines = changes.flatMap((change) => {
    if (change.kind === "steps") {
      const heading = other(namesOperations ? [`-- in ${change.after.name}`] : []);
      return [...heading, ...stepsOf(change, spellingOf(design)), ...other(nativeRequests(design, change))];
    }
    if (change.kind === "states" || change.kind === "transitions") return other(codeOf(change, design.database));
    if (change.kind !== "value")
      return other(nativeSchema(design, change) ?? codeOf(change, engineOf(design, change.entity)));
    if (change.after === undefined) return other([`# remove ${change.path.join(".")}`]);
    settings = joined(settings, nested(change.path, change.after));
    return [];
  });
  return [...lines, ...other(settings === undefined ? [] : dataLines(settings))];
}

/** DDL for tables, the changed steps, arrows for lifecycles, and YAML for everything else. */
export function describeEdit(design: Design, edit: Edit): string {
  const steps: typeof stepLines = (change, dialect) => stepLines(change, dialect).flatMap(fitted);
  return linesFor(applyEdit(design, edit), changesOf(design, edit), steps, String).join("\n");
}

/** The same with the steps as a diff. Undefined where no operation's steps change. */
export function diffOfEdit(design: Design, edit: Edit): string | undefined {
  const changes = changesOf(design, edit);
  const marked = (line: string): string => `${/^(--|#|remove\b)/.test(line) ? " " : "+"} ${line}`;
  return changes.some(({ kind }) => kind === "steps")
    ? linesFor(applyEdit(design, edit), changes, stepDiff, marked).join("\n")
    : undefined;
}
