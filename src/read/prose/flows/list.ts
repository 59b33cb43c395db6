import { unique } from "../../../model/collections.js";
import { type Block, type List, type ListItem, textOf } from "../../markdown/document.js";
import { SQL_TAG } from "../../notations/sql-schema.js";
import { clauseOf } from "../language/clause.js";
import { addSentences, SQL_START } from "../language/sentence.js";
import { WORDS } from "../language/vocabulary.js";
import { type Flow, type Node, say, textsOf } from "../outline.js";
import { sqlNodes } from "./code.js";
import { endpointIn } from "./context.js";

function isSqlFence(block: Block): block is Extract<Block, { kind: "fence" }> {
  return (
    block.kind === "fence" &&
    (SQL_TAG.test(block.language) || block.language === "") &&
    SQL_START.test(block.body.text.toUpperCase())
  );
}

function startsStep(text: string): boolean {
  return (
    /^(?:if|else|otherwise|unless|on)\b/i.test(text) ||
    SQL_START.test(text) ||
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

function addItem(nodes: Node[], item: ListItem, used: Block[]): void {
  const paragraph = textOf(item);
  const text = paragraph?.body.text.replace(/^\[[ x]\]\s*/, "") ?? "";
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
  const isCondition = /(?:^|[.;]\s)(?:if|else|otherwise|unless|on)\b[^.;]*$/i.test(text.replace(/\.$/, ""));
  const isRestated = textsOf(nested).some((inner) => clauseOf(inner)?.meaning === meaning);
  const isTitle =
    nested.length > 0 &&
    !isCondition &&
    !isByPerson(say(text, item.span)) &&
    !isByWorker(say(text, item.span)) &&
    (fences.length > 0 || meaning === undefined || isRestated || /(?:following|:)$/.test(text));
  if (!paragraph || isTitle) {
    const opens = meaning === "begin" || /^(?:in|within|inside)\b.*transaction/i.test(text);
    nodes.push(
      ...(opens
        ? [say("begin transaction", item.span), ...nested, ...(meaning === "begin" ? [] : [say("commit", item.span)])]
        : nested),
    );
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
  return node.kind === "say" && WORDS.background.test(node.text.split(" ").slice(0, 3).join(" "));
}

/** Where a story turns to another request: at each act of a person, and where a worker first takes over. */
function turnsIn({ nodes, standing }: Flow): number[] {
  const people = standing === "certain" ? [] : nodes.flatMap((node, at) => (isByPerson(node) ? [at] : [])).slice(1);
  const worker = nodes.findIndex(isByWorker);
  return unique([...people, worker])
    .filter((at) => at > 0)
    .sort((a, b) => a - b);
}

/** A story with several actors is several requests. One that starts with an endpoint is named after it. */
export function byActor(flow: Flow): Flow[] {
  const starts = turnsIn(flow);
  return [0, ...starts].map((start, index) => {
    const nodes = flow.nodes.slice(start, starts[index]);
    const [first] = nodes;
    if (index === 0 || first?.kind !== "say") return { ...flow, nodes };
    const endpoint = textsOf(nodes.filter(isByPerson)).map(endpointIn).find(Boolean);
    const name = endpoint ?? `${flow.name}: ${first.text.slice(0, 40)}`;
    return { ...flow, nodes, span: first.span, name, standing: endpoint ? "certain" : flow.standing };
  });
}
