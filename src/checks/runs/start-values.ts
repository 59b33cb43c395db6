import { footprintOf, footprintOfStatement, resourcesWritten, tablesWritten } from "../../analysis/access/footprint.js";
import { publishesTo } from "../../analysis/access/of-resources.js";
import type { TrialSetup } from "../../explore/observed/setup.js";
import { groupsOf, unique } from "../../model/collections.js";
import { type Design, named } from "../../model/design.js";
import { primaryKeyOf } from "../../model/entity.js";
import { givenUpBy } from "../../model/queues.js";
import { timersIn } from "../../simulate/queues.js";
import type { World } from "../../simulate/world.js";
import type { ToldRun } from "./needed-events.js";
import { lineOf, rowText } from "./phrases.js";
import { dueText } from "./queue-moments.js";
import { keyFacts } from "./redis/phrases.js";
import { entryText, pairsText, valueText } from "./value-text.js";

const MOST_FACTS = 4;
const MOST_COLUMNS = 3;
const MOST_ROWS_NAMED = 2;

/** A start that only a crash leaves is told as one. */
export function crashBefore({ crash }: TrialSetup): string[] {
  return crash ? [`${crash.operation.name} has crashed${crash.step ? ` before ${lineOf(crash.step)}` : ""}`] : [];
}

/** How a flaw opens that needs no overlap and no fault. A consumer's start may hold the work of an earlier delivery, or of a later request. */
export function withoutMishap({ lab: { design }, operations: [operation], scenario, start }: TrialSetup): string {
  const plain = "Even with no race and no failure";
  if (operation?.trigger.kind !== "queue" || scenario !== undefined) return plain;
  const { queue } = operation.trigger;
  const footprint = footprintOf(operation, design);
  const mayHaveRun =
    tablesWritten(footprint).some((table) => start.tables[table]?.length) ||
    resourcesWritten(footprint).some((resource) => start.resources[resource]?.length);
  if (publishesTo(design, queue).length > 0) return `When it gets a message on ${queue}, which may have waited`;
  return mayHaveRun ? `When an event comes on ${queue}, or comes again` : plain;
}

/** The values, at the start, that a story's flaw rests on. */
export function startOf(design: Design, start: World, witness: ToldRun): string[] {
  const statements = witness.events.filter((event) => event.kind === "sql");
  const uses = statements.map((event) => ({ event, ...footprintOfStatement(event.statement, design) }));
  const rowFacts = (table: string): string[] => {
    const entity = named(design.entities, table);
    const own = uses.filter(({ reads, updates }) => reads.has(table) || updates.has(table));
    const touched = statements.flatMap(({ answer }) => [
      ...answer.reads.map((read) => ({ table: read.table, id: read.row.id })),
      ...answer.changes.filter(({ before }) => before),
    ]);
    const rows = start.database.committed.rows(table);
    const used = rows.filter(({ id }) => touched.some((row) => row.table === table && row.id === id));
    // A write that matches nothing has touched no row, and a rule may be broken by rows that no step saw.
    const isMissed = own.some(({ event: { statement, answer } }) => statement.kind === "update" && answer.count === 0);
    const ruled = witness.ruledColumns(table);
    const unseen = isMissed && used.length === 0 ? rows.slice(0, 1) : [];
    const all = unique([...own.flatMap(({ reads }) => [...(reads.get(table) ?? [])]), ...(ruled ?? [])]);
    const set = own.flatMap(({ updates }) => [...(updates.get(table) ?? [])]).filter((name) => witness.speaksOf(name));
    const columns = unique([...all, ...set]).filter((column) => !(entity && primaryKeyOf(entity).includes(column)));
    const shown = witness.telling(
      columns,
      own[0]?.event.by,
      ruled ? Math.max(MOST_COLUMNS, ruled.length) : MOST_COLUMNS,
    );
    const told = unique([...used, ...(ruled && (used.length === 0 || witness.comparesRowsOf(table)) ? rows : unseen)]);
    return groupsOf(told, ({ values }) => pairsText(values, shown)).flatMap((alike) => {
      const said = pairsText(alike[0].values, shown);
      if (alike.length > MOST_ROWS_NAMED) return `${alike.length} rows of ${table} ${said ? `have ${said}` : "exist"}`;
      return alike.map(({ values }) => `${rowText(design, table, values)} ${said ? `has ${said}` : "exists"}`);
    });
  };
  const tables = unique([
    ...statements.flatMap(({ answer }) => [...answer.reads, ...answer.changes].map(({ table }) => table)),
    ...uses.flatMap(({ updates }) => [...updates.keys()]),
    ...design.entities.map(({ name }) => name).filter((name) => witness.ruledColumns(name)),
  ]);
  const resources = new Set(witness.events.flatMap((event) => ("cell" in event ? event.cell.resource : [])));
  const cells = [...start.cells.values()].filter(({ resource }) => resources.has(resource));
  const entries = cells
    .filter(({ resource }) => !named(design.resources, resource)?.redis)
    .map(({ resource, key, value }) => `${entryText(resource, key)} = ${valueText(value)}`);
  const timers = timersIn(start)
    .filter(({ fields }) => witness.events.some(({ by }) => by?.params === fields))
    .map(({ queue, dueAt }) => `an earlier message on ${queue} is due ${dueText(dueAt ?? start.clock, start.clock)}`);
  const letters = witness.events.flatMap(({ by }) => {
    const source = by?.seat === undefined ? undefined : givenUpBy(design, by.program.operation);
    return source ? `${source.name} has given a message up` : [];
  });
  return [
    ...unique([...tables.flatMap(rowFacts), ...entries, ...keyFacts(design, cells, start.cells)]).slice(0, MOST_FACTS),
    ...unique([...timers, ...letters]),
  ];
}
