import { entityOf, tableOf } from "../../analysis/statements.js";
import { isEdge } from "../../analysis/steps.js";
import { type Design, isolationOf, type Operation } from "../../model/design.js";
import { mapBlocks, replaceSteps, type Step, type Steps } from "../../model/steps.js";
import { locking, textOf } from "../editing/conditions.js";
import { changed, isSql, type SqlStep, stepsBefore } from "../editing/flow.js";
import { lockingInOrder, sharedLockOrderOf } from "../editing/lock-order.js";
import { mainWrites } from "../editing/transactions.js";
import { racersOf } from "../flaw.js";
import { offer, orderingLocks, type Proposal, type Technique } from "../technique.js";

/** Mutexes that are taken one after another, by name and then by key. */
function sortingMutexes(block: Steps): Steps {
  const at = block.findIndex((step, index) => step.kind === "lock" && block[index + 1]?.kind === "lock");
  const [a, b] = [block[at], block[at + 1]];
  if (a?.kind !== "lock" || b?.kind !== "lock") return replaceSteps(block, (step) => [mapBlocks(step, sortingMutexes)]);
  if (a.place.resource !== b.place.resource)
    return a.place.resource < b.place.resource ? block : block.toSpliced(at, 2, b, a);
  const args = [...a.place.key, ...b.place.key];
  const taking = (name: string): Step => ({ ...a, place: { ...a.place, key: [{ kind: "call", name, args }] } });
  return args.length === 2 ? block.toSpliced(at, 2, taking("least"), taking("greatest")) : block;
}

/** At serializable, InnoDB takes a shared lock for every read in a transaction. */
function sharesUnasked(design: Design, { steps }: Operation, read: SqlStep<"select">): boolean {
  const edge = stepsBefore(steps, read).findLast(isEdge);
  const level = edge?.kind === "begin" && (edge.isolation ?? isolationOf(design));
  const isWritten = mainWrites(steps).some(
    (write) => write.kind === "sql" && tableOf(write.statement) === tableOf(read.statement),
  );
  return design.database === "mysql" && level === "serializable" && !read.statement.lock && isWritten;
}

/** Two holders of a shared lock each wait for the other when they go on to write. */
function exclusive(design: Design, operation: Operation): Steps {
  return replaceSteps(operation.steps, (step) =>
    isSql(step, "select") && (step.statement.lock?.strength.endsWith("share") || sharesUnasked(design, operation, step))
      ? [{ ...step, statement: locking(step.statement) }]
      : undefined,
  );
}

function loopingInOrder(design: Design, { steps }: Operation): Steps {
  return replaceSteps(steps, (step) => {
    if (step.kind !== "forRows" || (step.query.orderBy.length > 0 && step.query.limit)) return undefined;
    const selected = step.query.items.flatMap((item) =>
      item.kind === "value" && item.expr.kind === "column" ? [item.expr] : [],
    );
    const entity = entityOf(design, step.query);
    const foreign = selected.filter(({ name }) => entity?.references.some(({ columns }) => columns.includes(name)));
    const orderBy = (foreign.length ? foreign : selected).slice(0, 1).map((expr) => ({ expr, descending: false }));
    const [now, wanted] = [step.query.orderBy, orderBy].map(([first]) => first && textOf(first.expr));
    return wanted && wanted !== now ? [{ ...step, query: { ...step.query, orderBy } }] : undefined;
  });
}

export const lockOrder: Technique = ({ site }, design) => {
  const racers = racersOf(site);
  const proposal = (title: string, change: (operation: Operation) => Steps | undefined): Proposal[] => {
    const operations = changed(racers, change);
    const tradeOff = "Every transaction that takes these locks must keep to the same way, and they are held longer.";
    return offer(title, tradeOff, operations);
  };
  const orders = (racers.length > 1 ? [racers.toReversed(), racers] : [racers]).map((each) =>
    sharedLockOrderOf(design, each),
  );
  const ordering = [
    ...proposal("Take the locks in one order", ({ steps }) => sortingMutexes(steps)),
    ...proposal("Go through the rows in one order", (operation) => loopingInOrder(design, operation)),
    ...[...new Map(orders.map((order) => [order.join(", then "), order]))].flatMap(([tables, order]) =>
      proposal(`Lock the rows first, in one order: ${tables}, by key`, (operation) =>
        lockingInOrder(design, operation, order),
      ),
    ),
  ];
  return [
    ...proposal("Lock for update from the start", (operation) => exclusive(design, operation)),
    ...orderingLocks(ordering),
  ];
};
