import { isEmpty } from "../../facts/accesses.js";
import { titleOf } from "../../facts/program.js";
import type { MemoryPiece } from "../../map/memory.js";
import { flowOf, storesAmong } from "../../map/reach.js";
import { textOf } from "../../nodes.js";
import { shownAt } from "../rule.js";
import type { Phantom } from "./phantom.js";

/** What it reads outlives the process, and how far it has come does not. */
export function ofPosition({ position, variable, name, shape, type }: MemoryPiece): Phantom | undefined {
  const isNumeric = shape === "counter" || (shape === "map" && type.args.at(-1)?.shape === "counter");
  const start = variable.values?.[0]?.node;
  if (!position || !isNumeric || (start && !isEmpty(start) && textOf(start) !== "")) return undefined;
  const isStored = storesAmong(flowOf([variable], "feeds", 3, ({ role }) => role === "parameter")).some(
    ({ writes }) => writes,
  );
  if (isStored) return undefined;
  const reader = titleOf(position.read.routine);
  return {
    severity: "med",
    write: position.advance,
    message: `${name} says how far ${reader} has read, and is only in memory. After a restart, it reads everything again.`,
    doubt: `it is taken to do harm that ${reader} handles something twice`,
    more: [shownAt(position.read, "reading goes on from it")],
  };
}
