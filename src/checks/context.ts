import type { Observations } from "../explore/observed/observations.js";
import type { Design } from "../model/design.js";

export interface AuditContext {
  readonly design: Design;
  readonly behaviour: Observations;
}
