import { machinesOf, type StateMachine } from "../../analysis/lifecycles/machine.js";
import type { Flaw, Site } from "../../fixes/flaw.js";
import type { Design } from "../../model/design.js";
import type { AuditContext } from "../context.js";

/** A flaw, without what every flaw of one machine shares. */
export type MachineFlaw = Omit<Flaw, "subject" | "confidence" | "site"> &
  Partial<Pick<Flaw, "confidence">> & { readonly site?: Site };

export function inEachMachine(
  find: (machine: StateMachine, design: Design) => MachineFlaw[],
): (context: AuditContext) => Flaw[] {
  const flawsOf = (machine: StateMachine, design: Design): Flaw[] => {
    const { entity, lifecycle, label } = machine;
    const isLoose = lifecycle.confidence === "suspected";
    return find(machine, design).map((flaw) => ({
      subject: entity.name,
      confidence: lifecycle.confidence,
      readings: isLoose ? [`line ${lifecycle.span.line} read as the lifecycle of ${label}`] : [],
      ...flaw,
      detail: [lifecycle.field, ...flaw.detail],
      site: { entity, lifecycle, ...flaw.site },
    }));
  };
  return ({ design }) => machinesOf(design).flatMap((machine) => flawsOf(machine, design));
}
