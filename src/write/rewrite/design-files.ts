import type { Design } from "../../model/design.js";
import { readBytes, readIfThere } from "../../read/files/load.js";
import { migrationsFor } from "../../read/files/migrations.js";
import { type ReadOptions, readDesign } from "../../read/index.js";
import { Source, type TextEdit } from "../../read/source.js";
import { type Pages, ParsedDesignFile } from "./parsed-file.js";

interface Defaults extends ReadOptions {
  /** The files that may be edited, in the order of precedence, where that is not all of them in their order. */
  readonly pages?: readonly string[];
}

/** A design together with the bytes of the files that it was read from. */
export interface DesignFiles {
  readonly design: Design;
  /** The design's own file comes last. */
  readonly files: ReadonlyMap<string, Uint8Array>;
  /** The repository's defaults that it was read with. */
  readonly defaults: Defaults;
}

export interface FileChange {
  readonly file: string;
  readonly before: Uint8Array;
  readonly after: Uint8Array;
}

/** `read` gives an included file. Throws an InputError for a design that cannot be read. */
export async function readDesignFiles(
  file: string,
  bytes: Uint8Array,
  read: (path: string) => Promise<Uint8Array | undefined>,
  defaults: Defaults = {},
): Promise<DesignFiles> {
  const files = new Map<string, Uint8Array>();
  const readFile = async (path: string): Promise<Uint8Array | undefined> => {
    const content = await read(path);
    if (content) files.set(path, content);
    return content;
  };
  const design = await readDesign(bytes, file, { ...defaults, listFolder: migrationsFor(file), readFile });
  return { design, files: files.set(file, bytes), defaults };
}

export async function openDesignFiles(file: string, defaults?: ReadOptions): Promise<DesignFiles> {
  const bytes = await readBytes(file);
  return readDesignFiles(file, bytes, (path) => readIfThere(path, file), defaults);
}

export function pagesOf({ files, defaults }: DesignFiles): Pages {
  const { pages = [...files.keys()] } = defaults;
  return new Map(pages.map((file) => [file, new ParsedDesignFile(new Source(file, files.get(file) ?? ""))]));
}

/** With other text, and still with the old design. No file is touched. */
export function withEdits(
  designFiles: DesignFiles,
  edits: ReadonlyMap<ParsedDesignFile, readonly TextEdit[]>,
): DesignFiles {
  const files = new Map(designFiles.files);
  for (const [{ source }, own] of edits) files.set(source.file, source.editedBytes(own));
  return { ...designFiles, files };
}

/** With the design that its text now gives. */
export function reread({ design: { file }, files, defaults }: DesignFiles): Promise<DesignFiles> {
  return readDesignFiles(file, files.get(file) ?? new Uint8Array(), async (path) => files.get(path), defaults);
}

/** The files as they read after the edits. */
export function edited(
  designFiles: DesignFiles,
  edits: ReadonlyMap<ParsedDesignFile, readonly TextEdit[]>,
): Promise<DesignFiles> {
  return reread(withEdits(designFiles, edits));
}

export function fileChangesBetween(from: DesignFiles, to: DesignFiles): FileChange[] {
  return [...to.files].flatMap(([file, after]) => {
    const before = from.files.get(file);
    return before && Buffer.compare(before, after) !== 0 ? [{ file, before, after }] : [];
  });
}
