import type { Flaw, Site } from "../../analysis/flaw.js";
import { type Machine, machinesOf } from "../../analysis/lifecycles/machine.js";
import type { Design } from "../../model/design.js";
import type { RuleId } from "../../model/rules.js";
import type { Rule } from "../types.js";

/** A flaw, without what every flaw of one machine shares. */
export type MachineFlaw = Omit<Flaw, "rule" | "subject" | "confidence" | "site"> &
  Partial<Pick<Flaw, "confidence">> & { readonly site?: Site };

export function machineRule(id: RuleId, check: (machine: Machine, design: Design) => MachineFlaw[]): Rule {
  const flawsOf = (machine: Machine, design: Design): Flaw[] => {
    const { entity, lifecycle, label } = machine;
    const isLoose = lifecycle.confidence === "suspected";
    return check(machine, design).map((flaw) => ({
      rule: id,
      subject: entity.name,
      confidence: lifecycle.confidence,
      readings: isLoose ? [`line ${lifecycle.span.line} read as the lifecycle of ${label}`] : [],
      ...flaw,
      detail: [lifecycle.field, ...flaw.detail],
      site: { entity, lifecycle, ...flaw.site },
    }));
  };
  return { id, check: ({ design }) => machinesOf(design).flatMap((machine) => flawsOf(machine, design)) };
}
