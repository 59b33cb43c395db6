import { randomBytes } from "node:crypto";
import * as fs from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Manuscript, Revision } from "../../write/rewrite/index.js";
import { reasonOf, UsageError } from "../errors.js";
import { SIGNALS } from "../signals.js";

interface Staged {
  readonly temporary: string;
  readonly target: string;
}

/** Every file counts, written or not: the change was checked against all of them. */
function refuseIfChanged({ files }: Manuscript): void {
  for (const [file, bytes] of files) {
    if (fs.existsSync(file) && fs.readFileSync(file).equals(bytes)) continue;
    throw new UsageError(
      `${file} has changed since it was read, so this change was not written.`,
      "Run resolve again.",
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
function stage({ file, after }: Revision, staged: Staged[]): void {
  const target = fs.realpathSync(file);
  const stats = fs.statSync(target);
  if (!stats.isFile()) throw new Error("it is not a regular file");
  fs.accessSync(target, fs.constants.W_OK);
  const temporary = join(dirname(target), `.${basename(target).slice(0, 60)}.${randomBytes(6).toString("hex")}.tmp`);
  const descriptor = fs.openSync(temporary, "wx", 0o600);
  staged.push({ temporary, target });
  try {
    fs.writeFileSync(descriptor, after);
    keepOwner(descriptor, stats);
    fs.fchmodSync(descriptor, stats.mode & 0o7777);
    fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

function replaceAll(read: Manuscript, revisions: readonly Revision[]): void {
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
export async function save(read: Manuscript, revisions: readonly Revision[]): Promise<void> {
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
