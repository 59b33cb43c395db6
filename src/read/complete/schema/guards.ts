/** Spells a table's keys, checks and triggers as its columns are. One that cannot be simulated is listed as not read. */
import type { Column, Entity } from "../../../model/entity.js";
import type { Span } from "../../../model/source.js";
import type { Expr } from "../../../model/sql.js";
import { mapTrigger, type RowTrigger, rowField } from "../../../model/trigger.js";
import { binary, compact, literal, not, variable } from "../../../sql/build.js";
import { columnsOf, type DeclaredConstraint } from "../../../sql/schema/names.js";
import { ROW_CHANGED } from "../../../sql/schema/routine.js";
import { andAll, mapExpr, mapStatement } from "../../../sql/walk.js";
import { asSentence } from "../../problems.js";
import type { Context } from "../context.js";
import { Unreadable } from "../steps/inserts.js";
import { resolveExpression, resolveStatement, selecting } from "../steps/statements.js";
import { checkRangeOperators } from "../steps/tables.js";
import type { CatalogTable } from "./catalog.js";

/** A trigger's body is only text to the server, so a wrong name in it is no error of the design. */
function resolveTrigger(trigger: RowTrigger, table: CatalogTable, { catalog }: Context): RowTrigger {
  const fail = (message: string): never => {
    throw new Unreadable(`the trigger ${trigger.name} is not read: ${message}`);
  };
  const site = { span: trigger.span, lenient: false, fail };
  const name = (variable: string): string => {
    const field = rowField(variable);
    if (field) return `${field.row}.${table.column(field.column, site)}`;
    const isKnown = Object.hasOwn(trigger.variables, variable) || variable === "tg_op" || variable === "found";
    return isKnown ? variable : fail(`it uses \`${variable}\`, which it does not declare`);
  };
  const spell = (expr: Expr): Expr => {
    if (expr.kind === "column" && !expr.table && /^tg_|^(new|old)$/i.test(expr.name)) fail(`it uses \`${expr.name}\``);
    if (expr.kind === "variable" && expr.name === "tg_table_name") return literal(table.name);
    if (expr.kind === "variable" && expr.name === ROW_CHANGED) {
      const same = table.names.map((each) =>
        binary(variable(`new.${each}`), "is not distinct from", variable(`old.${each}`)),
      );
      return not(andAll(same) ?? literal(true));
    }
    return expr.kind === "variable" ? { ...expr, name: name(expr.name) } : expr;
  };
  const resolved = mapTrigger(trigger, {
    name,
    statement: (statement) => resolveStatement(mapStatement(statement, spell), catalog, site),
    expression: (expr) => {
      const [item] = resolveStatement(selecting(mapExpr(expr, spell)), catalog, site).items;
      return item?.kind === "value" ? item.expr : expr;
    },
  });
  return compact({ ...resolved, columns: trigger.columns?.map((each) => table.column(each, site)) });
}

export function resolveGuards(
  table: CatalogTable,
  context: Context,
): Pick<Entity, "keys" | "checks" | "exclusions" | "triggers"> {
  const { catalog, remarks } = context;
  const { entity } = table;
  const inside = (span: Span) => (expr: Expr) => resolveExpression(expr, catalog, remarks.siteAt(span), table.name);
  const each = <T extends DeclaredConstraint | RowTrigger>(list: readonly T[], resolve: (item: T) => T): T[] =>
    list.flatMap((item) => {
      try {
        return [compact(resolve(item))];
      } catch (error) {
        if (!(error instanceof Unreadable)) throw error;
        const guard = compact({ table: table.name, words: "body" in item ? undefined : columnsOf(item, entity) });
        remarks.unread.push({ span: item.span, reason: asSentence(error.message), about: "schema", guard });
        return [];
      }
    });
  for (const [at, column] of table.columns.entries()) {
    if (!column.computed) continue;
    const [check] = each([{ span: column.span, condition: column.computed }], (it) => ({
      ...it,
      condition: inside(it.span)(it.condition),
    }));
    table.columns[at] = compact<Column>({ ...column, computed: check?.condition });
  }
  const exclusions = each(entity.exclusions ?? [], ({ span, comparisons, where, deferred }) => {
    for (const { value, op } of comparisons)
      checkRangeOperators(selecting(binary(value, op, value), table.name), catalog);
    const spelled = comparisons.map(({ value, op }) => ({ value: inside(span)(value), op }));
    return { span, comparisons: spelled, where: where && inside(span)(where), deferred };
  });
  const triggers = each(entity.triggers ?? [], (trigger) => resolveTrigger(trigger, table, context));
  return {
    keys: each(entity.keys, ({ name: _, ...key }) => ({
      ...key,
      columns: key.columns.map((name) => table.column(name, remarks.siteAt(key.span))),
      parts: key.parts?.map(inside(key.span)),
      where: key.where && inside(key.span)(key.where),
    })),
    checks: each(entity.checks, ({ span, condition }) => ({ span, condition: inside(span)(condition) })),
    exclusions: exclusions.length > 0 ? exclusions : undefined,
    triggers: triggers.length > 0 ? triggers : undefined,
  };
}
