import { dirname, join } from "node:path";
import { getEnvironmentData, setEnvironmentData } from "node:worker_threads";
import type { Revision } from "../../integrations/git.js";
import type { Design } from "../../model/design.js";
import { readStream } from "../../read/files/load.js";
import { migrationsFor } from "../../read/files/migrations.js";
import { isInside, pathFrom, readingOf, statOf } from "../../read/files/paths.js";
import { loadDesign, type ReadOptions, readDesign } from "../../read/index.js";
import { fileError } from "../../read/problems.js";
import { refuseCommittedLink } from "../files/links.js";
import { configFor, defaultsAt } from "./config.js";
import { foreignMarkupOf } from "./markups.js";

/** What reports call a design that was piped in. */
export const STANDARD_INPUT = "<stdin>";

/** A file that has no report, and what was thrown. */
export interface Failed {
  readonly file: string;
  readonly error: unknown;
}

const CHOSEN = "logic-audit database";

/** `--database` stands in for the setting, for every design of the run and in every thread. */
export function chooseDatabase(database: ReadOptions["database"]): void {
  setEnvironmentData(CHOSEN, database);
}

function chosenDatabase(): ReadOptions["database"] {
  return getEnvironmentData(CHOSEN) as ReadOptions["database"];
}

/** What the repository's settings add to a design. Every command reads with these, so all see the same design. */
export function defaultsFor(path: string): ReadOptions {
  const { database, include } = configFor(dirname(path));
  return { database: chosenDatabase() ?? database, include: include?.map((each) => pathFrom(".", each)) };
}

/** The design in a file, or on standard input for `-`. */
export async function openDesign(path: string): Promise<Design> {
  refuseCommittedLink(path);
  const foreign = foreignMarkupOf(path);
  if (foreign && statOf(path) && !statOf(readingOf(path))) throw fileError(path, foreign.message, foreign.mend);
  if (path !== "-") return loadDesign(path, defaultsFor(path));
  return readDesign(await readStream(process.stdin, STANDARD_INPUT), STANDARD_INPUT, defaultsFor(path));
}

/** A design and its parts as they were at a revision. `path` is from `root`, the repository's folder. */
export async function openDesignAt(revision: Revision, root: string, path: string): Promise<Design> {
  const file = pathFrom(".", join(root, path));
  const readFile = async (part: string): Promise<Uint8Array | undefined> =>
    isInside(root, part) ? revision.read(pathFrom(root, part)) : undefined;
  const content = await readFile(file);
  if (!content) throw fileError(file, `the file cannot be read at ${revision.name}`, "Fetch that commit.");
  // Settings that are new with this change hold for both sides, or adopting them would make every finding new.
  const { include: shared = [], ...defaults } = (await defaultsAt(dirname(file), readFile)) ?? defaultsFor(file);
  const include = shared.filter((part) => revision.pathOf(pathFrom(root, part)) === pathFrom(root, part));
  return readDesign(content, file, {
    ...defaults,
    database: chosenDatabase() ?? defaults.database,
    include,
    readFile,
    listFolder: migrationsFor(file),
  });
}
