import { stepsOf, type TableWrite } from "../../analysis/access/of-tables.js";
import { variablesOfStep } from "../../analysis/statements.js";
import { isRowCountChecked, stepAfter } from "../../analysis/steps.js";
import { listed } from "../../analysis/wording.js";
import { editSteps } from "../../fixes/editing/steps.js";
import type { Inquiry } from "../../fixes/flaw.js";
import { memoised, unique } from "../../model/collections.js";
import { type Design, named, type Operation } from "../../model/design.js";
import type { Edit } from "../../model/edit.js";
import type { TableExhibit } from "../../model/exhibit.js";
import type { Step } from "../../model/steps.js";
import { type Siblings, siblingsOf, sideWork } from "./sibling-paths.js";

/** More columns than this cannot be read, and more questions than this will not be answered. */
const MOST_PATHS = 6;

interface Path {
  readonly write: TableWrite;
  readonly work: ReadonlyMap<string, readonly Step[]>;
}

interface Comparison {
  readonly siblings: Siblings;
  readonly paths: readonly Path[];
  readonly pieces: readonly string[];
  readonly table: TableExhibit;
}

function deedOf({ entity, state }: Siblings): string {
  return state === undefined ? `end a row of ${entity.name}` : `make a row of ${entity.name} ${state}`;
}

/** "call mail.send" is "calling mail.send", and a table or a resource is written. */
function asDeed(piece: string, step: Step | undefined): string {
  if (step?.kind === "call") return `calling ${step.external}`;
  return step?.kind === "publish" ? `publishing ${step.queue}` : `writing ${piece}`;
}

/** When there are too many, one path of each kind comes first, so that the odd one out is shown. */
function sample(paths: readonly Path[]): readonly Path[] {
  if (paths.length <= MOST_PATHS) return paths;
  const kinds = new Map(paths.toReversed().map((path) => [JSON.stringify([...path.work.keys()].sort()), path]));
  return unique([...kinds.values(), ...paths]).slice(0, MOST_PATHS);
}

function compare(design: Design, siblings: Siblings): Comparison {
  const all = siblings.paths.map((write) => ({ write, work: sideWork(design, write.operation, siblings.entity) }));
  const paths = sample(all);
  const pieces = unique(paths.flatMap(({ work }) => [...work.keys()]));
  const table: TableExhibit = {
    kind: "table",
    title: `Paths that ${deedOf(siblings)}${paths.length < all.length ? ` (${paths.length} of ${all.length})` : ""}`,
    columns: ["Coupled state", ...paths.map(({ write }) => write.operation.name)],
    rows: pieces.map((piece) => [piece, ...paths.map(({ work }) => (work.has(piece) ? "yes" : "missing"))]),
  };
  return { siblings, paths, pieces, table };
}

/** Leaves out siblings that a wider set compares already, as when each end of an order also deletes its holds. */
function widest(all: readonly Siblings[]): Siblings[] {
  const compared = new Map<Operation, ReadonlySet<Operation>[]>();
  return all
    .toSorted((a, b) => b.paths.length - a.paths.length)
    .filter(({ paths }) => {
      const operations = paths.map(({ operation }) => operation);
      const others = operations.slice(0, 1).flatMap((operation) => compared.get(operation) ?? []);
      if (others.some((other) => operations.every((operation) => other.has(operation)))) return false;
      const members = new Set(operations);
      for (const operation of operations) compared.set(operation, [...(compared.get(operation) ?? []), members]);
      return true;
    });
}

const comparisonsOf = memoised((design: Design): Comparison[] =>
  widest(design.entities.flatMap((entity) => siblingsOf(design, entity)))
    .map((siblings) => compare(design, siblings))
    .filter(({ pieces }) => pieces.length > 0),
);

export function parallelPathTables(design: Design): TableExhibit[] {
  return comparisonsOf(design).map(({ table }) => table);
}

/** Copies a sibling's steps to just after the write, where they use only values that this path has too. */
function borrow(write: TableWrite, borrowed: readonly Step[]): Edit | undefined {
  const { operation } = write;
  const next = stepAfter(write);
  const step = isRowCountChecked(write) && next?.kind === "require" ? next : write.step;
  const steps = stepsOf(operation);
  const known = new Set(steps.slice(0, steps.indexOf(step) + 1).flatMap(variablesOfStep));
  const fits = borrowed.every((each) => !("body" in each) && variablesOfStep(each).every((name) => known.has(name)));
  if (!fits || (step === write.step && isRowCountChecked(write))) return undefined;
  const copies = borrowed.map((each) => ({ ...each, span: step.span }));
  return { operations: editSteps([{ operation, step }], (own) => [own, ...copies]) };
}

/** A declared mirror is judged by running the operations, so there is nothing to ask about it. */
function isMirror(design: Design, piece: string): boolean {
  return Boolean(named(design.resources, piece)?.mirrors ?? named(design.entities, piece)?.mirrors.length);
}

function askAboutGaps(
  design: Design,
  { siblings, paths, pieces, table }: Comparison,
  { write, work }: Path,
): Inquiry[] {
  const gaps = pieces.filter((piece) => !work.has(piece) && !isMirror(design, piece));
  if (gaps.length === 0) return [];
  const models = paths.filter((other) => gaps.some((piece) => other.work.has(piece)));
  const stepsFor = (piece: string): readonly Step[] =>
    models.find((other) => other.work.has(piece))?.work.get(piece) ?? [];
  const deeds = gaps.map((piece) => asDeed(piece, stepsFor(piece)[0]));
  const borrowed = gaps.flatMap(stepsFor);
  const edit = borrow(write, unique(borrowed));
  // Different ends may well owe different work, unless all the others agree.
  const isOddOneOut =
    paths.length > 2 && gaps.some((piece) => paths.filter((each) => !each.work.has(piece)).length === 1);
  return [
    {
      key: ["parallel-path", siblings.entity.name, siblings.state ?? "end", write.operation.name],
      text: `May ${write.operation.name} ${deedOf(siblings)} without ${listed(deeds, "or")}?`,
      why: `That is unlike ${listed(models.map((each) => each.write.operation.name))}, so a step may be missing.`,
      span: write.step.span,
      options: [
        { key: "A", label: "Yes: this path owes none of that" },
        edit ? { key: "B", label: "No: add the same steps", edit } : { key: "B", label: "No: I will add the steps" },
      ],
      recommended: isOddOneOut || siblings.state !== undefined ? "B" : "A",
      exhibit: table,
    },
  ];
}

export function askAboutParallelPaths(design: Design): Inquiry[] {
  return comparisonsOf(design).flatMap((comparison) =>
    comparison.paths.flatMap((path) => askAboutGaps(design, comparison, path)),
  );
}
