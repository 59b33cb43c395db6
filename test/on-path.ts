import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

/** The full path of a program that some tests need. Where it is missing, says that they are skipped. */
export function onPath(program) {
  const path = (process.env.PATH ?? "")
    .split(delimiter)
    .map((folder) => join(folder, program))
    .find(existsSync);
  if (!path) process.stderr.write(`${program} is not on PATH, so the tests that need it are skipped.\n`);
  return path;
}
