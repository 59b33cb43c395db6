/** What the model runs, and the design's database would refuse. */
import { statementsOf } from "../../analysis/statements.js";
import { type Design, named } from "../../model/design.js";
import type { Edit } from "../../model/edit.js";
import type { Entity } from "../../model/entity.js";
import type { Statement } from "../../model/sql.js";
import { allExpressions, expressionsOf, queriesOf, sourceNames, subExpressions } from "../../sql/walk.js";
import { isLongText } from "../editing/mysql.js";
import { changesIn } from "./change.js";

const AGGREGATES = ["count", "sum", "min", "max", "avg"];

/** The subqueries of a statement's expressions, at any depth, but not those that stand in a FROM clause. */
function subqueriesOf(statement: Statement): Statement[] {
  return expressionsOf(statement)
    .flatMap(queriesOf)
    .flatMap((query) => [query, ...subqueriesOf(query)]);
}

function mysqlRefuses(statement: Statement): boolean {
  if (allExpressions(statement).some((part) => part.kind === "inQuery" && part.query.limit)) return true;
  if (statement.kind === "select") return false;
  const readsItsTarget =
    !(statement.kind === "insert" && statement.query) &&
    subqueriesOf(statement).some((query) => sourceNames(query).includes(statement.table));
  return statement.returning.length > 0 || readsItsTarget;
}

function postgresRefuses(statement: Statement): boolean {
  if (statement.kind !== "select") return statement.kind !== "insert" && statement.limit !== undefined;
  const sums = statement.items
    .flatMap((item) => (item.kind === "value" ? subExpressions(item.expr) : []))
    .some((part) => part.kind === "call" && AGGREGATES.includes(part.name));
  const locksMissingRows = statement.lock?.of.length === 0 && statement.from.some(({ join }) => join === "left");
  return (
    statement.lock !== undefined && (sums || locksMissingRows || statement.distinct || statement.groupBy.length > 0)
  );
}

function refusedDefinitions(entity: Entity | undefined): number {
  const keys = entity?.keys.filter(
    ({ where, columns }) => where || columns.some((name) => isLongText(named(entity.columns, name))),
  );
  return (keys?.length ?? 0) + (entity?.references.filter(({ deferred }) => deferred).length ?? 0);
}

/** Whether the edit adds anything that the engine refuses. What the author wrote is not held against it. */
export function isRefusedByEngine(design: Design, edit: Edit): boolean {
  const isMysql = design.database === "mysql";
  const refuses = isMysql ? mysqlRefuses : postgresRefuses;
  const addsStatement = changesIn(design, edit).some(({ operation, original }) => {
    const [now = 0, was = 0] = [operation, original].map(
      (each) => each && statementsOf(each).filter(({ statement }) => refuses(statement)).length,
    );
    return now > was;
  });
  const addsDefinition = (entity: Entity): boolean =>
    refusedDefinitions(entity) > refusedDefinitions(named(design.entities, entity.name));
  return addsStatement || (isMysql && (edit.entities ?? []).some(addsDefinition));
}
