import { createReadStream, readFileSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { InputError } from "../model/source.js";
import { LIMITS } from "./limits.js";
import { isInside, realPathOf, repositoryOf } from "./paths.js";
import { fileError, tooLargeError } from "./problems.js";
import { Source } from "./source.js";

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

/** Stops once past the size limit, so that a pipe with no end is not read for ever. `Source` then refuses it. */
export async function readStream(stream: AsyncIterable<Uint8Array>, file: string): Promise<Uint8Array> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  try {
    for await (const chunk of stream) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > LIMITS.fileBytes) break;
    }
  } catch (error) {
    throw unreadable(file, error);
  }
  return Buffer.concat(chunks);
}

/** Throws an InputError for a file that is missing or unreadable. */
export function readBytes(path: string): Promise<Uint8Array> {
  return readStream(createReadStream(path), path);
}

/** Throws an InputError for a file that is missing, unreadable, binary or too large. */
export async function loadSource(path: string): Promise<Source> {
  return new Source(path, await readBytes(path));
}

/** As `loadSource`, for an ordinary file. `name` is what errors call it. */
export function loadSourceSync(path: string, name: string): Source {
  try {
    if (statSync(path).size > LIMITS.fileBytes) throw tooLargeError(name);
    return new Source(name, readFileSync(path));
  } catch (error) {
    throw unreadable(name, error);
  }
}

/** The repository that holds the design. Outside one: the working folder if it holds the design, else its own. */
function rootOf(design: string): string {
  const [own, working] = [realPathOf(dirname(design)), realPathOf(".")];
  return repositoryOf(own) ?? (isInside(working, own) && working !== dirname(working) ? working : own);
}

/** Reads a file that a design includes. A design from a stranger must not reach the rest of the machine. */
export async function readIncluded(path: string, design: string): Promise<Uint8Array> {
  if (!isInside(rootOf(design), realPathOf(path))) {
    throw fileError(path, "it is outside the repository", "Copy it into the repository that holds the design.");
  }
  try {
    if (!statSync(path).isFile()) throw fileError(path, "it is not an ordinary file", "Name a file.");
  } catch (error) {
    throw unreadable(path, error);
  }
  return readBytes(path);
}
