import type { Resource } from "../../model/design.js";
import type { Dialect } from "../../model/sql.js";
import type { Step } from "../../model/steps.js";
import type { Part } from "../draft.js";
import type { NameIndex } from "../names.js";
import type { Catalog } from "./catalog.js";
import type { Remarks } from "./remarks.js";
import type { Services } from "./services.js";

/** What names are resolved against. */
export interface Context {
  readonly database: Dialect;
  readonly catalog: Catalog;
  readonly services: Services;
  readonly resources: NameIndex<Part<Resource>>;
  readonly remarks: Remarks;
  /** The step as its file has it. */
  readonly textOf: (step: Step) => string;
}
