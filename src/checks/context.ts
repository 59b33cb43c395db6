import type { Behaviour } from "../explore/behaviour.js";
import type { Design } from "../model/design.js";

export interface AuditContext {
  readonly design: Design;
  readonly behaviour: Behaviour;
}
