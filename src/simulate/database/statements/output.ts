import type { SelectItem } from "../../../model/sql.js";
import { outputName } from "../../../sql/walk.js";
import type { Evaluate } from "../../expression/compile.js";
import type { Frame } from "./frame.js";
import type { Binding, Scope } from "./scope.js";

export interface Output {
  readonly name: string;
  readonly evaluate: Evaluate<Frame>;
}

/** A select list or RETURNING; `*` stands for the columns of `bindings`. */
export function compileOutputs(items: readonly SelectItem[], bindings: readonly Binding[], scope: Scope): Output[] {
  return items.flatMap((item) => {
    if (item.kind === "value")
      return [{ name: item.alias ?? outputName(item.expr), evaluate: scope.compile(item.expr) }];
    return bindings
      .filter(({ name }) => item.table === undefined || item.table === name)
      .flatMap((binding) => binding.columns.map((name) => ({ name, evaluate: scope.read(binding, name) })));
  });
}
