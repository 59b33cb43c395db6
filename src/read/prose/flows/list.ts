import { type Block, type Fence, type List, type ListItem, type Paragraph, textOf } from "../../markdown/document.js";
import { isTaggedSql } from "../../notations/tags.js";
import { clauseOf } from "../language/clause.js";
import { addSentences, caseIn, SQL_START } from "../language/sentence.js";
import { type Node, type Say, say, textsOf, transactionOf } from "../outline.js";
import { isByPerson, isByWorker } from "./actors.js";
import { sqlNodes } from "./sql.js";

function isSqlFence(block: Block): block is Fence {
  return (
    block.kind === "fence" &&
    (isTaggedSql(block) || block.language === "") &&
    SQL_START.test(block.body.text.toUpperCase())
  );
}

function startsStep(text: string): boolean {
  return (
    /^(?:if|else|otherwise|unless|on)\b/i.test(text) ||
    SQL_START.test(text) ||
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
  // Alternatives are not a sequence.
  const steps = /\b(?:either|one of|any of)\b/i.test(text) ? [] : lists.filter(listsActions);
  used.push(...fences, ...lists);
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
    if (meaning === "begin") nodes.push(say("begin transaction", item.span), ...nested);
    else
      nodes.push(...(/^(?:in|within|inside)\b.*transaction/i.test(text) ? transactionOf(nested, item.span) : nested));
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
