import { basename, dirname, resolve } from "node:path";
import { isTracked } from "../../integrations/git.js";
import { isLink, realPathOf, repositoryOf, staysInside } from "../../read/files/paths.js";
import { UsageError } from "../errors.js";

/** The links along a path that lie in a repository and lead out of it. */
function linksOut(path: string): string[] {
  if (dirname(path) === path) return [];
  const root = isLink(path) ? repositoryOf(realPathOf(dirname(path))) : undefined;
  return [...linksOut(dirname(path)), ...(root && !staysInside(root, path) ? [path] : [])];
}

function refuse(path: string): never {
  throw new UsageError(`${path} leads out of its repository through a link.`, "Name the file by its real path.");
}

/** A path that the user types may be anywhere, but a link that came with the checkout is not the user's word. */
export function refuseCommittedLink(path: string): void {
  if (linksOut(resolve(path)).some((link) => isTracked(dirname(link), basename(link)))) refuse(path);
}

/** For a write, the file's own name must be no link out either, whoever made it. */
export function refuseLinkOut(path: string): void {
  if (linksOut(resolve(path)).includes(resolve(path))) refuse(path);
  refuseCommittedLink(path);
}
