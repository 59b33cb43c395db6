import type { AuditContext, Flaw } from "../checks/types.js";
import { isAtLeast } from "../model/design.js";
import { applyEdit, type Edit } from "../model/edit.js";
import { examine, flawId } from "./examine.js";

/** Audits the edited copy: the flaw must be gone, with nothing as bad and nothing new at high or above in its place. */
export function verifier(context: AuditContext, known: readonly Flaw[]): (flaw: Flaw, edit: Edit) => boolean {
  const knownIds = new Set(known.map(flawId));
  return (flaw, edit) => {
    const after = examine({ design: applyEdit(context.design, edit) }).flatMap(({ flaws }) => flaws);
    const spoils = (other: Flaw): boolean => {
      const id = flawId(other);
      const isSerious = isAtLeast(other.severity, flaw.severity) || isAtLeast(other.severity, "high");
      return id === flawId(flaw) || (!knownIds.has(id) && isSerious);
    };
    return !after.some(spoils);
  };
}
