/** A folder of migrations, as its files in the order in which a tool applies them. */
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { trespassOf } from "./load.js";
import { statOf } from "./paths.js";

/** Gives the migrations in a folder, or undefined for a path that is no folder. */
export type ListFolder = (path: string) => readonly string[] | undefined;

/** What undoes a migration: `down.sql`, `1_x.down.sql`, `x.rollback.sql`, and Flyway's `U1__x.sql`. */
const UNDOING = /(?:^|[._-])(?:down|undo|rollback|revert)\.sql$|^U[\d._]+__/i;
const OTHER_FOLDERS = /^(?:\.|down$|revert$|verify$|node_modules$)/i;

/** `V2` comes before `V10`, `V1` before `V1.1`, and Flyway's repeatable ones last. */
function inOrder(a: string, b: string): number {
  const keyOf = (name: string): string => name.replace(/^R__/, "zz").replace(/__|\.sql$/, " ");
  return keyOf(a).localeCompare(keyOf(b), "en", { numeric: true });
}

/** Prisma, Diesel and others give each migration a folder of its own. Links to folders are not followed. */
function filesIn(folder: string, depth: number): string[] {
  return readdirSync(folder, { withFileTypes: true })
    .toSorted((a, b) => inOrder(a.name, b.name))
    .flatMap((entry) => {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) return depth > 0 && !OTHER_FOLDERS.test(entry.name) ? filesIn(path, depth - 1) : [];
      return /\.sql$/i.test(entry.name) && !UNDOING.test(entry.name) ? [path] : [];
    });
}

/** For the folders that `design` may name. */
export function migrationsFor(design: string): ListFolder {
  return (path) => {
    if (!statOf(path)?.isDirectory() || trespassOf(path, design)) return undefined;
    try {
      return filesIn(path, 1);
    } catch {
      return [];
    }
  };
}
