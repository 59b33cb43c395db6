import { posix } from "node:path";
import { groupBy, remembered } from "../../model/collections.js";
import type { ImportNode } from "../code.js";
import type { Declared, Unit } from "./program.js";

/** A module is the files that an import names: none where they are outside the code that was read. */
export type Imported = Declared | { readonly kind: "module"; readonly units: readonly Unit[] };

const FOREIGN: Imported = { kind: "module", units: [] };

/** What an import of this file would call it. */
function modulePath({ path, language }: Unit): string {
  return language.folderScoped ? posix.dirname(path) : path.replace(/(\/(index|__init__))?\.\w+$/, "");
}

function sharedEnding(a: readonly string[], b: readonly string[]): number {
  let count = 0;
  while (count < a.length && a.at(-1 - count) === b.at(-1 - count)) count++;
  return count;
}

/** Follows imports among the files that were read. No manifest is needed: paths are matched by their endings. */
export class Modules {
  private readonly byPath: Map<string, Unit[]>;
  private readonly byLastName: Map<string, string[]>;
  private readonly found = new Map<string, readonly Unit[]>();
  private readonly exports = new Map<Unit, Map<string, Imported | undefined>>();

  constructor(units: readonly Unit[]) {
    this.byPath = groupBy(units, modulePath);
    this.byLastName = groupBy(this.byPath.keys(), (path) => posix.basename(path.replace(/\/src$/, "")));
  }

  /** What a name means at the top level of a file. */
  lookUp(unit: Unit, name: string): Imported | undefined {
    const own = unit.names.get(name);
    if (own) return own;
    const known = remembered(this.exports, unit, () => new Map());
    if (known.has(name)) return known.get(name);
    // Imports may run in a circle.
    known.set(name, undefined);
    const imported = unit.imports.get(name);
    let meaning = imported && this.follow(unit, imported);
    for (const wildcard of unit.wildcards) meaning ??= this.memberOf(this.unitsOf(unit, wildcard.from), name);
    known.set(name, meaning);
    return meaning;
  }

  memberOf([first]: readonly Unit[], name: string): Imported | undefined {
    if (!first) return undefined;
    if (first.language.folderScoped) return first.names.get(name);
    const inner = this.byPath.get(`${modulePath(first)}/${name}`);
    return this.lookUp(first, name) ?? (inner && { kind: "module", units: inner });
  }

  private follow(unit: Unit, { from, name }: ImportNode): Imported {
    const units = this.unitsOf(unit, from);
    if (name === undefined) return { kind: "module", units };
    const member = this.memberOf(units, name);
    if (member) return member;
    const inner = this.unitsOf(unit, from.endsWith(".") ? from + name : `${from}.${name}`);
    return inner.length ? { kind: "module", units: inner } : FOREIGN;
  }

  private unitsOf(unit: Unit, from: string): readonly Unit[] {
    const [path, folder] = [unit.language.pathOf(from), posix.dirname(unit.path)];
    if (path === undefined) return [];
    return remembered(this.found, `${unit.language.name} ${folder} ${path}`, () => {
      const exact = path.startsWith(".")
        ? posix.join(folder, path).replace(/\/(index)?$/, "")
        : this.closest(path, folder);
      return this.byPath.get(exact ?? "")?.filter(({ language }) => language === unit.language) ?? [];
    });
  }

  /** The module whose path ends most like the import; of equals, the one nearest to the importing folder. */
  private closest(path: string, folder: string): string | undefined {
    const wanted = path.split("/");
    const near = folder.split("/").reverse();
    let [best, bestScore]: [string | undefined, number] = [undefined, 0];
    for (const candidate of this.byLastName.get(wanted.at(-1) ?? "") ?? []) {
      const parts = candidate.replace(/\/src$/, "").split("/");
      // A bare name is a package of its own, unless it lies on the way down to the importing file.
      const isAround = `${folder}/`.startsWith(`${posix.dirname(candidate)}/`) || candidate.endsWith("/src");
      if (wanted.length === 1 && !isAround) continue;
      const score = sharedEnding(wanted, parts) * 1000 + sharedEnding(near, parts.reverse());
      if (score > bestScore) [best, bestScore] = [candidate, score];
    }
    return best;
  }
}
