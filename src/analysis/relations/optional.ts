import type { Design } from "../../model/design.js";
import type { Relation } from "../../model/entity.js";
import type { Expr, FromItem, Select } from "../../model/sql.js";
import { type Step, statementOf } from "../../model/steps.js";
import { allExpressions, conjuncts, labelOf } from "../../sql/walk.js";
import { boundColumns, columnNamesIn, ownersIn } from "../statements.js";

/** The inner join that drops children with no parent. Not where the query starts from the parent, or picks by it. */
export function droppingJoin(query: Select, { child, reference }: Relation): FromItem | undefined {
  const [column = ""] = reference.columns;
  const start = query.from.findIndex(({ from, join }) => from === child.name && join === "inner");
  const [own, ...later] = start < 0 ? [] : query.from.slice(start);
  if (!own || columnNamesIn(query.where).includes(column)) return undefined;
  const isReference = (side: Expr): boolean =>
    side.kind === "column" && side.name === column && (side.table ?? labelOf(own)) === labelOf(own);
  const joinsOnIt = ({ on }: FromItem): boolean =>
    conjuncts(on).some(
      (part) => part.kind === "binary" && part.op === "=" && [part.left, part.right].some(isReference),
    );
  const isFiltered = (source: FromItem): boolean =>
    conjuncts(query.where)
      .flatMap(allExpressions)
      .some((part) => part.kind === "column" && part.table === labelOf(source));
  return later.find(
    (each) => each.from === reference.parent && each.join === "inner" && joinsOnIt(each) && !isFiltered(each),
  );
}

/** The variable in which a step leaves the reference, unless its query rules NULL out. */
export function holderOf(design: Design, step: Step, { child, reference }: Relation): string | undefined {
  const [column = ""] = reference.columns;
  const statement = statementOf(step);
  if (statement?.kind !== "select" || columnNamesIn(statement.where).includes(column)) return undefined;
  const owners = ownersIn(design, step);
  return [...boundColumns(step)].find(([, node]) => node.name === column && owners.get(node) === child.name)?.[0];
}
