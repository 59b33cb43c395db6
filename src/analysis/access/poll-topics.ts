/** One outbox or one table of jobs often serves many polls, each of which takes only the rows of its own topic. */
import { memoised } from "../../model/collections.js";
import { type Design, named, type Operation } from "../../model/design.js";
import { primaryKeyOf } from "../../model/entity.js";
import type { Expr, Statement } from "../../model/sql.js";
import { allSteps, type StepOf } from "../../model/steps.js";
import { namesBoundBy } from "../../read/complete/steps/parameters.js";
import { equalitiesOf, statementsIn } from "../../sql/walk.js";
import { assignedTo, boundColumns, newRowOf, pinnedValue, tableOf } from "../statements.js";
import { columnsIn, footprintOf, footprintOfStatement, tablesTouched, tablesWritten } from "./footprint.js";
import { type StatementUse, statementsOf } from "./of-tables.js";
import { tablesBelow } from "./references.js";

interface Topic {
  readonly table: string;
  readonly column: string;
  readonly text: string;
}

/** Blind to case and padding, as some collations are. */
function textOf(value: Expr | undefined): string | undefined {
  return value?.kind === "literal" && typeof value.value === "string" ? value.value.trim().toLowerCase() : undefined;
}

function differ(a: Topic, b: Topic): boolean {
  return a.table === b.table && a.column === b.column && a.text !== b.text;
}

/** It changes the very row that the loop has come to. */
function changesRowOf(loop: StepOf<"forRows">, statement: Statement, table: string, { entities }: Design): boolean {
  const entity = named(entities, table);
  const key = entity ? primaryKeyOf(entity) : [];
  const rebound = allSteps(loop.body).flatMap((step) => namesBoundBy(step, columnsIn(entities)));
  const holdsKey = (value: Expr | undefined, column: string): boolean =>
    value?.kind === "variable" && boundColumns(loop).get(value.name)?.name === column && !rebound.includes(value.name);
  return (
    (statement.kind === "update" || statement.kind === "delete") &&
    statement.table === table &&
    statementsIn(statement).length === 1 &&
    key.length > 0 &&
    key.every((column) => holdsKey(pinnedValue(statement.where, column), column))
  );
}

/** The texts that all the rows of a poll's one loop hold. None where the loop's body looks at other rows of that table. */
const topicsIn = memoised((design: Design) =>
  memoised((poll: Operation): Topic[] => {
    const [loop, further] = poll.steps.filter(({ kind }) => kind !== "begin" && kind !== "commit");
    if (poll.trigger.kind !== "poll" || loop?.kind !== "forRows" || further) return [];
    const { query } = loop;
    const table = statementsIn(query).length === 1 ? tableOf(query) : undefined;
    const staysOnItsRow = ({ statement }: StatementUse): boolean =>
      statement === query ||
      !tablesTouched(footprintOfStatement(statement, design)).includes(table ?? "") ||
      changesRowOf(loop, statement, table ?? "", design);
    if (table === undefined || !statementsOf(poll).every(staysOnItsRow)) return [];
    return equalitiesOf(query.where).flatMap(({ column, value }) => {
      const text = textOf(value);
      return text === undefined ? [] : { table, column: column.name, text };
    });
  }),
);

function leavesAlone(statement: Statement, writer: Operation, topic: Topic, design: Design): boolean {
  const { table, column, text } = topic;
  const footprint = footprintOfStatement(statement, design);
  if (![...tablesWritten(footprint), ...tablesBelow(footprint.deletes, design)].includes(table)) return true;
  if (statement.kind === "select" || statement.table !== table || statementsIn(statement).length > 1) return false;
  if (named(design.entities, table)?.triggers || assignedTo(statement, column)) return false;
  const isOther = (value: Expr | undefined): boolean => (textOf(value) ?? text) !== text;
  if (statement.kind === "insert") return !statement.onConflict?.set && isOther(newRowOf(design, statement)?.(column));
  const hasOtherTopic = topicsIn(design)(writer).some((own) => differ(own, topic));
  return statement.kind === "delete" || hasOtherTopic || isOther(pinnedValue(statement.where, column));
}

/** Whether nothing that an operation writes to this table can be work for the poll, since it is of another topic. */
export function isOfOtherTopic(writer: Operation, poll: Operation, table: string, design: Design): boolean {
  return topicsIn(design)(poll).some(
    (topic) =>
      topic.table === table &&
      statementsOf(writer).every(({ statement }) => leavesAlone(statement, writer, topic, design)),
  );
}

/** The tables in which a poll never meets the other's rows: that one only adds rows of another topic, or polls for another. */
export function tablesSplitByTopic(poll: Operation, other: Operation, design: Design): string[] {
  const { reads } = footprintOf(other, design);
  const pollsForOther = (mine: Topic): boolean => topicsIn(design)(other).some((theirs) => differ(mine, theirs));
  return topicsIn(design)(poll)
    .filter((topic) => !reads.has(topic.table) || pollsForOther(topic))
    .map(({ table }) => table)
    .filter((table) => isOfOtherTopic(other, poll, table, design))
    .filter((table) => !reads.has(table) || isOfOtherTopic(poll, other, table, design));
}
