import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { inject } from "vitest";

export const EXECUTABLE = resolve("dist/cli.js");

/** A new folder that holds these files, until the tests are over. */
export function folderWith(files = {}) {
  const folder = mkdtempSync(join(inject("scratch"), "folder-"));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** Runs the built command as a user would. It gets one thread, as the other cores have tests of their own. */
export function logicAudit(args, { env = {}, ...options } = {}) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [EXECUTABLE, ...args], {
    encoding: "utf8",
    maxBuffer: 1 << 28,
    env: { ...process.env, NO_COLOR: "1", LOGIC_AUDIT_THREADS: "1", ...env },
    ...options,
  });
  return { status, stdout, stderr };
}
