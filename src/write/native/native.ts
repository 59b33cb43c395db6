import type { Design } from "../../model/design.js";
import type { Entity } from "../../model/entity.js";
import type { Statement } from "../../model/sql.js";
import type { ChangeOf } from "../changes.js";

export type SchemaChange = ChangeOf<"table" | "column" | "constraint">;

/** How a fix is shown on an engine that does not take the SQL of its steps as it stands. */
export interface Native {
  /** Undefined where plain DDL says it. */
  schema(change: SchemaChange, design: Design): string[] | undefined;
  /** The request that a statement stands for, a line for each part. Undefined where its SQL says enough. */
  request?(statement: Statement, entity: Entity, isInTransaction: boolean): readonly string[] | undefined;
  /** What BEGIN and COMMIT stand for. */
  readonly transaction?: string;
}
