import type { Unread } from "../../../model/design.js";
import type { Block, Document, Fence, ListBlock } from "../../markdown/document.js";
import { isInReleaseNotes, isPlain, isTaggedSql, unreadPart } from "../../notations/blocks.js";
import { diagramOf } from "../../notations/diagram.js";
import { SequenceDiagram } from "../../notations/sequence-diagram.js";
import { type Flow, textsOf } from "../language/outline.js";
import { SQL_START } from "../language/sentence.js";
import { codeNodes, sqlNodes } from "./code.js";
import { FlowContext, type Placement } from "./context.js";
import { firstRequestOf, listNodes } from "./list.js";
import { sequenceFlows } from "./sequence.js";

/** The flows that one block may hold. Whether they are flows shows only once their steps are read. */
export interface FlowCandidate {
  readonly notation: "sequence" | "sql" | "numbered" | "bullets" | "code";
  readonly blocks: readonly Block[];
  readonly flows: readonly Flow[];
  readonly unread?: readonly Unread[];
}

const CODE_TAG = /^(?:pseudo\w*|py(?:thon)?|[jt]s|javascript|typescript|ruby|go|java|kotlin)$/;
const PARAMETER = /[=(,<>]\s*(?:\?|\$\d|[$#]?\{\w|[:@]\w|<\w+>)/;

function ofSequence(fence: Fence, around: FlowContext): FlowCandidate | undefined {
  const diagram = diagramOf(fence);
  if (!diagram || (diagram.language === "mermaid" && diagram.type !== "sequencediagram")) return undefined;
  const sequence = new SequenceDiagram(diagram);
  const hasParts = /^\s*(?:\[|class |component |node |usecase |state )/m.test(diagram.body.text);
  const isOtherUml = !diagram.type && (hasParts || sequence.strays.length * 2 > sequence.messages.length);
  if (isOtherUml || sequence.messages.length === 0) return undefined;
  const { name = fence.headings[0]?.text ?? "flow", endpoint } = around.place(fence, diagram.title) ?? {};
  const flows = sequenceFlows(sequence, { name, endpoint, remarks: around.remarksOn(fence) });
  const cause = "this line of the sequence diagram is not understood";
  const unread = sequence.strays.map((line) => unreadPart(line, "operation", cause));
  return { notation: "sequence", blocks: [fence], flows, unread };
}

function holdsSql(fence: Fence): boolean {
  const { text } = fence.body;
  const startsAsSql = /^\s*(?:--.*\n\s*)*(?:BEGIN|START|SELECT|INSERT|UPDATE|DELETE)\b/.test(text);
  return isTaggedSql(fence) || (isPlain(fence) && startsAsSql && /;\s*$/.test(text));
}

function ofSql(fence: Fence, place: Placement): FlowCandidate | undefined {
  const { body, span } = fence;
  // Statements with no parameter are seed data or a one-off.
  const isForRequests = PARAMETER.test(body.text) || /\bfor update\b/i.test(body.text) || place.standing === "certain";
  if (!isForRequests || !SQL_START.test(body.text.toUpperCase().replace(/\s+/g, " "))) return undefined;
  // Under "Queries", each statement stands by itself.
  const isOneFlow =
    place.standing !== "possible" || /^\s*(?:begin|start)\b/im.test(body.text) || !/quer|example/i.test(place.name);
  const groups = isOneFlow ? [sqlNodes(body)] : sqlNodes(body).map((node) => [node]);
  const flows = groups.map((nodes) => ({ ...place, span, nodes, isLiteral: true }));
  return { notation: "sql", blocks: [fence], flows };
}

function ofCode(fence: Fence, place: Placement): FlowCandidate | undefined {
  const { language, body, span } = fence;
  const isCode =
    (isPlain(fence) || CODE_TAG.test(language)) && !diagramOf(fence) && !/[┌┐┘]|\+--|^\s*[{[]/.test(body.text);
  const functions = body.text.match(/^\s*(?:async |export )*(?:def|function|func|class|interface)\s/gm)?.length ?? 0;
  const isAnnounced = place.standing !== "possible" || language.startsWith("pseudo");
  if (!isCode || functions > 1 || !isAnnounced) return undefined;
  return { notation: "code", blocks: [fence], flows: [{ ...place, span, nodes: codeNodes(body) }] };
}

function ofFence(fence: Fence, around: FlowContext): FlowCandidate | undefined {
  const sequence = ofSequence(fence, around);
  if (sequence) return sequence;
  const place = around.place(fence);
  return place && (holdsSql(fence) ? ofSql : ofCode)(fence, place);
}

function ofList(list: ListBlock, around: FlowContext): FlowCandidate | undefined {
  const place = around.place(list);
  if (!place || (!list.ordered && (place.standing === "possible" || list.item))) return undefined;
  const blocks: Block[] = [list];
  const nodes = listNodes(list, blocks);
  // Steps that speak to the reader are a how-to.
  if (place.standing !== "certain" && textsOf(nodes).some((text) => /\byour?\b/i.test(text))) return undefined;
  const flows = [{ ...place, span: list.span, nodes: firstRequestOf(nodes) }];
  return { notation: list.ordered ? "numbered" : "bullets", blocks, flows };
}

/** In the order written. A block that an earlier candidate has taken by then is passed over. */
export function* candidatesIn(document: Document): Generator<FlowCandidate> {
  const around = new FlowContext(document);
  for (const block of document.blocks) {
    if ((block.kind !== "fence" && block.kind !== "list") || document.isRead(block) || isInReleaseNotes(block))
      continue;
    const candidate = block.kind === "fence" ? ofFence(block, around) : ofList(block, around);
    if (candidate) yield candidate;
  }
}
