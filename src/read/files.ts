import { createReadStream, existsSync, realpathSync, statSync } from "node:fs";
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { InputError } from "../model/source.js";
import { LIMITS } from "./limits.js";
import { fileError, Source, tooLargeError } from "./source.js";

const FAULTS = new Map<unknown, readonly [string, string]>([
  ["ENOENT", ["there is no such file", "Check the path."]],
  ["ENOTDIR", ["there is no such file", "Check the path."]],
  ["EISDIR", ["this is a folder, not a file", "Name a file in it."]],
  ["EACCES", ["the file may not be read", "Check its permissions."]],
  ["ELOOP", ["the path is a loop of symbolic links", "Name the file itself."]],
]);

function unreadable(file: string, error: unknown): InputError {
  if (error instanceof InputError) return error;
  const { code } = error as NodeJS.ErrnoException;
  const [message, mend] = FAULTS.get(code) ?? [`the file cannot be read (${code})`, "Check the path."];
  return fileError(file, message, mend);
}

/** Stops at the size limit, so that a pipe with no end is refused too. */
export async function readLimited(stream: AsyncIterable<Uint8Array>, file: string): Promise<Uint8Array> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  try {
    for await (const chunk of stream) {
      size += chunk.length;
      if (size > LIMITS.fileBytes) throw tooLargeError(file);
      chunks.push(chunk);
    }
  } catch (error) {
    throw unreadable(file, error);
  }
  return Buffer.concat(chunks);
}

/** Throws an InputError for a file that is missing, unreadable, binary or too large. */
export async function loadSource(path: string): Promise<Source> {
  return new Source(path, await readLimited(createReadStream(path), path));
}

function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== ".." && !isAbsolute(way);
}

/** The repository that holds the design. Outside one: the working folder if it holds the design, else its own. */
function rootOf(design: string): string {
  const own = existsSync(dirname(design)) ? realpathSync(dirname(design)) : resolve(dirname(design));
  for (let folder = own; ; folder = dirname(folder)) {
    if (existsSync(join(folder, ".git"))) return folder;
    if (folder === dirname(folder)) break;
  }
  const working = realpathSync(".");
  return isInside(working, own) && working !== dirname(working) ? working : own;
}

/** Reads a file that a design includes. A design from a stranger must not reach the rest of the machine. */
export async function readIncluded(path: string, design: string): Promise<Uint8Array> {
  const root = rootOf(design);
  const outside = fileError(path, "it is outside the repository", "Copy it into the repository that holds the design.");
  try {
    if (!isInside(root, existsSync(path) ? realpathSync(path) : resolve(path))) throw outside;
    if (!statSync(path).isFile()) throw fileError(path, "it is not an ordinary file", "Name a file.");
  } catch (error) {
    throw unreadable(path, error);
  }
  return readLimited(createReadStream(path), path);
}
