import type { Design } from "../../model/design.js";
import { VALUE_ROLES, type ValueRole } from "../../model/entity.js";
import type { Slot } from "../dataflow/slots.js";
import type { Usage } from "../dataflow/usage.js";
import { ValueUse } from "./of-values.js";
import { isUsedAsVersion } from "./version.js";

const SIGNS: Readonly<Record<ValueRole, (use: ValueUse) => boolean>> = {
  version: isUsedAsVersion,
  attempts: (use) => use.countsAttempts,
  throttle: (use) => use.isThrottle,
  claim: (use) => use.isClaim,
  timestamp: (use) => use.isStamp,
  status: (use) => use.isStatus,
  money: (use) => use.isMoney,
  "non-negative": (use) => use.isNeverNegative,
  data: () => false,
};

export function valueRolesByUse(design: Design, usage: Usage, slot: Slot): ValueRole[] {
  const use = new ValueUse(design, usage, slot);
  return VALUE_ROLES.filter((role) => SIGNS[role](use));
}
