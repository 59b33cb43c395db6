import { primaryKeyOf } from "../../../model/entity.js";
import type { Row } from "../../../model/sql.js";
import { conjuncts } from "../../../sql/walk.js";
import type { ConflictPolicy, Insertion, Plan } from "../engine.js";
import { UPDATE } from "../postgres/locks.js";
import { SnapshotStorage } from "../postgres/snapshot-storage.js";
import { refuse } from "../refusal.js";
import type { Run } from "../run.js";
import type { Keyed } from "../state.js";
import type { Table, Version } from "../table.js";

/** A write whose condition has failed. That cancels its transaction at the commit. */
export interface FailedCondition extends Keyed {
  readonly table: string | undefined;
}

/**
 * A transaction is one request, so no write can come between its statements. The model sends them one by one, and
 * gets the same outcomes by keeping the store's other writes back until the transaction ends.
 */
function takeTurn(run: Run<FailedCondition>, { store, table, writes }: Plan): void {
  const request = { resource: `request ${store}`, modes: UPDATE, table: table?.name };
  if (!run.own.single) run.acquire(request);
  else if (writes) run.waitFor(request);
}

/** Deleting an item that is not there is no failure. Any other write that finds nothing to do had a condition. */
function hasCondition({ statement, table }: Plan): boolean {
  if (statement.kind === "select" || !table) return false;
  return statement.kind !== "delete" || conjuncts(statement.where).length > primaryKeyOf(table.entity).length;
}

/** Items are kept as PostgreSQL keeps rows, which also runs what DynamoDB would refuse as it is meant. */
export class DynamoStorage extends SnapshotStorage<FailedCondition> {
  constructor(
    run: Run<FailedCondition>,
    private readonly plan: Plan,
  ) {
    if (plan.table) takeTurn(run, plan);
    super(run);
  }

  override claim(row: Version, values: Row | undefined): Version | undefined {
    this.#useOnce(row);
    return super.claim(row, values);
  }

  override insert(table: Table, values: Row, policy: ConflictPolicy | undefined): Insertion {
    const insertion = super.insert(table, values, policy);
    if (insertion) this.#useOnce(insertion.row);
    return insertion;
  }

  override finish(): void {
    const { run, plan } = this;
    super.finish();
    if (!run.own.single && run.changes.length === 0 && hasCondition(plan))
      run.note({ key: `failed ${plan.table?.name}`, table: plan.table?.name });
  }

  #useOnce({ place, table }: Version): void {
    if (this.run.earlier.writes.some((write) => write.place === place))
      refuse("data", `one transaction cannot write an item of ${table.name} twice`);
  }
}
