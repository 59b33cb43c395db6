import { groupBy, memoised, unique } from "../../model/collections.js";
import { type Design, type Invariant, named, type Operation } from "../../model/design.js";
import { queueOf, timersOf } from "../../model/queues.js";
import { claimOn, partsOfClaim } from "./claim-names.js";
import { type Footprint, footprintOf, footprintOfStatement, resourcesWritten, tablesWritten } from "./footprint.js";
import { tablesInPassing } from "./poll-cues.js";
import { isOfOtherTopic } from "./poll-topics.js";
import { parentsOf, tablesBelow } from "./references.js";
import { writeLocksIn } from "./write-locks.js";

/** Names of the things that are read and written: a table's rows, a column, a resource, an external. */
export interface Claims {
  readonly reads: ReadonlySet<string>;
  readonly writes: ReadonlySet<string>;
}

/** One name for an external, its undo and its lookup, since they act on the same effects. */
export function familyOf(name: string, { externals }: Pick<Design, "externals">): string | undefined {
  const external = named(externals, name);
  const original = external?.reports ?? externals.find(({ undo }) => undo === name)?.name;
  return original ?? (external?.effect === "none" ? undefined : name);
}

/** The same, only where an undo or a lookup can tell the order of its calls. */
export function orderedFamilyOf(name: string, design: Pick<Design, "externals">): string | undefined {
  const family = familyOf(name, design);
  const isLookedUp = design.externals.some(
    ({ name, undo, reports }) => reports === family || (undo && name === family),
  );
  return isLookedUp ? family : undefined;
}

function columnClaims(columns: Footprint["reads"]): string[] {
  return [...columns].flatMap(([table, names]) => [...names].map((name) => claimOn("column", table, name)));
}

function externalClaims({ calls }: Footprint, design: Design): string[] {
  return [...calls].flatMap((name) => familyOf(name, design) ?? []).map((name) => claimOn("external", name));
}

/** Its claims on all that is not a table. */
export function claimsOutsideTables(footprint: Footprint, design: Design): Claims {
  const resource = (name: string): string => claimOn("resource", name);
  return {
    reads: new Set([...footprint.gets].map(resource)),
    writes: new Set([...resourcesWritten(footprint).map(resource), ...externalClaims(footprint, design)]),
  };
}

export function claimsOfFootprint(footprint: Footprint, design: Design): Claims {
  const rows = (table: string): string => claimOn("rows", table);
  const outside = claimsOutsideTables(footprint, design);
  return {
    reads: new Set([
      ...[...footprint.reads.keys(), ...[...footprint.inserts].flatMap((table) => parentsOf(table, design))].map(rows),
      ...columnClaims(footprint.reads),
      ...outside.reads,
    ]),
    writes: new Set([
      ...[...footprint.inserts, ...footprint.deletes, ...tablesBelow(footprint.deletes, design)].map(rows),
      ...columnClaims(footprint.updates),
      ...outside.writes,
    ]),
  };
}

export function overlaps(a: ReadonlySet<string>, b: ReadonlySet<string>): boolean {
  for (const name of a) if (b.has(name)) return true;
  return false;
}

/** Who can affect whom, by what their steps touch. */
export class Conflicts {
  /** What an operation's data depends on and changes. */
  readonly claimsOf = memoised(
    (operation: Operation): Claims => claimsOfFootprint(footprintOf(operation, this.design), this.design),
  );

  /** With what ties operations that share no data: locks taken in different orders, and invariants. */
  private readonly raceClaimsOf = memoised((operation: Operation): Claims => {
    const { reads, writes } = this.claimsOf(operation);
    const footprint = footprintOf(operation, this.design);
    const invariants = this.invariants
      .filter((invariant) => overlaps(invariant.reads, writes))
      .map(({ name }) => claimOn("invariant", name));
    const locked = [...footprint.rowLocks, ...tablesWritten(footprint)];
    const holdsLocks = operation.steps.some((step) => step.kind === "begin" || "body" in step);
    const locks = [...footprint.mutexes, ...(holdsLocks && locked.length > 1 ? locked : [])].map(
      (name) => `lock ${name}`,
    );
    // One that asks for a store's write lock too late fails beside any other that takes it.
    const { taken, late } = writeLocksIn(this.design)(operation);
    return { reads: new Set([...reads, ...taken]), writes: new Set([...writes, ...invariants, ...locks, ...late]) };
  });

  /** The consumers and polls that can run because it did, and those that they set off in turn. */
  readonly downstreamOf = memoised((operation: Operation): readonly Operation[] => {
    const found = new Set([operation]);
    for (const source of found) {
      const { publishes } = footprintOf(source, this.design);
      const fed = [...publishes, ...[queueOf(this.design, source)?.deadLetter ?? []].flat()];
      for (const queue of fed) for (const consumer of this.consumers.get(queue) ?? []) found.add(consumer);
      for (const claim of this.claimsOf(source).writes) {
        for (const { poll } of this.polls.get(claim) ?? [])
          if (!found.has(poll) && !isOfOtherTopic(source, poll, partsOfClaim(claim).owner, this.design))
            found.add(poll);
      }
    }
    return [...found].slice(1);
  });

  private readonly invariants: readonly (Claims & Pick<Invariant, "name" | "when">)[];
  private readonly consumers: ReadonlyMap<string, readonly Operation[]>;
  private readonly polls: ReadonlyMap<string, readonly { readonly poll: Operation }[]>;

  constructor(private readonly design: Design) {
    const { operations } = design;
    this.invariants = design.invariants.map(({ name, when, never }) => ({
      name,
      when,
      ...claimsOfFootprint(footprintOfStatement(never, design), design),
    }));
    this.consumers = groupBy(operations, ({ trigger }) => (trigger.kind === "queue" ? trigger.queue : ""));
    // A delayed message may have been waiting since long before, so its consumer comes as a poll does.
    const polls = [...operations.filter(({ trigger }) => trigger.kind === "poll"), ...timersOf(design)];
    const watched = polls.flatMap((poll) => this.watchedBy(poll).map((claim) => ({ claim, poll })));
    this.polls = groupBy(watched, ({ claim }) => claim);
  }

  private watchedBy(background: Operation): string[] {
    const { reads, writes } = this.claimsOf(background);
    const calls = externalClaims(footprintOf(background, this.design), this.design);
    const isData = (claim: string): boolean => !calls.includes(claim);
    if (background.trigger.kind !== "poll") return [...reads, ...writes].filter(isData);
    const passed = tablesInPassing(background, this.design);
    const cues = [...reads].filter((claim) => {
      const { kind, owner } = partsOfClaim(claim);
      return kind === "resource" || !passed.includes(owner);
    });
    // The work that it has waiting may mend a rule that another write breaks, so that rule is judged only after it.
    const mended = this.invariants.filter((rule) => rule.when === "settled" && overlaps(rule.reads, writes));
    return unique([...cues, ...mended.flatMap((rule) => [...rule.reads])]);
  }

  /** The operation, and the consumers that it sets off. */
  withConsumers(operation: Operation): Operation[] {
    return [operation, ...this.downstreamOf(operation).filter(({ trigger }) => trigger.kind === "queue")];
  }

  collide(a: Operation, b: Operation): boolean {
    const [first, second] = [this.raceClaimsOf(a), this.raceClaimsOf(b)];
    return (
      overlaps(first.writes, second.writes) ||
      overlaps(first.writes, second.reads) ||
      overlaps(first.reads, second.writes)
    );
  }

  /** Every pair that can touch the same data, directly or through its consumers; an operation with itself too. */
  pairs(): [Operation, Operation][] {
    const { operations } = this.design;
    const claims = operations.map((operation) => {
      const all = this.withConsumers(operation).map(this.raceClaimsOf);
      return { reads: all.flatMap(({ reads }) => [...reads]), writes: all.flatMap(({ writes }) => [...writes]) };
    });
    const users = groupBy(
      claims.flatMap(({ reads, writes }, index) =>
        [...new Set([...reads, ...writes])].map((claim) => ({ claim, index })),
      ),
      ({ claim }) => claim,
    );
    const found = new Set<number>();
    for (const [writer, { writes }] of claims.entries()) {
      for (const claim of new Set(writes)) {
        for (const { index } of users.get(claim) ?? [])
          found.add(Math.min(writer, index) * operations.length + Math.max(writer, index));
      }
    }
    const operationAt = (index: number): Operation => operations[index] as Operation;
    return [...found]
      .sort((a, b) => a - b)
      .map((code) => [operationAt(Math.floor(code / operations.length)), operationAt(code % operations.length)]);
  }
}
