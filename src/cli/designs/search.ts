import { type Dirent, readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import ignore, { type Ignore } from "ignore";
import { glob } from "tinyglobby";
import { stagedFiles, trackedDespiteRules } from "../../integrations/git.js";
import { InputError } from "../../model/source.js";
import { hasDesignExtension } from "../../read/files/formats.js";
import {
  foldersUp,
  isLink,
  pathFrom,
  realPathOf,
  repositoryOf,
  rootOf,
  statOf,
  staysInside,
} from "../../read/files/paths.js";
import { fileError } from "../../read/problems.js";
import { reasonOf } from "../errors.js";
import { configFileIn, configFor } from "./config.js";
import { foreignMarkupOf } from "./markups.js";

const NEVER_SEARCHED = [".git", "node_modules"];

/** As with git, a file of rules that is a link or cannot be read ignores nothing. */
function textOf(path: string): string {
  try {
    return statOf(path)?.isFile() && !isLink(path) ? readFileSync(path, "utf8") : "";
  } catch {
    return "";
  }
}

/** Wrong settings do not end the search: each design under them fails with their errors. */
function patternsIn(folder: string): string[] {
  try {
    return (configFileIn(folder) && configFor(folder).ignore) || [];
  } catch (error) {
    if (error instanceof InputError) return [];
    throw error;
  }
}

function withFolders(file: string): string[] {
  return file === "." ? [] : [file, ...withFolders(dirname(file))];
}

type Rules = "all" | "settings";

/** Tells the paths that git, or the repository's own settings, leave out. */
export class IsIgnored {
  private readonly rules = new Map<string, Record<Rules, Ignore>>();
  private tracked: ReadonlySet<string> | undefined;
  private staged: ReadonlySet<string> | undefined;

  /** `top` is the outermost folder whose `.gitignore` counts. */
  constructor(private readonly top: string) {}

  static around(folder: string): IsIgnored {
    return new IsIgnored(repositoryOf(folder) ?? configFor(folder).folder ?? resolve(folder));
  }

  has(path: string, isFolder = false): boolean {
    if (resolve(path) === this.top) return false;
    if (NEVER_SEARCHED.includes(basename(path))) return true;
    if (this.isOutsideCommit(path)) return true;
    if (!this.matches(path, isFolder, "all")) return false;
    return !this.isTracked(path) || this.matches(path, isFolder, "settings");
  }

  /** pre-commit puts changes that are not staged aside, but leaves untracked files, which must not stop a commit. */
  private isOutsideCommit(path: string): boolean {
    if (process.env.PRE_COMMIT !== "1") return false;
    this.staged ??= new Set(repositoryOf(this.top) ? stagedFiles(this.top).flatMap(withFolders) : []);
    return this.staged.size > 0 && !this.staged.has(pathFrom(this.top, path));
  }

  /** Git's rules do not hold for what is committed, so one more line in `.gitignore` hides no design. */
  private isTracked(path: string): boolean {
    this.tracked ??= new Set(repositoryOf(this.top) ? trackedDespiteRules(this.top).flatMap(withFolders) : []);
    return this.tracked.has(pathFrom(this.top, path));
  }

  private matches(path: string, isFolder: boolean, which: Rules): boolean {
    const folders = foldersUp(dirname(resolve(path)));
    const top = folders.indexOf(this.top);
    // The nearest file of rules that speaks of a path decides.
    for (const folder of top < 0 ? folders : folders.slice(0, top + 1)) {
      const { ignored, unignored } = this.rulesIn(folder)[which].test(pathFrom(folder, path) + (isFolder ? "/" : ""));
      if (ignored || unignored) return ignored;
    }
    return false;
  }

  private rulesIn(folder: string): Record<Rules, Ignore> {
    let rules = this.rules.get(folder);
    if (!rules) {
      const none = (): Ignore => ignore({ ignorecase: false, allowRelativePaths: true });
      const settings = none().add(patternsIn(folder));
      const all = none()
        .add(textOf(join(folder, ".git/info/exclude")))
        .add(textOf(join(folder, ".gitignore")));
      rules = { all: all.add(settings), settings };
      this.rules.set(folder, rules);
    }
    return rules;
  }
}

interface Search {
  /** Called for each folder before it is read. */
  readonly onFolder?: (folder: string) => void;
  readonly onError: (error: unknown) => void;
  /** Called for each document that is in a markup which is not read. */
  readonly onForeign?: (file: string) => void;
  /** Tells the files to find, where those are not designs. */
  readonly wants?: (path: string) => boolean;
}

function entriesOf(folder: string, { onFolder, onError }: Search): Dirent[] {
  onFolder?.(folder);
  try {
    return readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
  } catch (error) {
    onError(fileError(folder, `the folder cannot be read: ${reasonOf(error)}`, "Check its permissions, or ignore it."));
    return [];
  }
}

function mayHoldDesign(path: string, { onForeign, wants }: Search): boolean {
  if (wants) return wants(path);
  if (foreignMarkupOf(path)) onForeign?.(path);
  return hasDesignExtension(path);
}

/** The files under a folder that may be designs. A link stands for its target, where that is in the repository. */
export function filesIn(folder: string, search: Search): string[] {
  const around = IsIgnored.around(folder);
  // A folder that the user names is searched even where it is ignored itself.
  const ignored = around.has(folder, true) ? new IsIgnored(resolve(folder)) : around;
  const root = rootOf(join(folder, "any"));
  const seen = new Set<string>();
  const links: string[] = [];
  const visit = (path: string, real: string, entry: Pick<Dirent, "isDirectory" | "isFile"> | undefined): string[] => {
    if (!entry || seen.has(real)) return [];
    seen.add(real);
    if (entry.isDirectory()) return ignored.has(path, true) ? [] : walk(path, real);
    const isDocument = entry.isFile() && (search.wants?.(path) ?? (hasDesignExtension(path) || foreignMarkupOf(path)));
    return isDocument && !ignored.has(path) && mayHoldDesign(path, search) ? [path] : [];
  };
  const walk = (parent: string, real: string): string[] =>
    entriesOf(parent, search).flatMap((entry) => {
      const path = join(parent, entry.name);
      if (!entry.isSymbolicLink()) return visit(path, join(real, entry.name), entry);
      // A link that leads nowhere is handed on, so that its reader tells of it.
      if (search.wants?.(path) && !statOf(path)) return ignored.has(path) ? [] : [path];
      if (staysInside(root, path) && !ignored.has(path)) links.push(realPathOf(path));
      return [];
    });
  seen.add(realPathOf(folder));
  const files = walk(folder, realPathOf(folder));
  // Last, so that a file which is found anyway keeps the name that it was found by.
  for (const real of links) files.push(...visit(pathFrom(".", real) || ".", real, statOf(real)));
  return files;
}

/** The files that a glob matches and that may be designs. Undefined where it matches nothing at all. */
export async function filesMatching(pattern: string, search: Search): Promise<string[] | undefined> {
  const options = { dot: true, followSymbolicLinks: false, ignore: NEVER_SEARCHED.map((name) => `**/${name}`) };
  const paths = (await glob(pattern, options)).sort();
  for (const folder of new Set(paths.map(dirname))) search.onFolder?.(folder);
  const ignored = IsIgnored.around(".");
  return paths.length ? paths.filter((path) => !ignored.has(path) && mayHoldDesign(path, search)) : undefined;
}
