import { existsSync, type Stats, statSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";

export const DESIGN_EXTENSION = /\.(md|markdown|ya?ml|json)$/i;

/** A relative path with forward slashes, as git and reports write it. */
export function pathFrom(folder: string, path: string): string {
  return relative(folder, path).split(sep).join("/");
}

export function isOutside(relativePath: string): boolean {
  return relativePath === ".." || relativePath.startsWith("../");
}

/** Undefined for a path that cannot be reached, whatever the cause. */
export function statOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

/** A folder and those above it, up to the root of its repository, or of the disk where it is in none. */
export function foldersUp(folder: string): string[] {
  const here = resolve(folder);
  const isLast = dirname(here) === here || existsSync(join(here, ".git"));
  return isLast ? [here] : [here, ...foldersUp(dirname(here))];
}

export function repositoryOf(folder: string): string | undefined {
  return foldersUp(folder).find((each) => existsSync(join(each, ".git")));
}
