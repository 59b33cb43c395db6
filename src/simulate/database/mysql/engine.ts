import { unique } from "../../../model/collections.js";
import type { Engine } from "../engine.js";
import { blockers, inherit } from "./locks.js";
import { type IndexRecord, treesOf } from "./records.js";
import { MysqlStorage } from "./storage.js";
import { removeRecords } from "./writes.js";

export const mysql: Engine<IndexRecord> = {
  open: (run) => new MysqlStorage(run),
  blockers,
  queues: true,
  markAfterRefusal: (run) => run.earlier,

  /** Row locks stay, unless InnoDB joined the transaction only after the savepoint: then it ends its part whole. */
  undo: (run, mark) => {
    const { own } = run;
    own.writes = mark.writes;
    removeRecords(run, mark.notes);
    if ("first" in mark && mark.first) [own.locks, own.missed] = [new Map(), undefined];
  },

  /** The records that it left marked as deleted stay until no transaction is open. */
  afterCommit: (state, ended, changes) => {
    if (ended.writes.length === 0) return state;
    const replaced = changes.flatMap(({ row, before }) => treesOf(row.table).all.map((tree) => tree.recordOf(before)));
    const notes = unique([...state.notes, ...ended.notes, ...replaced])
      .filter((record) => record !== undefined)
      .filter((record) => record.tree.recordOf(state.committed.find(record.tree.index.table, record.place)) !== record);
    return { ...state, notes };
  },

  /** The records that it added go at once. */
  afterRollback: (state, ended) => {
    let { transactions } = state;
    for (const record of transactions.length > 0 ? ended.notes : []) {
      const heir = record.tree.after(state, record);
      transactions = transactions.map((other) => inherit(other, record, heir));
    }
    return { ...state, transactions };
  },
};
