import { existsSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";

/** The first folder, on the PATH or among these, that holds all the programs. */
export function folderWith(programs: readonly string[], others: readonly string[] = []): string | undefined {
  const onPath = (process.env.PATH ?? "").split(delimiter).filter(isAbsolute);
  const suffix = process.platform === "win32" ? ".exe" : "";
  return [...onPath, ...others].find((folder) =>
    programs.every((program) => existsSync(join(folder, program + suffix))),
  );
}
