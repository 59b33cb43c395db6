import type { Expr, SelectItem, Value } from "../../../model/sql.js";
import { column } from "../../../sql/build.js";
import { outputName } from "../../../sql/output-names.js";
import type { Evaluate } from "../../expression/compile.js";
import { meetWithoutCase } from "../../expression/typing.js";
import { folded } from "../../expression/values.js";
import type { Frame } from "./frame.js";
import type { Binding, QueryScope } from "./scope.js";

export interface OutputColumn {
  readonly name: string;
  readonly evaluate: Evaluate<Frame>;
  /** Its value as it is sorted and told apart. */
  readonly compared: Evaluate<Frame>;
}

/** A select list or RETURNING; `*` stands for the columns of `bindings`. */
export function compileOutputs(
  items: readonly SelectItem[],
  bindings: readonly Binding[],
  scope: QueryScope,
): OutputColumn[] {
  const output = (name: string, expr: Expr, evaluate: Evaluate<Frame>): OutputColumn => {
    const compared = meetWithoutCase([expr], scope)
      ? (frame: Frame): Value => folded(evaluate(frame), scope.dialect)
      : evaluate;
    return { name, evaluate, compared };
  };
  return items.flatMap((item) => {
    if (item.kind === "value")
      return [output(item.alias ?? outputName(item.expr), item.expr, scope.compile(item.expr))];
    return bindings
      .filter(({ name }) => item.table === undefined || item.table === name)
      .flatMap((binding) =>
        binding.columns.map((name) => output(name, column(name, binding.name), scope.read(binding, name))),
      );
  });
}
