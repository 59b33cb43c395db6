import { createReadStream, readFileSync, statSync } from "node:fs";
import { extname } from "node:path";
import { InputError } from "../../model/source.js";
import { LIMITS } from "../limits.js";
import { fileError, tooLargeError } from "../problems.js";
import { Source } from "../source.js";
import { realPathOf, rootOf, statOf, staysInside } from "./paths.js";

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
export async function readBytes(path: string): Promise<Uint8Array> {
  try {
    // Loading Node's streams takes longer than reading an ordinary file.
    const stats = statSync(path);
    if (stats.isFile() && stats.size > 0 && stats.size <= LIMITS.fileBytes) return readFileSync(path);
  } catch (error) {
    throw unreadable(path, error);
  }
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

/** Why the file `namer` may not name this path; undefined where it may. */
export function trespassOf(path: string, namer: string): { message: string; mend: string } | undefined {
  if (!staysInside(rootOf(namer), path)) {
    return { message: "it is outside the repository", mend: "Copy it into the repository." };
  }
  // Errors quote lines, so `schema.sql` must not be a link to `.env`.
  const typeOf = (file: string): string => extname(file).toLowerCase().replace(".yml", ".yaml");
  if (typeOf(path) === typeOf(realPathOf(path))) return undefined;
  return { message: "it is a link to a file of another type", mend: "Put the file itself in the link's place." };
}

/** Reads a file that a design names. A design from a stranger must not reach the rest of the machine. */
async function readIncluded(path: string, design: string): Promise<Uint8Array> {
  const trespass = trespassOf(path, design);
  if (trespass) throw fileError(path, trespass.message, trespass.mend);
  try {
    if (!statSync(path).isFile()) throw fileError(path, "it is not an ordinary file", "Name a file.");
  } catch (error) {
    throw unreadable(path, error);
  }
  return readBytes(path);
}

/** As `readIncluded`, for a file that need not exist. */
export async function readIfThere(path: string, design: string): Promise<Uint8Array | undefined> {
  return statOf(path) || trespassOf(path, design) ? readIncluded(path, design) : undefined;
}
