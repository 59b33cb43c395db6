import type { Unread } from "../../../model/design.js";
import type { Block, Document, Fence, List } from "../../markdown/document.js";
import { diagramOf } from "../../notations/diagram.js";
import { isInReleaseNotes } from "../../notations/placement.js";
import { Sequence } from "../../notations/sequence-diagram.js";
import { isPlain, isTaggedSql } from "../../notations/tags.js";
import { unreadPart } from "../../notations/unread.js";
import { SQL_START } from "../language/sentence.js";
import { type Flow, textsOf } from "../outline.js";
import { codeNodes } from "./code.js";
import { type Placement, Surroundings } from "./context.js";
import { firstRequestOf, listNodes, listsActions } from "./list.js";
import { sequenceFlows } from "./sequence.js";
import { sqlNodes } from "./sql.js";

/** The flows that one block may hold. Whether they are flows shows only once their steps are read. */
export interface Candidate {
  readonly notation: "sequence" | "sql" | "numbered" | "bullets" | "code";
  readonly blocks: readonly Block[];
  readonly flows: readonly Flow[];
  readonly unread?: readonly Unread[];
}

const CODE_TAG = /^(?:pseudo\w*|py(?:thon)?|[jt]s|javascript|typescript|ruby|go|java|kotlin)$/;
const PARAMETER = /[=(,<>]\s*(?:\?|\$\d|[$#]?\{\w|[:@]\w|<\w+>)/;

function ofSequence(fence: Fence, around: Surroundings): Candidate | undefined {
  const diagram = diagramOf(fence);
  if (!diagram || (diagram.language === "mermaid" && diagram.type !== "sequencediagram")) return undefined;
  const sequence = new Sequence(diagram);
  const isOtherUml =
    diagram.language === "plantuml" &&
    (sequence.strays.length * 2 > sequence.messages.length ||
      /^\s*(?:\[|class |component |node |usecase |state )/m.test(diagram.body.text));
  if (isOtherUml || sequence.messages.length === 0) return undefined;
  const name = around.place(fence, diagram.title)?.name ?? fence.headings[0]?.text ?? "flow";
  const flows = sequenceFlows(sequence, { name, remarks: around.remarksOn(fence) });
  const unread = sequence.strays.map((line) =>
    unreadPart(line, "operation", "this line of the sequence diagram is not understood"),
  );
  return { notation: "sequence", blocks: [fence], flows, unread };
}

function holdsSql(fence: Fence): boolean {
  const { text } = fence.body;
  const startsAsSql = /^\s*(?:--.*\n\s*)*(?:BEGIN|START|SELECT|INSERT|UPDATE|DELETE)\b/.test(text);
  return isTaggedSql(fence) || (isPlain(fence) && startsAsSql && /;\s*$/.test(text));
}

function ofSql(fence: Fence, place: Placement): Candidate | undefined {
  const { body, span } = fence;
  // Statements with no parameter are seed data or a one-off.
  const isForRequests = PARAMETER.test(body.text) || /\bfor update\b/i.test(body.text) || place.standing === "certain";
  if (!isForRequests || !SQL_START.test(body.text.toUpperCase().replace(/\s+/g, " "))) return undefined;
  const nodes = sqlNodes(body);
  const isOneFlow =
    place.standing !== "possible" ||
    /^\s*(?:begin|start transaction)\b/im.test(body.text) ||
    !/quer(?:y|ies)|examples?/i.test(place.name);
  const groups = isOneFlow ? [nodes] : nodes.map((node) => [node]);
  return {
    notation: "sql",
    blocks: [fence],
    flows: groups.map((each) => ({ ...place, span, nodes: each, isLiteral: true })),
  };
}

function ofCode(fence: Fence, place: Placement): Candidate | undefined {
  const { language, body, span } = fence;
  const isCode =
    (isPlain(fence) || CODE_TAG.test(language)) && !diagramOf(fence) && !/[┌┐┘]|\+--|^\s*[{[]/.test(body.text);
  const functions = body.text.match(/^\s*(?:async |export )*(?:def|function|func|class|interface)\s/gm)?.length ?? 0;
  const isAnnounced = place.standing !== "possible" || language.startsWith("pseudo") || SQL_START.test(body.text);
  if (!isCode || functions > 1 || !isAnnounced) return undefined;
  return { notation: "code", blocks: [fence], flows: [{ ...place, span, nodes: codeNodes(body) }] };
}

function ofFence(fence: Fence, around: Surroundings): Candidate | undefined {
  const sequence = ofSequence(fence, around);
  if (sequence) return sequence;
  const place = around.place(fence);
  return place && (holdsSql(fence) ? ofSql : ofCode)(fence, place);
}

function ofList(list: List, around: Surroundings): Candidate | undefined {
  const place = around.place(list);
  if (!place) return undefined;
  const areStepsInBullets = place.standing !== "possible" && list.previous?.kind !== "fence" && listsActions(list);
  if (!list.ordered && !areStepsInBullets) return undefined;
  const blocks: Block[] = [list];
  const nodes = listNodes(list, blocks);
  // Steps that speak to the reader are a how-to.
  if (place.standing !== "certain" && textsOf(nodes).some((text) => /\byour?\b/i.test(text))) return undefined;
  const flows = [{ ...place, span: list.span, nodes: firstRequestOf(nodes) }];
  return { notation: list.ordered ? "numbered" : "bullets", blocks, flows };
}

/** In the order written. A block that an earlier candidate has taken by then is passed over. */
export function* candidatesIn(document: Document): Generator<Candidate> {
  const around = new Surroundings(document);
  for (const block of document.blocks) {
    if ((block.kind !== "fence" && block.kind !== "list") || document.isRead(block) || isInReleaseNotes(block))
      continue;
    const candidate = block.kind === "fence" ? ofFence(block, around) : ofList(block, around);
    if (candidate) yield candidate;
  }
}
