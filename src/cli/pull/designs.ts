import { lstatSync, readFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import type { ChangedFile } from "../../integrations/github/pull.js";
import type { Design } from "../../model/design.js";
import { hasDesignExtension, isReadable, kindOf } from "../../read/files/formats.js";
import { isInside, isReading, pathFrom, readingOf } from "../../read/files/paths.js";
import { fileError } from "../../read/problems.js";
import { CONFIG_FILES, configFor } from "../designs/config.js";
import { type Gathered, openAll } from "../designs/gather.js";
import { filesIn, IsIgnored } from "../designs/search.js";
import { printError } from "../errors.js";

/** A cheap test, which spares reading every document of the repository as a design. */
function mayInclude(file: string): boolean {
  const text = readFileSync(file, "latin1").replaceAll("\0", "");
  return /\binclude["']?\s*:/.test(text);
}

/** The designs that a pull request changes, or whose parts or settings it changes. */
export async function changedDesigns(changes: readonly ChangedFile[], root: string): Promise<Gathered> {
  const ignored = IsIgnored.around(root);
  const touched = changes.filter(({ path }) => kindOf(path) !== undefined || isReadable(path));
  const pathOf = ({ path }: ChangedFile): string => pathFrom(".", join(root, path));
  const changed = new Set(touched.map((change) => resolve(pathOf(change))));
  const present = touched
    .filter(({ removed, path }) => !removed && hasDesignExtension(path))
    .map(pathOf)
    .filter((path) => !ignored.has(path));

  const shared = configFor(root).include ?? [];
  const affectsAll = [...changed].some(
    (path) => CONFIG_FILES.includes(basename(path)) || shared.some((each) => isInside(each, path)),
  );
  const all = touched.length ? filesIn(pathFrom(".", root) || ".", { onError: printError }) : [];
  const holders = all.filter(
    (file) => affectsAll || isReading(file) || changed.has(resolve(readingOf(file))) || mayInclude(file),
  );
  const direct = present.filter((path) => lstatSync(path, { throwIfNoEntry: false })?.isFile());
  const { designs, failed } = await openAll([...direct, ...holders].map((path) => ({ path, named: false })));

  const isChanged = (path: string): boolean => affectsAll || changed.has(resolve(path));
  const isAffected = ({ file, included }: Design): boolean => [file, readingOf(file), ...included].some(isChanged);
  const mentionsChange = (file: string): boolean => {
    const text = readFileSync(file, "utf8");
    return [...changed].some((path) => text.includes(basename(path)));
  };
  const missing = present.filter((path) => !lstatSync(path, { throwIfNoEntry: false }));
  return {
    designs: designs.filter(isAffected),
    failed: [
      ...failed.filter(({ file }) => isChanged(file) || mentionsChange(file)),
      ...missing.map((file) => ({
        file,
        error: fileError(file, "the pull request changes this file, and it is not here", "Check out its branch first."),
      })),
    ],
  };
}
