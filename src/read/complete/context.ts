import type { Resource } from "../../model/design.js";
import type { Stores } from "../../model/engines/index.js";
import type { Entity } from "../../model/entity.js";
import type { Step } from "../../model/steps.js";
import type { Part } from "../draft.js";
import type { NameIndex } from "../names.js";
import type { Remarks } from "./remarks.js";
import type { Catalog } from "./schema/catalog.js";
import type { Services } from "./services.js";

/** What names are resolved against. */
export interface Context {
  readonly engines: Stores;
  readonly storeOf: (entity: Entity) => string | undefined;
  readonly catalog: Catalog;
  readonly services: Services;
  readonly resources: NameIndex<Part<Resource>>;
  readonly remarks: Remarks;
  /** The step as its file has it. */
  readonly textOf: (step: Step) => string;
}
