import { randomBytes } from "node:crypto";
import * as fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { realPathOf, statOf } from "../../read/files/paths.js";
import type { FileChange } from "../../write/rewrite/index.js";
import { reasonOf, UsageError } from "../errors.js";
import { SIGNALS } from "../signals.js";

/** What files held when they were read; undefined for one that did not exist. */
type Snapshot = ReadonlyMap<string, Uint8Array | undefined>;

type Replacement = Pick<FileChange, "file" | "after">;

interface Staged {
  readonly temporary: string;
  readonly target: string;
}

/** Every file counts, written or not: the change was checked against all of them. */
function refuseIfChanged(files: Snapshot): void {
  for (const [file, bytes] of files) {
    if (fs.existsSync(file) ? bytes && fs.readFileSync(file).equals(bytes) : !bytes) continue;
    throw new UsageError(
      `${file} has changed since it was read, so this change was not written.`,
      "Run the command again.",
    );
  }
}

function keepOwner(descriptor: number, { uid, gid }: fs.Stats): void {
  try {
    fs.fchownSync(descriptor, uid, gid);
  } catch {
    // Only a privileged user may give a file away; for anyone else it becomes their own, as with any editor.
  }
}

/** Writes the new bytes beside the real file, where a rename can put them in its place at once. */
function stage({ file, after }: Replacement, staged: Staged[]): void {
  const target = realPathOf(file);
  const stats = statOf(target);
  if (stats && !stats.isFile()) throw new Error("it is not a regular file");
  if (stats) fs.accessSync(target, fs.constants.W_OK);
  const temporary = join(dirname(target), `.${basename(target).slice(0, 60)}.${randomBytes(6).toString("hex")}.tmp`);
  const descriptor = fs.openSync(temporary, "wx", stats ? 0o600 : 0o666);
  staged.push({ temporary, target });
  try {
    fs.writeFileSync(descriptor, after);
    if (stats) keepOwner(descriptor, stats);
    if (stats) fs.fchmodSync(descriptor, stats.mode & 0o7777);
    fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

function replaceAll(read: Snapshot, revisions: readonly Replacement[]): void {
  const staged: Staged[] = [];
  try {
    refuseIfChanged(read);
    for (const revision of revisions) stage(revision, staged);
    refuseIfChanged(read);
    for (const { temporary, target } of staged) fs.renameSync(temporary, target);
  } catch (error) {
    if (error instanceof UsageError) throw error;
    const files = revisions.map(({ file }) => file).join(" and ");
    throw new UsageError(`${files} could not be written: ${reasonOf(error)}.`, "Check the file and its folder.");
  } finally {
    for (const { temporary } of staged) fs.rmSync(temporary, { force: true });
  }
}

/** Replaces each file whole, unless one has changed since it was `read`. A signal takes effect only afterwards. */
export async function save(read: Snapshot, revisions: readonly Replacement[]): Promise<void> {
  let caught: NodeJS.Signals | undefined;
  const hold = (signal: NodeJS.Signals): void => {
    caught = signal;
  };
  for (const signal of SIGNALS) process.on(signal, hold);
  try {
    replaceAll(read, revisions);
  } finally {
    // Signals are delivered by the event loop's poll phase, which lies between any two immediates.
    await new Promise((resume) => setImmediate(() => setImmediate(resume)));
    for (const signal of SIGNALS) process.off(signal, hold);
    if (caught) process.kill(process.pid, caught);
  }
}
