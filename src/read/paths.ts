import { existsSync, realpathSync, type Stats, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join, normalize, relative, resolve, sep } from "node:path";

/** A relative path with forward slashes, as git and reports write it. */
export function pathFrom(folder: string, path: string): string {
  return relative(folder, path).split(sep).join("/");
}

/** A path that a file in `folder` gives, perhaps with the backslashes of Windows. */
export function pathIn(folder: string, written: string): string {
  const path = written.replaceAll("\\", "/");
  return isAbsolute(path) ? normalize(path) : join(folder, path);
}

export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== ".." && !isAbsolute(way);
}

/** With symbolic links followed, as far as the path exists. */
export function realPathOf(path: string): string {
  const whole = resolve(path);
  if (existsSync(whole)) return realpathSync(whole);
  return dirname(whole) === whole ? whole : join(realPathOf(dirname(whole)), basename(whole));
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
