import { existsSync, readlinkSync, realpathSync, type Stats, statSync } from "node:fs";
import { basename, dirname, extname, isAbsolute, join, normalize, relative, resolve, sep } from "node:path";
import { ifPossible } from "../problems.js";

/** More links in a row than a system follows. */
const MOST_LINKS = 64;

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

export function isLink(path: string): boolean {
  return ifPossible(() => readlinkSync(path)) !== undefined;
}

/** Never normalises: after a link, `..` is the folder above its target. */
function follow(path: string, budget: { links: number }): string {
  const real = ifPossible(() => realpathSync.native(path));
  if (real !== undefined || dirname(path) === path) return real ?? path;
  const folder = follow(dirname(path), budget);
  const here = join(folder, basename(path));
  const target = budget.links > 0 ? ifPossible(() => readlinkSync(here)) : undefined;
  if (target === undefined) return here;
  budget.links--;
  return follow(isAbsolute(target) ? target : `${folder}${sep}${target}`, budget);
}

/** Where a read or a write would land. A link to a file that does not exist yet is followed too. */
export function realPathOf(path: string): string {
  return follow(isAbsolute(path) ? path : `${process.cwd()}${sep}${path}`, { links: MOST_LINKS });
}

/** Undefined for a path that cannot be reached, whatever the cause. */
export function statOf(path: string): Stats | undefined {
  return ifPossible(() => statSync(path));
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

/** The repository that holds a file. Outside one: the working folder if it holds the file, else the file's own. */
export function rootOf(file: string): string {
  const [own, working] = [realPathOf(dirname(file)), realPathOf(".")];
  return repositoryOf(own) ?? (isInside(working, own) && working !== dirname(working) ? working : own);
}

/**
 * Whether a path stays inside `root` after links are followed. Whatever a file names must: a checkout may be a
 * stranger's. Git's own folder counts as outside, since it holds credentials and hooks.
 */
export function staysInside(root: string, path: string): boolean {
  const [top, real] = [realPathOf(root), realPathOf(path)];
  return isInside(top, real) && !pathFrom(top, real).toLowerCase().split("/").includes(".git");
}

/** As GitHub names a file: from the root of its repository, with `/`. Outside any, from the working folder. */
export function checkoutPathOf(file: string): string {
  if (!statOf(file)) return file.split(sep).join("/");
  const real = join(realPathOf(dirname(file)), basename(file));
  const roots = [repositoryOf("."), repositoryOf(dirname(real)), realPathOf(".")];
  const root = roots.find((each) => each && isInside(each, real));
  return root ? pathFrom(root, real) : real;
}

/** A reading is part of the design whose document it stands beside. */
export function isReading(path: string): boolean {
  return /\.reading\.ya?ml$/i.test(path);
}

/** Where a document's reading is, or would be. */
export function readingOf(document: string): string {
  return `${document.slice(0, document.length - extname(document).length)}.reading.yaml`;
}
