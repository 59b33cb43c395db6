import type { Design } from "../../model/design.js";
import { readBytes, readIncluded } from "../../read/files.js";
import { type ReadOptions, readDesign } from "../../read/index.js";
import { Source, type TextEdit } from "../../read/source.js";
import { Page, type Pages } from "./page.js";

/** A design together with the bytes of the files that it was read from. */
export interface Manuscript {
  readonly design: Design;
  /** The design's own file comes last. */
  readonly files: ReadonlyMap<string, Uint8Array>;
  /** The repository's defaults that it was read with. */
  readonly defaults: ReadOptions;
}

export interface Revision {
  readonly file: string;
  readonly before: Uint8Array;
  readonly after: Uint8Array;
}

/** `read` gives an included file. Throws an InputError for a design that cannot be read. */
export async function readManuscript(
  file: string,
  bytes: Uint8Array,
  read: (path: string) => Promise<Uint8Array | undefined>,
  defaults: ReadOptions = {},
): Promise<Manuscript> {
  const files = new Map<string, Uint8Array>();
  const readFile = async (path: string): Promise<Uint8Array | undefined> => {
    const content = await read(path);
    if (content) files.set(path, content);
    return content;
  };
  const design = await readDesign(bytes, file, { ...defaults, readFile });
  return { design, files: files.set(file, bytes), defaults };
}

export async function openManuscript(file: string, defaults?: ReadOptions): Promise<Manuscript> {
  const bytes = await readBytes(file);
  return readManuscript(file, bytes, (path) => readIncluded(path, file), defaults);
}

export function pagesOf({ files }: Manuscript): Pages {
  return new Map([...files].map(([file, bytes]) => [file, new Page(new Source(file, bytes))]));
}

/** The manuscript as it reads after the edits. No file is touched. */
export function edited(
  { design, files, defaults }: Manuscript,
  edits: ReadonlyMap<Page, readonly TextEdit[]>,
): Promise<Manuscript> {
  const next = new Map(files);
  for (const [{ source }, own] of edits) next.set(source.file, source.editedBytes(own));
  return readManuscript(
    design.file,
    next.get(design.file) ?? new Uint8Array(),
    async (path) => next.get(path),
    defaults,
  );
}

export function revisionsBetween(from: Manuscript, to: Manuscript): Revision[] {
  return [...to.files].flatMap(([file, after]) => {
    const before = from.files.get(file);
    return before && Buffer.compare(before, after) !== 0 ? [{ file, before, after }] : [];
  });
}
