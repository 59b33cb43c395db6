import { type Dirent, readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import ignore, { type Ignore } from "ignore";
import { glob } from "tinyglobby";
import { InputError } from "../../model/source.js";
import { hasDesignExtension } from "../../read/formats.js";
import { foldersUp, isLink, pathFrom, repositoryOf, statOf } from "../../read/paths.js";
import { fileError } from "../../read/problems.js";
import { reasonOf } from "../errors.js";
import { configFileIn, configFor } from "./config.js";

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

/** Tells the paths that git, or the repository's own settings, leave out. */
export class Ignored {
  private readonly rules = new Map<string, Ignore>();

  /** `top` is the outermost folder whose `.gitignore` counts. */
  constructor(private readonly top: string) {}

  static around(folder: string): Ignored {
    return new Ignored(repositoryOf(folder) ?? configFor(folder).folder ?? resolve(folder));
  }

  has(path: string, isFolder = false): boolean {
    if (resolve(path) === this.top) return false;
    if (NEVER_SEARCHED.includes(basename(path))) return true;
    const folders = foldersUp(dirname(resolve(path)));
    const top = folders.indexOf(this.top);
    // The nearest file of rules that speaks of a path decides.
    for (const folder of top < 0 ? folders : folders.slice(0, top + 1)) {
      const { ignored, unignored } = this.rulesIn(folder).test(pathFrom(folder, path) + (isFolder ? "/" : ""));
      if (ignored || unignored) return ignored;
    }
    return false;
  }

  private rulesIn(folder: string): Ignore {
    let rules = this.rules.get(folder);
    if (!rules) {
      rules = ignore({ ignorecase: false, allowRelativePaths: true });
      rules.add(textOf(join(folder, ".git/info/exclude"))).add(textOf(join(folder, ".gitignore")));
      rules.add(patternsIn(folder));
      this.rules.set(folder, rules);
    }
    return rules;
  }
}

export interface Search {
  /** Called for each folder before it is read. */
  readonly onFolder?: (folder: string) => void;
  readonly onError: (error: unknown) => void;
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

/** The files under a folder that may be designs. Symbolic links are not followed. */
export function filesIn(folder: string, search: Search): string[] {
  const around = Ignored.around(folder);
  // A folder that the user names is searched even where it is ignored itself.
  const ignored = around.has(folder, true) ? new Ignored(resolve(folder)) : around;
  const walk = (parent: string): string[] =>
    entriesOf(parent, search).flatMap((entry) => {
      const path = join(parent, entry.name);
      if (entry.isDirectory()) return ignored.has(path, true) ? [] : walk(path);
      return entry.isFile() && hasDesignExtension(path) && !ignored.has(path) ? [path] : [];
    });
  return walk(folder);
}

/** The files that a glob matches and that may be designs. Undefined where it matches nothing at all. */
export async function filesMatching(pattern: string, { onFolder }: Search): Promise<string[] | undefined> {
  const options = { dot: true, followSymbolicLinks: false, ignore: NEVER_SEARCHED.map((name) => `**/${name}`) };
  const paths = (await glob(pattern, options)).sort();
  for (const folder of new Set(paths.map(dirname))) onFolder?.(folder);
  const ignored = Ignored.around(".");
  return paths.length ? paths.filter((path) => hasDesignExtension(path) && !ignored.has(path)) : undefined;
}
