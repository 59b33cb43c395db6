import { dirname, resolve } from "node:path";
import { uniqueBy } from "../../model/collections.js";
import type { Design } from "../../model/design.js";
import { decode } from "../../read/files/encoding.js";
import { kindOf } from "../../read/files/formats.js";
import { readBytes } from "../../read/files/load.js";
import { statOf } from "../../read/files/paths.js";
import { loadDesign, looksLikeDesign } from "../../read/index.js";
import { fileError } from "../../read/problems.js";
import { isGenerated } from "../../report/generated.js";
import { refuseCommittedLink } from "../files/links.js";
import { notify } from "../terminal.js";
import { foreignMarkupOf } from "./markups.js";
import { defaultsFor, type Failed, openDesign } from "./open.js";

/** A file that may be a design. One that the user named is audited whatever it holds. */
interface CandidateFile {
  readonly path: string;
  readonly named: boolean;
}

export interface Gathered {
  readonly designs: readonly Design[];
  readonly failed: readonly Failed[];
}

export type OnFolder = (folder: string) => void;

async function candidatesOf(
  operand: string,
  failed: Failed[],
  foreign: Set<string>,
  onFolder?: OnFolder,
): Promise<CandidateFile[]> {
  const stats = statOf(operand);
  const isGlob = !stats && /[*?[{]/.test(operand);
  if (operand === "-" || !(isGlob || stats?.isDirectory())) {
    onFolder?.(dirname(operand));
    return [{ path: operand, named: true }];
  }
  refuseCommittedLink(operand);
  const { filesIn, filesMatching } = await import("./search.js");
  const search = {
    onFolder,
    onForeign: (file: string) => foreign.add(file),
    onError: (error: unknown) => failed.push({ file: operand, error }),
  };
  const paths = isGlob ? await filesMatching(operand, search) : filesIn(operand, search);
  if (!paths) search.onError(fileError(operand, "no file matches this pattern", "Check the pattern and the folder."));
  return (paths ?? []).map((path) => ({ path, named: false }));
}

/** Other programs' YAML and JSON is passed over, however large or broken, and so is an earlier report. */
async function mayBeDesign(path: string): Promise<boolean> {
  const bytes = await readBytes(path);
  if (kindOf(path) !== "markdown") return looksLikeDesign(bytes, path);
  if (isGenerated(decode(bytes))) return false;
  // The shared parts would make a design of any document. One that cannot be read without them is one.
  return !defaultsFor(path).include?.length || loadDesign(path).then(holdsAnything, () => true);
}

/** A design that nobody named is skipped when it holds nothing, not even a block that could not be read. */
export function holdsAnything({ entities, operations, resources, queues, externals, unread }: Design): boolean {
  const unreadParts = unread.filter(({ about }) => about !== "other");
  return [entities, operations, resources, queues, externals, unreadParts].some((list) => list.length > 0);
}

function distinct(candidates: readonly CandidateFile[]): CandidateFile[] {
  const byPath = new Map<string, CandidateFile>();
  for (const candidate of candidates) {
    if (!byPath.get(resolve(candidate.path))?.named) byPath.set(resolve(candidate.path), candidate);
  }
  return [...byPath.values()];
}

/** Reads each candidate. One that fails is noted, and the others go on. */
export async function openAll(candidates: readonly CandidateFile[]): Promise<Gathered> {
  const opened: (CandidateFile & { design?: Design; error?: unknown })[] = [];
  for (const { path, named } of distinct(candidates)) {
    try {
      if (!named && !(await mayBeDesign(path))) continue;
      const design = await openDesign(path);
      if (named || holdsAnything(design)) opened.push({ path, named, design });
    } catch (error) {
      opened.push({ path, named, error });
    }
  }
  // A part of another design is audited through that one, and need not make sense alone.
  const parts = new Set(
    opened
      .flatMap(({ path, design }) => design?.included.filter((part) => part !== path) ?? [])
      .map((path) => resolve(path)),
  );
  const kept = opened.filter(({ path, named }) => named || !parts.has(resolve(path)));
  return {
    // A document and its reading are one design.
    designs: uniqueBy(
      kept.flatMap(({ design }) => design ?? []),
      ({ file }) => resolve(file),
    ),
    failed: kept.flatMap(({ path, design, error }) => (design ? [] : [{ file: path, error }])),
  };
}

const SIGN_OF_DESIGN =
  /\bcreate\s+table\b|\b(?:state|er|sequence)Diagram\b|@startuml|\b(?:source,\s*|::\s+|_src )steps\b|logic-audit/i;
const MOST_TOLD = 5;

/** Many repositories have a manual in another markup, so it is named only where it seems to be what was looked for. */
async function tellOf(foreign: readonly string[], isAllThereIs: boolean): Promise<void> {
  const likely: string[] = [];
  for (const file of foreign) {
    const bytes = await readBytes(file).catch(() => new Uint8Array());
    if (SIGN_OF_DESIGN.test(decode(bytes))) likely.push(file);
  }
  const told = likely.length === 0 && isAllThereIs ? foreign : likely;
  for (const file of told.slice(0, MOST_TOLD)) {
    const { message, mend } = foreignMarkupOf(file) ?? {};
    notify(`${file}: ${message}. ${mend}`);
  }
  if (told.length > MOST_TOLD) notify(`${told.length - MOST_TOLD} more such files are not read.`);
}

/** The designs that files, folders, globs and `-` stand for. `written` are outputs that hold no design. */
export async function gather(
  operands: readonly string[],
  written: readonly string[] = [],
  onFolder?: OnFolder,
): Promise<Gathered> {
  const unreachable: Failed[] = [];
  const foreign = new Set<string>();
  const found: CandidateFile[][] = [];
  for (const operand of operands) found.push(await candidatesOf(operand, unreachable, foreign, onFolder));
  const own = written.map((path) => resolve(path));
  const { designs, failed } = await openAll(
    found.flat().filter(({ path, named }) => named || !own.includes(resolve(path))),
  );
  for (const path of designs.flatMap(({ included }) => included)) onFolder?.(dirname(path));
  const read = new Set(designs.flatMap(({ reading }) => reading?.documents ?? []).map((path) => resolve(path)));
  await tellOf(
    [...foreign].filter((path) => !read.has(resolve(path))),
    designs.length === 0,
  );
  return { designs, failed: [...unreachable, ...failed] };
}
