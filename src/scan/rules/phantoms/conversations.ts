/** What a service learns from those who write to it, and cannot learn again by itself. */
import type { CodeNode } from "../../code.js";
import { isEmpty } from "../../facts/accesses.js";
import type { CodeSite } from "../../facts/program.js";
import { titleOf } from "../../facts/program.js";
import type { Growth, MemoryPiece } from "../../map/memory.js";
import { entryTestOf, valuesOf } from "../../map/signs.js";
import { contains, everyNode, NONE, textOf } from "../../nodes.js";
import { Vocabulary } from "../../words.js";
import { shownAt } from "../rule.js";
import type { Phantom } from "./phantom.js";
import { holdsHandles } from "./records.js";
import { isSavedOrFilled } from "./storage.js";

const SENDS = new Vocabulary("send notify push deliver");
const TURNS = new Vocabulary("role prompt question");

function testsAbsence(test: CodeNode): boolean {
  const isNone = (node: CodeNode): boolean => isEmpty(node) || textOf(node) === "";
  return test.kind === "operation" && (test.operator === "not" || (test.operator === "==" && test.parts.some(isNone)));
}

/** Where a function that sends looks its addressee up, and gives up on a miss. */
function refusalOf({ variable, accesses, growths }: MemoryPiece): CodeSite | undefined {
  const isOfEntry = entryTestOf(variable);
  for (const { does, key, site } of accesses) {
    const { routine } = site;
    if (does !== "read" || !key || !SENDS.starts(routine.name)) continue;
    if (growths.some((growth) => growth.site.routine === routine)) continue;
    let line: number | undefined;
    everyNode(routine.func?.body ?? NONE, (node) => {
      const isMiss =
        node.kind === "branch" && node.line >= site.line && testsAbsence(node.test) && isOfEntry(node.test);
      if (isMiss && node.yes.length > 0 && node.yes.at(-1)?.kind === "exit") line ??= node.line;
      return line === undefined;
    });
    if (line) return { routine, line };
  }
  return undefined;
}

/** The token or address that came with somebody's message, without which nothing can be sent to them. */
export function ofReturnAddress(piece: MemoryPiece, write: Growth): Phantom | undefined {
  const isCopied = valuesOf(write.value, write.site).some(({ kind }) => kind !== "name" && kind !== "make");
  const isText = /^(|any|str|string)$/.test(piece.type.args.at(-1)?.name ?? "");
  if (piece.bound !== "none" || !write.origin.isPassing || !isCopied || !isText || holdsHandles(piece))
    return undefined;
  const refusal = refusalOf(piece);
  if (!refusal || isSavedOrFilled(piece)) return undefined;
  return {
    severity: "med",
    write,
    message: `${piece.name} is only in memory, and ${titleOf(refusal.routine)} gives up without its entry. After a restart, nothing can be sent to anybody until their entry is made again.`,
    doubt: `${titleOf(refusal.routine)} is taken to run also where no message has just come in`,
    more: [shownAt(refusal, "gives up on a miss")],
  };
}

/** A list of turns for each conversation. One that expires is meant to be forgotten. */
export function ofDialogue(piece: MemoryPiece, write: Growth): Phantom | undefined {
  const isTurn = (node: CodeNode): boolean =>
    node.kind === "make" && node.entries.length > 1 && node.entries.some(({ name }) => TURNS.has(name?.toLowerCase()));
  const turn = piece.entries?.growths.find(({ value, site }) =>
    valuesOf(value, site).some((node) => contains(node, isTurn)),
  );
  const isKept = piece.bound === "none" && !piece.removals.some(({ weakness }) => weakness === "on-read");
  if (!turn || !isKept || !write.origin.isPassing || isSavedOrFilled(piece)) return undefined;
  return {
    severity: "med",
    write: turn,
    message: `${piece.name} holds the turns of each conversation, and never reaches storage. A restart forgets them all.`,
    doubt: "a conversation is taken to be meant to outlast a restart",
    more: [],
  };
}
