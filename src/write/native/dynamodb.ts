import { type Entity, primaryKeyOf } from "../../model/entity.js";
import type { Assignment, Expr, Statement } from "../../model/sql.js";
import { binary } from "../../sql/build.js";
import { isGiven, rowsOf, withProposed } from "../../sql/known-values.js";
import { printExpr } from "../../sql/print/index.js";
import { givenValueOf, pinsPrimaryKey } from "../../sql/stores.js";
import { andAll, conjuncts, equalitiesOf } from "../../sql/walk.js";
import { inWords } from "./in-words.js";
import type { Native } from "./native.js";

/** The application works out what uses no attribute, and sends it as one value. */
function operand(expr: Expr): string | undefined {
  if (expr.kind === "column") return expr.name;
  if (!isGiven(expr)) return undefined;
  if (expr.kind === "variable") return `:${expr.name}`;
  return expr.kind === "binary" ? `(${printExpr(expr)})` : printExpr(expr);
}

function joined(parts: readonly (string | undefined)[], glue: string): string | undefined {
  return parts.includes(undefined) ? undefined : parts.join(glue);
}

/** A condition has no arithmetic, so an amount goes over to the side that the application works out. */
function comparison(left: Expr, op: string, right: Expr): string | undefined {
  const isSum = left.kind === "binary" && (left.op === "+" || left.op === "-") && isGiven(left.right) && isGiven(right);
  if (!isSum) return joined([operand(left), op, operand(right)], " ");
  const isZero = right.kind === "literal" && right.value === 0 && left.op === "-";
  return comparison(left.left, op, isZero ? left.right : binary(right, left.op === "+" ? "-" : "+", left.right));
}

/** Undefined for what a ConditionExpression cannot say. */
export function conditionExpression(expr: Expr): string | undefined {
  const inner = (part: Expr): string | undefined =>
    part.kind === "binary" && part.op === "or"
      ? joined(["(", conditionExpression(part), ")"], "")
      : conditionExpression(part);
  if (expr.kind === "column") return `${expr.name} = true`;
  if (expr.kind === "unary") return joined(["NOT (", conditionExpression(expr.operand), ")"], "");
  if (expr.kind === "isNull")
    return joined([`attribute_${expr.negated ? "" : "not_"}exists(`, operand(expr.operand), ")"], "");
  if (expr.kind === "between")
    return joined([operand(expr.operand), "BETWEEN", operand(expr.low), "AND", operand(expr.high)], " ");
  if (expr.kind === "in")
    return joined(
      [expr.negated ? "NOT " : "", operand(expr.operand), " IN (", joined(expr.list.map(operand), ", "), ")"],
      "",
    );
  if (expr.kind !== "binary") return undefined;
  const { left, op, right } = expr;
  if (op === "and" || op === "or") return joined([inner(left), inner(right)], ` ${op.toUpperCase()} `);
  if (op === "is not distinct from" || op === "is distinct from")
    return comparison(left, op === "is distinct from" ? "<>" : "=", right);
  if (!/^[<=>]+$/.test(op)) return undefined;
  const mirrored = op === "<>" ? op : op.replace(/[<>]/, (sign) => (sign === "<" ? ">" : "<"));
  return isGiven(left) ? comparison(right, mirrored, left) : comparison(left, op, right);
}

/** Undefined for what an UpdateExpression cannot say: it takes one sum or difference of two operands. */
export function updateExpression(set: readonly Assignment[]): string | undefined {
  const term = (expr: Expr): string | undefined =>
    expr.kind === "call" && expr.name === "coalesce" && !isGiven(expr)
      ? joined(["if_not_exists(", joined(expr.args.map(operand), ", "), ")"], "")
      : operand(expr);
  const value = (expr: Expr): string | undefined =>
    expr.kind === "binary" && (expr.op === "+" || expr.op === "-") && !isGiven(expr)
      ? joined([term(expr.left), expr.op, term(expr.right)], " ")
      : term(expr);
  return joined(
    [
      "SET",
      joined(
        set.map((each) => joined([each.column, value(each.value)], " = ")),
        ", ",
      ),
    ],
    " ",
  );
}

function request(name: string, { name: table }: Entity, parts: Readonly<Record<string, string | undefined>>): string[] {
  const said = Object.entries(parts).flatMap(([part, text]) => (text ? `${part}: ${text}` : []));
  return [`${name} on ${table}`, ...said];
}

function requestOf(statement: Statement, entity: Entity, isInTransaction: boolean): string[] | undefined {
  const key = primaryKeyOf(entity);
  const action = (name: string): string => (isInTransaction ? name : `${name}Item`);
  const absent = `attribute_not_exists(${key[0] ?? "key"})`;
  if (statement.kind === "insert") {
    const { set, where } = statement.onConflict ?? {};
    const condition = where && conditionExpression(withProposed(where, rowsOf(statement)[0] ?? []));
    if (!set) return request(action("Put"), entity, { ConditionExpression: absent });
    return request(action("Update"), entity, { ConditionExpression: condition && `${absent} OR ${condition}` });
  }
  const isKey = (part: Expr): boolean =>
    equalitiesOf(part).some(
      ({ column, value }) => key.includes(column.name) && value === givenValueOf(statement.where, column.name),
    );
  const rest = andAll(conjuncts(statement.where).filter((part) => !isKey(part)));
  const condition = rest && conditionExpression(rest);
  if (statement.kind === "delete") return request(action("Delete"), entity, { ConditionExpression: condition });
  const present = condition ?? `attribute_exists(${key[0] ?? "key"})`;
  if (statement.kind === "update")
    return request(action("Update"), entity, {
      UpdateExpression: updateExpression(statement.set),
      ConditionExpression: present,
    });
  if (!statement.consistent) return undefined;
  const read = key[0] && givenValueOf(statement.where, key[0]) ? "Query" : "Scan";
  return request(pinsPrimaryKey(statement.where, entity) ? "GetItem" : read, entity, { ConsistentRead: "true" });
}

export const dynamodb: Native = {
  schema: (change) => {
    const { name } = change.entity;
    if (change.kind === "table")
      return [`-- a new kind of item, ${name}, whose key is ${primaryKeyOf(change.entity).join(" and ")}`];
    return inWords(change, "attribute");
  },
  request: requestOf,
  transaction: "one TransactWriteItems",
};
