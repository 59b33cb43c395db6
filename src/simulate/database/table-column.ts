import type { Column } from "../../model/entity.js";
import type { Evaluate } from "../expression/compile.js";
import type { Conversion } from "../expression/conversion.js";
import type { Environment } from "./types.js";

export interface TableColumn extends Column {
  readonly convert: Conversion;
  readonly makeDefault: Evaluate<Environment>;
}
