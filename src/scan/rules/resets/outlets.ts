/** Calls by which a flush hands its batch to code that was not read: an injected function, a sink, a client. */
import type { CallNode, CodeNode } from "../../code.js";
import type { CodeRoutine, CodeSite, Enclosure, Store } from "../../facts/program.js";
import { lastName, partsOf } from "../../nodes.js";
import { Vocabulary } from "../../words.js";

const SENDS = new Vocabulary(
  "send sender post publish upload export exporter submit ship deliver transmit ingest forward produce",
);
const WRITES = new Vocabulary("write writer append add put insert upsert save store record index commit sink flush");
const KEEPERS = new Vocabulary("store storage backend sink writer journal ledger index");
/** What is meant for a peer or a screen is of no use once that has gone, and a write to memory does not fail. */
const PEERS = new Vocabulary(
  "buf buffer builder socket ws websocket conn connection res response stream stdout stderr controller peer terminal pty port",
);
const RUNS_ASIDE = /^(to_thread|run_in_executor|run_in_threadpool|run_sync)$/;

function placeOf(call: CallNode, { unit }: CodeRoutine): Store["place"] | undefined {
  // `to_thread(write, batch)` calls what it is given.
  const callee =
    (RUNS_ASIDE.test(lastName(call)) && call.args.find(({ kind }) => kind === "member" || kind === "name")) ||
    call.callee;
  const name = lastName(callee);
  const on = callee.kind === "member" ? lastName(callee.of) : "";
  if (PEERS.isIn(on)) return undefined;
  if (WRITES.isIn(name) && KEEPERS.ends(on)) return "storage";
  const isWrite = WRITES.isIn(name) && !unit.language.effects.has(name);
  return SENDS.isIn(name) || isWrite ? "service" : undefined;
}

/** Those of a function that are given the batch. */
export function outletsIn(routine: CodeRoutine, isGiven: (call: CallNode) => boolean): Store[] {
  const found: Store[] = [];
  const visit = (node: CodeNode, frame: Enclosure | undefined): void => {
    if (node.kind === "function") return;
    if (node.kind === "attempt") {
      for (const part of ["body", "rescue", "always"] as const)
        for (const each of node[part] ?? []) visit(each, { kind: "attempt", node, part, outer: frame });
      return;
    }
    const place = node.kind === "call" && isGiven(node) ? placeOf(node, routine) : undefined;
    if (node.kind === "call" && place) {
      const site: CodeSite = { routine, line: node.line, frame };
      found.push({ site, call: node, place, writes: true });
    }
    for (const part of partsOf(node)) visit(part, frame);
  };
  for (const statement of routine.func?.body ?? []) visit(statement, undefined);
  return found;
}
