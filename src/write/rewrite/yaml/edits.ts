/** Adds, replaces and removes the keys and items of YAML and JSON, and leaves all around them as written. */
import type { Range, TextEdit } from "../../../read/source.js";
import { isBlank, type Mapping, type Node, type Pair, plainOf, type YamlList } from "../../../read/yaml/node.js";
import { type Data, type DataMap, dataLines, isMap } from "../../data.js";
import type { ParsedDesignFile } from "../parsed-file.js";
import * as text from "../text.js";
import { blockScalar, flowPair, flowText, isFlow, isJson, spreadText } from "./values.js";

/** The keys whose order means something to a reader. A new one goes after those before it here. */
const ORDER = `logic_audit title database isolation instances include schema entities resources queues externals
  operations invariants scenarios answers accepted`.split(/\s+/);

function styleAt(page: ParsedDesignFile, range: Range): { readonly flow: boolean; readonly json: boolean } {
  const trail = page.trailTo(range);
  return { flow: trail.some(({ node }) => isFlow(page, node)), json: isJson(page, trail) };
}

/** An alias has the span of the value that it stands for, which comes earlier. */
export function isAlias({ key, value }: Pair): boolean {
  return value.span.start < key.span.start;
}

/** From just after a key's colon to the end of its value. */
function valueRange(page: ParsedDesignFile, pair: Pair): Range {
  const start = page.text.indexOf(":", pair.key.span.end) + 1;
  if (isBlank(pair.value)) return { start, end: start };
  const alias = isAlias(pair) ? /^\s*\*[^\s,\]}]+/.exec(page.text.slice(start, start + 300)) : undefined;
  return { start, end: alias ? start + alias[0].length : pair.value.span.end };
}

function pairRange(page: ParsedDesignFile, pair: Pair): Range {
  return { start: pair.key.span.start, end: valueRange(page, pair).end };
}

/** Without those that a merge key brings in. */
function ownPairs({ pairs, span }: Mapping): Pair[] {
  return [...pairs.values()].filter(({ key }) => text.holds(span, key.span));
}

/** The margin of a flow collection's members, where each starts a line. */
function spreadMargin(page: ParsedDesignFile, member: Range | undefined): string | undefined {
  return member && text.startsLine(page.text, member.start) ? text.marginAt(page.text, member.start) : undefined;
}

function addToFlow(page: ParsedDesignFile, node: Node, last: Range | undefined, members: readonly string[]): TextEdit {
  if (!last) return text.insertion(node.span.start + 1, members.join(", "));
  const margin = spreadMargin(page, last);
  const lead = margin === undefined ? ", " : `,\n${margin}`;
  return text.insertion(last.end, members.map((member) => lead + member).join(""));
}

export function addPairs(page: ParsedDesignFile, mapping: Mapping, data: DataMap): TextEdit[] {
  const pairs = ownPairs(mapping);
  const { json } = styleAt(page, mapping.span);
  if (isFlow(page, mapping)) {
    const last = pairs.map((pair) => pairRange(page, pair)).at(-1);
    const margin = spreadMargin(page, last);
    const member = ([key, value]: [string, Data]): string =>
      json ? `${JSON.stringify(key)}: ${spreadText(value, json, margin)}` : flowPair([key, value], json);
    return [addToFlow(page, mapping, last, Object.entries(data).map(member))];
  }
  const margin = text.marginAt(page.text, mapping.span.start);
  return Object.entries(data).map(([key, value]) => {
    const rank = page.roots.includes(mapping) ? ORDER.indexOf(key) : Number.POSITIVE_INFINITY;
    const isEarlier = (pair: Pair): boolean => pair.key.text !== "steps" && ORDER.indexOf(pair.key.text) <= rank;
    const previous = pairs.findLast(isEarlier);
    const lines = dataLines({ [key]: value });
    if (previous) return text.linesAfter(page.text, valueRange(page, previous).end, margin, lines);
    return text.insertion(mapping.span.start, lines.map((line) => `${line}\n${margin}`).join(""));
  });
}

export function replaceValue(page: ParsedDesignFile, pair: Pair, value: Data): TextEdit[] {
  const range = valueRange(page, pair);
  const { flow, json } = styleAt(page, pair.key.span);
  const old = text.textIn(page, range);
  const gap = /^[ \t]*/.exec(old)?.[0] || " ";
  if (flow || (isFlow(page, pair.value) && !isAlias(pair) && typeof value !== "string")) {
    const margin = old.includes("\n") ? spreadMargin(page, pair.key.span) : undefined;
    return [text.replacement(range, gap + spreadText(value, json, margin))];
  }
  const [first = "", ...rest] = dataLines({ key: value });
  const head = text.replacement(range, first.slice("key:".length).replace(/^ /, gap));
  return [head, text.linesAfter(page.text, range.end, text.marginAt(page.text, pair.key.span.start), rest)];
}

/** Writes out what an alias stands for, so that it can be changed here alone. */
export function expandAlias(page: ParsedDesignFile, pair: Pair): TextEdit[] {
  return replaceValue(page, pair, plainOf(pair.value) as Data);
}

/** Moves a key's value under a new key of its own, below the keys in `data`. */
export function nestValue(page: ParsedDesignFile, pair: Pair, key: string, data: DataMap): TextEdit[] {
  const range = valueRange(page, pair);
  const { flow, json } = styleAt(page, pair.key.span);
  if (flow) {
    const lead = [...Object.entries(data).map((entry) => flowPair(entry, json)), `${flowText(key, json)}:`];
    return [text.insertion(range.start, ` {${lead.join(", ")}`), text.insertion(range.end, "}")];
  }
  const outer = text.marginAt(page.text, pair.key.span.start);
  const breaks = [...text.textIn(page, range).matchAll(/\n(?=.*\S)/g)];
  return [
    text.insertion(range.start, text.below(`${outer}  `, [...dataLines(data), `${key}:`])),
    ...breaks.map(({ index }) => text.insertion(range.start + index + 1 + outer.length, "  ")),
  ];
}

/** Takes members out of a flow collection, each with one comma. */
function removeFromFlow(members: readonly Range[], isGone: (index: number) => boolean): TextEdit[] {
  const firstKept = members.findIndex((_, index) => !isGone(index));
  return members.flatMap((member, index) => {
    if (!isGone(index)) return [];
    const follows = firstKept >= 0 && index > firstKept;
    const start = follows ? (members[index - 1]?.end ?? member.start) : member.start;
    return [{ start, end: follows ? member.end : (members[index + 1]?.start ?? member.end), text: "" }];
  });
}

/** The keys that it leaves with no value go too. */
export function removePair(page: ParsedDesignFile, pair: Pair): TextEdit[] {
  const holder = page.trailTo(pair.key.span).findLast(({ node }) => node.kind === "mapping");
  const pairs = holder?.node.kind === "mapping" ? ownPairs(holder.node) : [];
  const ranges = pairs.map((each) => pairRange(page, each));
  const index = pairs.indexOf(pair);
  if (holder && isFlow(page, holder.node)) return removeFromFlow(ranges, (at) => at === index);
  if (pairs.length === 1 && holder?.pair && page.trailTo(pair.key.span).length > 3)
    return removePair(page, holder.pair);
  const range = pairRange(page, pair);
  if (text.startsLine(page.text, range.start)) return [text.withoutLines(page.text, range)];
  return removeFromFlow(ranges, (at) => at === index);
}

/** An item of a block list, without its dash. Short mappings go on one line unless the list's own do not. */
function itemLines(page: ParsedDesignFile, list: YamlList, item: Data): string[] {
  const isSpread = list.items.some((node) => node.kind === "mapping" && !isFlow(page, node));
  const inline = typeof item === "string" ? blockScalar(item) : flowText(item, false);
  return isMap(item) && (isSpread || inline.length > 100) ? dataLines(item) : [inline];
}

function dashed(page: ParsedDesignFile, list: YamlList, items: readonly Data[]): string[] {
  return items.flatMap((item) => itemLines(page, list, item).map((line, index) => (index ? "  " : "- ") + line));
}

export function addItems(
  page: ParsedDesignFile,
  list: YamlList,
  items: readonly Data[],
  after = list.items.at(-1),
): TextEdit {
  const { json } = styleAt(page, list.span);
  const members = items.map((item) => flowText(item, json));
  if (isFlow(page, list)) return addToFlow(page, list, after?.span, members);
  const margin = text.marginAt(page.text, list.span.start);
  return text.linesAfter(page.text, (after ?? list).span.end, margin, dashed(page, list, items));
}

/** Takes items out of the value of a key, which may be a single item with no list around it. */
export function removeItems(page: ParsedDesignFile, pair: Pair, gone: ReadonlySet<Node>): TextEdit[] {
  const { value } = pair;
  if (value.kind !== "list" || value.items.every((item) => gone.has(item))) return removePair(page, pair);
  const spans = value.items.map(({ span }) => span);
  if (isFlow(page, value)) return removeFromFlow(spans, (index) => gone.has(value.items[index] ?? value));
  return value.items.filter((item) => gone.has(item)).map(({ span }) => text.withoutLines(page.text, span));
}

/** Puts one or more items in the place of one. */
export function replaceItem(
  page: ParsedDesignFile,
  pair: Pair,
  item: Node,
  [first, ...rest]: readonly [Data, ...Data[]],
): TextEdit[] {
  const { value } = pair;
  if (value.kind !== "list") return replaceValue(page, pair, [first, ...rest]);
  const { flow, json } = styleAt(page, value.span);
  const lines = flow ? [flowText(first, json)] : itemLines(page, value, first);
  const written = lines.join(`\n${text.marginAt(page.text, item.span.start)}`);
  return [text.replacement(item.span, written), ...(rest.length ? [addItems(page, value, rest, item)] : [])];
}
