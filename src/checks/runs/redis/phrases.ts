import { type Fact, GENERATED } from "../../../explore/observed/differences.js";
import { groupBy } from "../../../model/collections.js";
import { type Design, named } from "../../../model/design.js";
import { parseList } from "../../../model/lists.js";
import { specOf } from "../../../model/redis/commands.js";
import { HOLE, holesIn, type KeyFamily, resourcesOfFamily } from "../../../model/redis/keys.js";
import { UNIT_MILLISECONDS, type Value } from "../../../model/sql.js";
import { counted } from "../../../model/wording.js";
import { printDuration } from "../../../read/duration.js";
import type { EventOf, Exchange } from "../../../simulate/events.js";
import { isEpochSeconds, isGenerated, isTime, PAST, START_TIME } from "../../../simulate/generated.js";
import { cellsOfKey, itemOfCell } from "../../../simulate/redis/key.js";
import { inOrder } from "../../../simulate/redis/lists.js";
import type { Cell, Cells } from "../../../simulate/world.js";
import { entryText, valueText } from "../value-text.js";

/** Commands and keys as Redis's own command line shows them. */

const MOST_NAMED = 3;
const NOUNS = { string: "value", hash: "field", set: "member", "sorted set": "member", list: "element" } as const;

/** "now-1m", since the edges of a window are what a command on times is about. */
function nearTimeText(time: number): string | undefined {
  const ahead = Math.round((time - START_TIME) / 1000) * 1000;
  if (Math.abs(ahead) > UNIT_MILLISECONDS.year) return undefined;
  return ahead === 0 ? "now" : `now${ahead < 0 ? "-" : "+"}${printDuration(Math.abs(ahead))}`;
}

function wordText(given: Value): string {
  const value = isEpochSeconds(given) || Number(given) === PAST / 1000 ? Number(given) * 1000 : given;
  const near = isTime(value) ? nearTimeText(value) : undefined;
  if (near) return near;
  const isWord = typeof value === "string" && /^[^\s']+$/.test(value) && !isGenerated(value) && !parseList(value);
  return isWord && value !== GENERATED ? value : valueText(value);
}

function answerText(answer: Value): string {
  const items = parseList(answer);
  if (items && items.length > MOST_NAMED) return counted(items.length, "item");
  return answer === null ? "nil" : wordText(answer);
}

/** Undefined for MULTI, which does nothing yet. */
export function exchangeText({ command, args, answer, error }: Exchange): string | undefined {
  if (command.name === "MULTI") return undefined;
  if (command.name === "EXEC") return answer === null ? "EXEC is aborted: a watched key has changed" : "EXEC";
  const sent = [command.name, ...args.map(wordText)].join(" ");
  if (error) return `${sent} fails: ${error}`;
  const { does } = specOf(command);
  const isHeard = command.result !== undefined || does === "add" || (does === "get" && command.name !== "WATCH");
  return isHeard ? `${sent} -> ${answerText(answer)}` : sent;
}

function keyText(family: KeyFamily, parts: readonly Value[]): string {
  const texts = family.shape.join(":").split(HOLE);
  return texts.map((text, at) => text + (at < texts.length - 1 ? wordText(parts[at] ?? null) : "")).join("");
}

/** The whole key that an entry is a part of, in Redis's spelling where it is there. */
export function keyNameOf(design: Design, { resource, key }: Pick<Cell, "resource" | "key">): string {
  const family = named(design.resources, resource)?.redis;
  return family ? keyText(family, key) : entryText(resource, key);
}

/** "stock:1", or "the field units of sale:1". */
export function cellText(family: KeyFamily, resource: string, key: readonly Value[]): string {
  const name = keyText(family, key);
  if (family.type === "string") return name;
  const member = family.fields?.[resourcesOfFamily(family).indexOf(resource)] ?? wordText(key.at(-1) ?? null);
  return `the ${family.type === "sorted set" ? "score of" : NOUNS[family.type]} ${member} in ${name}`;
}

/** "online:1 has the member 7". */
export function memberText(family: KeyFamily, key: readonly Value[]): string {
  const item = family.type === "list" ? "an element" : `the ${NOUNS[family.type]} ${wordText(key.at(-1) ?? null)}`;
  return `${keyText(family, key)} has ${item}`;
}

/** "jobs lacks an element". Undefined for what is no item of a set or a list. */
export function itemText({ family, key }: Fact, isMissing: boolean): string | undefined {
  if (!family || family.type === "string" || family.type === "hash") return undefined;
  const item = family.type === "list" ? "an element" : "a member";
  return `${keyText(family, key)} ${isMissing ? `lacks ${item}` : `has ${item} too many`}`;
}

/** "[a, b]", or "12 members". */
export function contentsText(family: KeyFamily, parts: readonly Value[], cells: Cells): string {
  const items = cellsOfKey(cells, family, parts).map((cell) => itemOfCell(family, cell));
  if (items.length > MOST_NAMED) return counted(items.length, NOUNS[family.type]);
  const texts = (family.type === "list" ? inOrder(items) : items).map(({ member, value }) =>
    family.type === "hash"
      ? `${wordText(member)} = ${valueText(value)}`
      : wordText(family.type === "list" ? value : member),
  );
  return `[${texts.join(", ")}]`;
}

/** One fact for each key among these cells. */
export function keyFacts(design: Design, chosen: readonly Cell[], cells: Cells): string[] {
  const keyed = chosen.flatMap((cell) => {
    const family = named(design.resources, cell.resource)?.redis;
    return family ? { family, cell, parts: cell.key.slice(0, holesIn(family)) } : [];
  });
  return Array.from(
    groupBy(keyed, ({ family, parts }) => keyText(family, parts)),
    ([name, [{ family, cell, parts }]]) =>
      family.type === "string"
        ? `${name} = ${valueText(cell.value)}`
        : `${name} has ${contentsText(family, parts, cells)}`,
  );
}

/** What a command answered, for "It sees ...". Undefined where the entry's value says it as well. */
export function answerSeen({ exchange, whole, cell }: EventOf<"get">): string | undefined {
  const isPlain = !whole && cell.value !== null && cell.value === exchange?.answer;
  if (!exchange || isPlain) return undefined;
  const sent = [exchange.command.name, ...exchange.args.slice(0, whole ? 1 : undefined).map(wordText)].join(" ");
  return `${sent} = ${answerText(exchange.answer)}`;
}
