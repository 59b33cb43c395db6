import { type Block, type Fence, type List, type ListItem, type Paragraph, textOf } from "../../markdown/document.js";
import { isTaggedSql } from "../../notations/tags.js";
import { commandsIn } from "../../redis/quoted.js";
import { clauseOf } from "../language/clause.js";
import { addSentences, caseIn, SQL_START } from "../language/sentence.js";
import { WORDS } from "../language/vocabulary.js";
import { type Node, type Say, say, textsOf, transactionOf, unreadLoop } from "../outline.js";
import { saysOne } from "../steps/redis.js";
import { sqlNodes } from "./sql.js";

function isSqlFence(block: Block): block is Fence {
  return (
    block.kind === "fence" &&
    (isTaggedSql(block) || block.language === "") &&
    SQL_START.test(block.body.text.toUpperCase())
  );
}

function isCommand(text: string): boolean {
  return commandsIn(text, false).commands.length > 0;
}

/** Each command under a title such as "Lua script:" takes that word along. */
function inScript(nodes: readonly Node[]): Node[] {
  return nodes.map((node) => {
    if (node.kind === "say") return isCommand(node.text) ? { ...node, text: `${node.text} (script)` } : node;
    return { ...node, arms: node.arms.map((arm) => ({ ...arm, body: inScript(arm.body) })) };
  });
}

function startsStep(text: string): boolean {
  return (
    /^(?:if|else|otherwise|unless|on)\b/i.test(text) ||
    SQL_START.test(text) ||
    isCommand(text) ||
    caseIn(text) !== undefined ||
    clauseOf(text.replace(/^[^:`]{1,40}:\s(?=\S)/, "")) !== undefined
  );
}

/** Whether most items start with a verb, as steps do and as fields and options do not. */
export function listsActions(list: List): boolean {
  const texts = list.items.map((item) => textOf(item)?.body.text ?? "");
  return (
    texts.filter((text) => startsStep(text) && !/^`\w+`\s*[:(-]/.test(text)).length * 2 >=
    texts.length + (list.item ? 0 : 1)
  );
}

/** Whether an item's text only names the steps under it. */
function isTitle(own: Say, nested: readonly Node[], isOverSql: boolean): boolean {
  const { text } = own;
  const isCondition = /(?:^|[.;]\s)(?:if|else|otherwise|unless|on)\b[^.;]*$/i.test(text.replace(/\.$/, ""));
  if (nested.length === 0 || isCondition || isByPerson(own) || isByWorker(own)) return false;
  const meaning = clauseOf(text)?.meaning;
  const isRestated = textsOf(nested).some((inner) => clauseOf(inner)?.meaning === meaning);
  return isOverSql || meaning === undefined || isRestated || /(?:following|:)$/.test(text);
}

/** An item's text without its tick box, or a title in bold that is set off like a sentence: "**Notify.** Send ...". */
function stepIn({ raw, body }: Paragraph): string {
  const text = body.text.replace(/^\[[ x]\]\s*/, "");
  const title = /^\*\*(\w+(?: \w+){0,2})(?:\.\*\*|\*\*\.)\s+\S/.exec(raw.text)?.[1];
  if (!title) return text;
  const rest = text.slice(title.length + 1).trim();
  const meaning = clauseOf(title)?.meaning;
  const isStep = title.includes(" ")
    ? meaning !== undefined && meaning !== clauseOf(rest)?.meaning
    : meaning === "commit" || meaning === "begin";
  return isStep ? text : rest;
}

function addItem(nodes: Node[], item: ListItem, used: Block[]): void {
  const paragraph = textOf(item);
  const text = paragraph ? stepIn(paragraph) : "";
  const fences = item.blocks.filter(isSqlFence);
  const lists = item.blocks.filter((block) => block.kind === "list");
  const steps = lists.filter(listsActions);
  used.push(...fences, ...lists);
  if (lists.length > 0 && /\b(?:either|one of|any of)\b/i.test(text)) {
    nodes.push({ ...say(text, item.span), refusal: "it is not clear which of these is done" });
    return;
  }
  const nested = [
    ...fences.flatMap((fence) => sqlNodes(fence.body)),
    ...steps.flatMap((list) => listNodes(list, used)),
  ];
  // Items that are no steps are the details of the line above: its fields, or the conditions that it checks.
  const details = lists
    .filter((list) => !steps.includes(list))
    .flatMap((list) => list.items.map((each) => textOf(each)?.body.text ?? ""));
  const meaning = clauseOf(text)?.meaning;
  if (!paragraph || isTitle(say(text, item.span), nested, fences.length > 0)) {
    if (saysOne(text) && textsOf(nested).some(isCommand)) nodes.push(...inScript(nested));
    else if (meaning === "begin" && /transaction|^\w+:?$/i.test(text))
      nodes.push(say("begin transaction", item.span), ...nested);
    else if (/^(?:in|within|inside)\b.*transaction/i.test(text)) nodes.push(...transactionOf(nested, item.span));
    else if (/\b(?:each|every|parallel|repeat|while|until)\b/i.test(text))
      nodes.push(unreadLoop(text, item.span), ...nested);
    else if (fences.length === 0 && WORDS.qualifying.test(text))
      nodes.push(
        { ...say(text, item.span), refusal: "it is not clear how this bears on the steps under it" },
        ...nested,
      );
    else nodes.push(...nested);
    return;
  }
  const joined =
    details.length === 0
      ? text
      : `${text.replace(/[:.]$/, "")} ${meaning === "check" ? details.join(" and ") : `(${details.join(", ")})`}`;
  addSentences(nodes, say(joined, paragraph.span), nested);
}

/** `used` gathers the blocks inside the items that became part of the flow. */
export function listNodes(list: List, used: Block[]): Node[] {
  const nodes: Node[] = [];
  for (const item of list.items) addItem(nodes, item, used);
  return nodes;
}

function isByPerson(node: Node): boolean {
  const clause = node.kind === "say" ? clauseOf(node.text) : undefined;
  if (clause?.form !== "present" || WORDS.server.test(clause.subject) || WORDS.background.test(clause.subject))
    return false;
  return WORDS.client.test(clause.subject) || (/(?:er|or)$/.test(clause.subject) && clause.meaning !== "write");
}

function isByWorker(node: Node): boolean {
  if (node.kind !== "say") return false;
  const words = node.text.split(" ").slice(0, 3);
  // In "record the worker's name" the worker does nothing.
  return words.some((word) => WORDS.background.test(word) && !/['’]s$/.test(word));
}

/** A story is one request up to the second act of a person, or to where a worker takes over. */
export function firstRequestOf(nodes: readonly Node[]): Node[] {
  const first = nodes.findIndex(isByPerson);
  const turn = nodes.findIndex(
    (node, at) => at > 0 && (isByWorker(node) ? !nodes.slice(0, at).some(isByWorker) : at > first && isByPerson(node)),
  );
  const next = nodes[turn];
  if (next?.kind !== "say") return [...nodes];
  return [
    ...nodes.slice(0, turn),
    { ...next, refusal: "another actor takes over, and the steps from here on are not read" },
  ];
}
