import type { Entity } from "../../model/entity.js";
import type { Span } from "../../model/source.js";
import type { Expr, Select, Statement } from "../../model/sql.js";
import type { Step } from "../../model/steps.js";
import { functionNamed } from "../functions.js";
import { itemsOf, subExpressions } from "../walk.js";

/** Why a server rejects a statement or a definition, whatever the data. */
export interface EngineRefusal {
  /** Names the cause, for the finding's id. */
  readonly cause: string;
  /** Follows the database's name: "has no RETURNING". */
  readonly reason: string;
  /** The database's own way to say it, in words. */
  readonly remedy: string;
  /** What to keep in mind about that way. */
  readonly caveat?: string;
  /** The refused part of the statement, said that way. */
  readonly rewritten?: Statement;
  /** The rewritten statement needs a transaction that takes the write lock as it begins. */
  readonly beginsImmediate?: true;
  /** A statement to send after the rewritten one. */
  readonly sequel?: Select;
  /** The table, changed so that the server takes it and the statement. */
  readonly entity?: Entity;
  /** What to write, where no edit can be made. */
  readonly outline?: string;
}

export interface RefusalContext {
  /** Undefined for a name that is no table. */
  entityOf(table: string): Entity | undefined;
  /** It stands inside another statement. */
  readonly isNested: boolean;
}

/** Looks at one statement, without those nested in it. */
export type RefusalTest = (statement: Statement, context: RefusalContext) => EngineRefusal | undefined;

export interface RefusedDefinition extends EngineRefusal {
  readonly span: Span;
  readonly columns: readonly string[];
}

/** Where a step stands in its operation. */
export interface Position extends Pick<RefusalContext, "entityOf"> {
  readonly earlier: readonly Step[];
  /** The steps of its transaction, from BEGIN up to COMMIT, but for those sent to another store. Empty outside one. */
  readonly transaction: readonly Step[];
}

/** All that one engine refuses. */
export interface EngineLimits {
  readonly statements: readonly RefusalTest[];
  definitions(entity: Entity, context: Pick<RefusalContext, "entityOf">): RefusedDefinition[];
  /** What it refuses for where it stands, and the steps that are no statement. */
  step(step: Step, position: Position): EngineRefusal | undefined;
}

export function isAggregate(expr: Expr): boolean {
  return expr.kind === "call" && functionNamed(expr.name)?.aggregate === true;
}

export function selectedBy(statement: Statement): Expr[] {
  return itemsOf(statement).flatMap((item) => (item.kind === "value" ? item.expr : []));
}

export function aggregates(query: Select): boolean {
  return selectedBy(query).flatMap(subExpressions).some(isAggregate);
}

/** Whether a key or a column that it does not show can be taken to be absent. */
export function isWhole(entity: Entity | undefined): entity is Entity {
  return entity !== undefined && !entity.inferred && !entity.sketched;
}
