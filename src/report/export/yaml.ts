import { isEmpty } from "../../audit/verdict.js";
import type { Design } from "../../model/design.js";
import { printDesign } from "../../write/yaml.js";

/** The design as it was read; empty when nothing was. */
export function render(design: Design): string {
  return isEmpty(design) ? "" : printDesign(design);
}
