import { fstatSync, ftruncateSync, mkdtempSync, openSync, readSync, rmSync, writeSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Archive } from "../explore/reuse/race-archive.js";
import { ifPossible } from "../read/problems.js";

/** Names the descriptor of the file through which the processes of one server share their results. */
export const SHARED_ARCHIVE = "LOGIC_AUDIT_ARCHIVE_FD";
const MOST_BYTES = 8_000_000;

/** For all the audits of this process: `--watch`, `resolve` and `--baseline` see much the same design again. */
export const archive = new Archive();

// Sharing only saves time, so a full disk or a line that is half written stops nothing.
const shared = process.env[SHARED_ARCHIVE] ? Number(process.env[SHARED_ARCHIVE]) : undefined;
let bytesRead = 0;

function readNews(file: number): void {
  const bytes = Buffer.alloc(Math.max(0, fstatSync(file).size - bytesRead));
  bytesRead += readSync(file, bytes, 0, bytes.length, bytesRead);
  for (const line of bytes.toString().split("\n")) ifPossible(() => archive.include(JSON.parse(line)));
}

function writeNews(file: number): void {
  if (fstatSync(file).size > MOST_BYTES) ftruncateSync(file);
  bytesRead += writeSync(file, `\n${JSON.stringify(archive.takeNews())}`);
}

/** Runs an audit with what the server's earlier processes have found, and leaves what it finds for later ones. */
export function sharing<Result>(audit: () => Result): Result {
  if (shared === undefined) return audit();
  ifPossible(() => readNews(shared));
  const result = audit();
  ifPossible(() => writeNews(shared));
  return result;
}

/** A file with no name, which goes with the last process that has it open. */
export function openSharedArchive(): number | undefined {
  return ifPossible(() => {
    const folder = mkdtempSync(join(tmpdir(), "logic-audit-"));
    const file = openSync(join(folder, "archive"), "a+");
    rmSync(folder, { recursive: true });
    return file;
  });
}
