import { type Block, type Fence, type ListBlock, type ListItem, textOf } from "../../markdown/document.js";
import { isTaggedSql } from "../../notations/blocks.js";
import { commandsIn } from "../../redis/quoted.js";
import { clauseOf } from "../language/clause.js";
import { type OutlineNode, REPEATED, say, textsOf, transactionOf } from "../language/outline.js";
import { saysOne } from "../language/phrases.js";
import { addSentences, SQL_START } from "../language/sentence.js";
import { WORDS } from "../language/vocabulary.js";
import { sqlNodes } from "./code.js";

function isSqlFence(block: Block): block is Fence {
  const mayBeSql = block.kind === "fence" && (isTaggedSql(block) || block.language === "");
  return mayBeSql && SQL_START.test(block.body.text.toUpperCase());
}

const isCommand = (text: string): boolean => commandsIn(text, false).commands.length > 0;

function inScript(nodes: readonly OutlineNode[]): OutlineNode[] {
  return nodes.map((node) => {
    if (node.kind === "say") return { ...node, isInScript: isCommand(node.text) };
    return { ...node, arms: node.arms.map((arm) => ({ ...arm, body: inScript(arm.body) })) };
  });
}

/** The steps under an item whose own text only names them. */
function titled(title: string, { span }: ListItem, nested: readonly OutlineNode[]): OutlineNode[] {
  if (saysOne(title) && textsOf(nested).some(isCommand)) return inScript(nested);
  if (clauseOf(title)?.meaning === "begin") return [say(title.replace(/:$/, ""), span), ...nested];
  if (/^(?:in|within|inside)\b.*transaction/i.test(title)) return transactionOf(nested, span);
  if (/\b(?:either|one of|any of)\b/i.test(title)) return [say(title, span, "it is not clear which of these is done")];
  if (/\b(?:each|every|parallel|repeat|while|until)\b/i.test(title)) return [say(title, span, REPEATED), ...nested];
  const isIdle = !WORDS.qualifying.test(title) && (!clauseOf(title) || /:$/.test(title));
  return [...(isIdle ? [] : [say(title, span, "it is not clear how this bears on the steps under it")]), ...nested];
}

/** `used` gathers the blocks inside the items that became part of the flow. */
export function listNodes(list: ListBlock, used: Block[]): OutlineNode[] {
  const nodes: OutlineNode[] = [];
  for (const item of list.items) {
    const { span } = textOf(item) ?? item;
    const parts = item.blocks.filter((block) => block.kind === "list" || isSqlFence(block));
    const nested = parts.flatMap((part) => (part.kind === "list" ? listNodes(part, used) : sqlNodes(part.body)));
    used.push(...parts);
    const text = textOf(item)?.body.text ?? "";
    const isCondition = /(?:^|[.;]\s)(?:if|else|otherwise|unless|on)\b[^.;]*\.?$/i.test(text);
    if (nested.length === 0 || isCondition) addSentences(nodes, say(text, span), nested);
    else nodes.push(...titled(text, item, nested));
  }
  return nodes;
}

function actorOf(node: OutlineNode): "person" | "worker" | undefined {
  const { form, subject = "" } = (node.kind === "say" && clauseOf(node.text)) || {};
  if (form !== "present" || /['’]s\s/.test(subject)) return undefined;
  if (WORDS.background.test(subject)) return "worker";
  return WORDS.client.test(subject) && !WORDS.server.test(subject) ? "person" : undefined;
}

/** A story is one request up to a further act of a person, or to where a worker takes over. */
export function firstRequestOf(nodes: readonly OutlineNode[]): OutlineNode[] {
  const actors = nodes.map(actorOf);
  const turn = actors.findIndex(
    (actor, at) => at > 0 && actor && actors.slice(0, at).some((other) => other !== actor) && actors[0] !== "worker",
  );
  const next = nodes[turn];
  if (next?.kind !== "say") return [...nodes];
  const refusal = "another actor takes over, and the steps from here on are not read";
  return [...nodes.slice(0, turn), { ...next, refusal }];
}
