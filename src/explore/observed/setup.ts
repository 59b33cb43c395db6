import type { Conflicts } from "../../analysis/access/conflicts.js";
import { footprintOf, resourcesTouched } from "../../analysis/access/footprint.js";
import type { Usage } from "../../analysis/dataflow/usage.js";
import type { Roles } from "../../analysis/roles/roles.js";
import type { Design, Given, Operation, Request } from "../../model/design.js";
import { named } from "../../model/design.js";
import type { Step } from "../../model/steps.js";
import type { Machine } from "../../simulate/machine.js";
import type { World } from "../../simulate/world.js";
import type { Lens } from "./differences.js";

/** A design with what follows from its text, as it was run. */
export interface AnalysedDesign {
  readonly design: Design;
  readonly usage: Usage;
  readonly roles: Roles;
  readonly conflicts: Conflicts;
  readonly machine: Machine;
}

/** Some requests, with the data that they start from. */
export interface TrialSetup {
  readonly lab: AnalysedDesign;
  readonly calls: readonly Request[];
  /** One for each call. */
  readonly operations: readonly Operation[];
  /** With the consumers and polls that they set off. */
  readonly scope: { readonly operations: readonly Operation[] };
  /** The author's name for it, when it is a scenario. */
  readonly scenario?: string;
  readonly start: Given;
  /** How much data that is. The least tells the clearest story. */
  readonly startSize: number;
  /** The start, before any request has come. */
  readonly world: World;
  /** The operation whose crash, before that step, is the only known way to this start. */
  readonly crash?: { readonly operation: Operation; readonly step?: Step };
  /** What is left out where the outcomes of races are compared, and where a request's work is. */
  readonly outcomeLens: Lens;
  readonly workLens: Lens;
}

/** One run of a cron on two instances, or one message delivered twice: the work is due once. */
export function isEcho({ operations: [first, second], calls: [a, b], lab }: TrialSetup): boolean {
  if (!first || first !== second) return false;
  if (first.trigger.kind === "queue")
    return a?.params.message_id !== undefined && a.params.message_id === b?.params.message_id;
  const usesOwnMemory = resourcesTouched(footprintOf(first, lab.design)).some(
    (name) => named(lab.design.resources, name)?.in === "memory" && !named(lab.design.resources, name)?.ephemeral,
  );
  return first.trigger.kind === "cron" && !usesOwnMemory;
}
