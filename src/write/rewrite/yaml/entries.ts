/** Puts values into the design format: where their declaration stands, or else in one `logic-audit` block. */
import { groupBy } from "../../../model/collections.js";
import { DEFAULT_STATUS_FIELD, USUAL_STATUS_FIELDS } from "../../../model/status-names.js";
import { NameIndex, nameKey, spellingKey } from "../../../read/names.js";
import type { TextEdit } from "../../../read/source.js";
import { child, isBlank, type Node, type Pair, plainOf, textOf } from "../../../read/yaml/node.js";
import { type Data, type DataMap, dataLines, isMap, joined, nested } from "../../data.js";
import type { FormatValue, Pages, ParsedDesignFile, Patch } from "../parsed-file.js";
import { below, insertion, lineEnd } from "../text.js";
import { addItems, addPairs, expandAlias, isAlias, nestValue, removePair, replaceValue } from "./edits.js";
import { isFlow } from "./values.js";

const HEADING = "Design decisions";

/** As far as a path leads in one root: to `node`, with the keys in `rest` still missing. */
interface PathEnd {
  readonly page: ParsedDesignFile;
  readonly node: Node;
  readonly pair?: Pair;
  readonly rest: readonly string[];
}

function pairNamed(node: Node, path: readonly string[], depth: number): Pair | undefined {
  const key = path[depth] ?? "";
  if (node.kind !== "mapping") return undefined;
  if (node.pairs.has(key) || depth % 2 === 0 || path[0] === "answers") return node.pairs.get(key);
  const index = new NameIndex<Pair>(depth === 1 && path[0] === "entities" ? nameKey : spellingKey);
  for (const [name, pair] of node.pairs) index.add(name, pair);
  return index.get(key);
}

function lifecycleIn(node: Node, field: string | undefined): Node | undefined {
  const isIt = (item: Node): boolean => {
    const own = textOf(child(item, "field"));
    return own === undefined
      ? USUAL_STATUS_FIELDS.includes(field ?? "")
      : spellingKey(own) === spellingKey(field ?? "");
  };
  return node.kind === "list" ? node.items.find(isIt) : node;
}

function reachIn(page: ParsedDesignFile, root: Node, { path, field }: Pick<FormatValue, "path" | "field">): PathEnd {
  let reach: PathEnd = { page, node: root, rest: path };
  for (let depth = 0; depth < path.length && !(reach.pair && isAlias(reach.pair)); depth++) {
    const pair = pairNamed(reach.node, path, depth);
    if (!pair) break;
    const node = depth === 2 && path[depth] === "lifecycle" && field ? lifecycleIn(pair.value, field) : undefined;
    reach = { page, node: node ?? pair.value, pair, rest: path.slice(depth + 1) };
  }
  return reach;
}

/** The root that has most of the path. Front matter and included files count only where they have the declaration. */
export function reachOf(pages: Pages, entry: Pick<FormatValue, "path" | "field">): PathEnd | undefined {
  const main = [...pages.values()].at(-1);
  const isHome = (page: ParsedDesignFile, root: Node): boolean =>
    page === main && !(page.markdown?.blocks[0]?.span.start === 0 && root.span.end <= page.markdown.blocks[0].span.end);
  const reaches = [...pages.values()].flatMap((page) =>
    page.roots.flatMap((root) => {
      const reach = reachIn(page, root, entry);
      const depth = entry.path.length - reach.rest.length;
      return depth >= Math.min(2, entry.path.length) || isHome(page, root) ? [reach] : [];
    }),
  );
  return reaches.reverse().sort((a, b) => a.rest.length - b.rest.length)[0];
}

function dataOf(
  placed: readonly { readonly entry: FormatValue; readonly rest: readonly string[] }[],
): Data | undefined {
  return placed.reduce<Data | undefined>((data, { entry: { value, field }, rest }) => {
    if (value === undefined) return data;
    const namesField = field !== undefined && field !== DEFAULT_STATUS_FIELD && rest.includes("lifecycle");
    const owner = namesField ? nested([...rest.slice(0, rest.indexOf("lifecycle") + 1), "field"], field) : undefined;
    return joined(owner ? joined(data, owner) : data, nested(rest, value));
  }, undefined);
}

function addKeys({ page, node, pair }: PathEnd, data: DataMap, section: string | undefined): TextEdit[] {
  if (node.kind === "mapping") return addPairs(page, node, data);
  if (!pair) return [];
  if (isBlank(node)) return replaceValue(page, pair, data);
  if (section === "operations") return nestValue(page, pair, "steps", data);
  return node.kind === "list" ? [addItems(page, node, [data])] : [];
}

function editsAt(reach: PathEnd, data: Data | undefined, { path, appends }: FormatValue): TextEdit[] {
  const { page, node, pair, rest } = reach;
  if (pair && isAlias(pair)) return expandAlias(page, pair);
  if (rest.length) return isMap(data) ? addKeys(reach, data, path[0]) : [];
  if (!pair) return [];
  if (data === undefined) return removePair(page, pair);
  if (!appends || !Array.isArray(data) || isBlank(node)) return replaceValue(page, pair, data);
  return node.kind === "list"
    ? [addItems(page, node, data)]
    : replaceValue(page, pair, [plainOf(node) as Data, ...data]);
}

/** At the end of the document, under a heading that keeps it out of the last section. */
function newBlock(page: ParsedDesignFile, data: Data): Patch {
  const { text, markdown } = page;
  const depths = markdown?.headings.map(({ depth }) => depth) ?? [];
  const depth = Math.min(2, ...(depths[0] === 1 ? depths.slice(1) : depths));
  const lines = ["", `${"#".repeat(depth)} ${HEADING}`, "", "```yaml logic-audit", ...dataLines(data), "```"];
  return { page, edits: [insertion(text.slice(0, markdown?.end).replace(/\n+$/, "").length, below("", lines))] };
}

/** Entries that end at the same place are written as one. */
export function placeEntries(pages: Pages, entries: readonly FormatValue[]): Patch[] {
  const main = [...pages.values()].at(-1);
  const placed = entries.flatMap((entry) => {
    const reach = reachOf(pages, entry);
    const rest = reach?.rest ?? entry.path;
    return entry.value === undefined && rest.length ? [] : [{ entry, reach, rest }];
  });
  return [...groupBy(placed, ({ reach }) => reach?.node).values()].flatMap((group) => {
    const [{ reach, entry }] = group;
    const data = dataOf(group);
    if (reach) return [{ page: reach.page, edits: editsAt(reach, data, entry) }];
    return main?.markdown && data !== undefined ? [newBlock(main, data)] : [];
  });
}

/** A comment after an entry's value, where its line has none and the notation allows one. */
export function commenting(pages: Pages, entry: FormatValue, note: string): Patch[] {
  const { page, node } = reachOf(pages, entry) ?? {};
  if (!page || !node || page.trailTo(node.span).some((outer) => isFlow(page, outer.node))) return [];
  const isLast = node.span.end === lineEnd(page.text, node.span.end);
  return isLast ? [{ page, edits: [insertion(node.span.end, ` # ${note.replace(/\s+/g, " ")}`)] }] : [];
}
