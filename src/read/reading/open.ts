/** Finds a document's reading, or a reading's documents. */
import { resolve } from "node:path";
import { unique } from "../../model/collections.js";
import { InputError, type Problem } from "../../model/source.js";
import { isReadable, kindOf, MARKDOWN_EXTENSIONS } from "../files/formats.js";
import type { ReadFile } from "../gather.js";
import { LIMITS } from "../limits.js";
import { fileError, limitError } from "../problems.js";
import { Source } from "../source.js";
import { child, type Mapping } from "../yaml/node.js";
import { filesReadBy, partsOf, rootOf } from "./parts.js";
import { type Followed, followPins } from "./pins.js";

/** A reading with its documents, and with its citations followed to where their text stands now. */
export interface OpenReading extends Followed {
  readonly source: Source;
  readonly root: Mapping;
  readonly documents: readonly [Source, ...Source[]];
  readonly problems: readonly Problem[];
}

export function refuseUnreadable(file: string): void {
  if (isReadable(file)) return;
  const mend =
    kindOf(file) === "yaml" ? "A design in YAML or JSON is audited as it is." : "Name Markdown, text or code.";
  throw fileError(file, "a reading covers only documents and source code", mend);
}

export function readingFrom(source: Source, documents: OpenReading["documents"], root = rootOf(source)): OpenReading {
  const files = documents.map(({ file }) => file);
  const { parts, problems } = partsOf(root, files);
  return { source, root, documents, problems, ...followPins(root, parts, documents) };
}

async function markdownBeside(reading: string, read: ReadFile): Promise<Source | undefined> {
  for (const path of MARKDOWN_EXTENSIONS.map((extension) => reading.replace(/\.reading\.\w+$/i, extension))) {
    const content = await read(path);
    if (content !== undefined) return new Source(path, content);
  }
  return undefined;
}

/**
 * `named` is the file that the user asked for, unless that was the reading itself. Undefined when the reading is of
 * other files: `api.go` and `api.md` look for theirs under one name.
 */
export async function openReading(source: Source, read: ReadFile, named?: Source): Promise<OpenReading | undefined> {
  const root = rootOf(source);
  const listed = unique(filesReadBy(root));
  const isNamed = (path: string): boolean => named !== undefined && resolve(path) === resolve(named.file);
  const span = child(root, "reads")?.span ?? root.span;
  if (listed.length > LIMITS.includedFiles) throw limitError(span, LIMITS.includedFiles, "files under `reads`");
  const isMarkdown = named !== undefined && kindOf(named.file) === "markdown";
  if (named && !isMarkdown && listed.length > 0 && !listed.some(isNamed)) return undefined;
  const beside = isMarkdown ? named : await markdownBeside(source.file, read);
  if (named && beside !== named && beside && listed.length === 0) return undefined;
  const own = beside ?? (listed.length === 0 ? named : undefined);
  const documents = own && !listed.some((path) => resolve(path) === resolve(own.file)) ? [own] : [];
  for (const path of listed) {
    refuseUnreadable(path);
    const content = named && isNamed(path) ? named : await read(path);
    if (content === undefined) {
      throw new InputError([
        { span, message: `\`${path}\` is read, and there is no such file`, mend: "Check the path." },
      ]);
    }
    documents.push(content instanceof Source ? content : new Source(path, content));
  }
  const [first, ...others] = documents;
  if (first) return readingFrom(source, [first, ...others], root);
  const mend = "Put it beside its Markdown file, under the same name, or list the files under `reads`.";
  throw new InputError([{ span, message: "this reading has no document", mend }]);
}
