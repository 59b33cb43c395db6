/** Plays a design's sequences of requests again with an edit made, and compares what they do. */

import { readsOf, stepsOf } from "../analysis/access/of-tables.js";
import type { Behaviour } from "../explore/behaviour.js";
import { acts, play, type RunningDesign } from "../explore/experiments/sequences/play.js";
import { type SequenceTree, sentThrough, sequencesThrough } from "../explore/experiments/sequences/tree.js";
import { isSuspect } from "../explore/experiments/sequences/went-wrong.js";
import type { Fact } from "../explore/observed/differences.js";
import type { Branch, Played, SentRequest } from "../explore/observed/probes.js";
import { contentOf } from "../explore/reuse/content-keys.js";
import { startsContent } from "../explore/reuse/start-content.js";
import { isWorld, worldOf } from "../explore/start/data/world.js";
import type { Flaw } from "../fixes/flaw.js";
import { memoised, unique } from "../model/collections.js";
import { type Design, named } from "../model/design.js";
import { applyEdit, type Edit } from "../model/edit.js";
import type { Value } from "../model/sql.js";
import { parametersOf } from "../read/complete/steps/parameters.js";
import { wordsOf } from "../read/names.js";
import type { Event, EventOf } from "../simulate/events.js";
import { isGenerated } from "../simulate/generated.js";
import { Machine } from "../simulate/machine.js";
import type { Effect, World } from "../simulate/world.js";
import { focusOf } from "./affected-part.js";
import { originalFacts } from "./equivalence.js";

const MOST_OPERATIONS = 3;
/** Money that is owed to the caller stays owed, so a relay may send it later. One who pays has to hear of a decline. */
const PAYS_OUT = /\b(refunds?|reimburse|pay ?outs?|disburse|credit)$/;

function stageFor(design: Design, edit: Edit): RunningDesign {
  const edited = applyEdit(design, edit);
  const added = edit.entities?.filter(({ name }) => !named(design.entities, name)) ?? [];
  const readers = added.flatMap(({ name }) => readsOf(edited, name).map(({ operation }) => operation));
  return { machine: new Machine(edited), relays: unique(readers).filter(({ trigger }) => trigger.kind === "poll") };
}

/** What stands in the place of a generated value in the other world. */
function counterpart(value: Value, { database: was }: World, { database: is }: World): Value {
  for (const table of isGenerated(value) ? was.committed.tables() : []) {
    for (const [at, { values }] of was.committed.rows(table).entries()) {
      const column = Object.keys(values).find((name) => values[name] === value);
      if (column !== undefined) return is.committed.rows(table)[at]?.values[column] ?? value;
    }
  }
  return value;
}

/** Whether every fact of the first list is in the second, as often. */
function isWithin(some: readonly Fact[], all: readonly Fact[]): boolean {
  const left = all.map(({ text }) => text);
  return some.every(({ text }) => left.includes(text) && left.splice(left.indexOf(text), 1));
}

function isDecline(event: Event): boolean {
  return event.kind === "error" && event.reason === "declined";
}

/** A constraint that the fix adds is there to refuse this. A second row that the design itself inserts is wanted. */
function isMeantRefusal({ events }: Played): boolean {
  return events.some(({ step, ...event }) => {
    if (event.kind !== "error" || step?.kind !== "sql") return false;
    return event.reason === "foreign key" || (event.reason === "unique" && step.statement.kind === "update");
  });
}

/** How many of the run's effects were there already: a payment that stands, or what it was just told is done. */
function secondEffects({ externals }: Design, { events, world }: Played): number {
  const calls = events.filter((event) => event.kind === "call");
  return calls.filter(({ effect, result }, at) => {
    const isReported = ({ effect: asked }: EventOf<"call">): boolean =>
      asked.result === true && named(externals, asked.external)?.reports === effect.external;
    const isSame = (other: Effect): boolean =>
      other !== effect && other.stands && other.external === effect.external && other.args[0] === effect.args[0];
    const isPaid = named(externals, effect.external)?.effect === "payment" && world.effects.some(isSame);
    return result === "effect" && (isPaid || calls.slice(0, at).some(isReported));
  }).length;
}

class Replay {
  private readonly design: Design;
  private readonly stage: RunningDesign;
  private readonly factsOf: (world: World) => readonly Fact[];
  private count = 0;
  /** Such as a key that the client now has to send. */
  private readonly newParameters = memoised((operation: Design["operations"][number]): string[] => {
    const old = named(this.design.operations, operation.name);
    const known = old ? parametersOf(old, this.design) : [];
    return parametersOf(operation, this.stage.machine.design).filter((name) => !known.includes(name));
  });

  constructor(
    behaviour: Behaviour,
    private readonly flaw: Flaw,
    edit: Edit,
  ) {
    this.design = behaviour.lab.design;
    this.stage = stageFor(this.design, edit);
    this.factsOf = originalFacts(behaviour, this.stage.machine.design, flaw);
  }

  private play({ order, from }: Branch, world: World): Played {
    const { operation } = this.stage.machine.program(order.operation);
    const params: SentRequest["params"] = Object.fromEntries([
      ...Object.entries(order.params).map(([name, value]) => [name, counterpart(value, from, world)]),
      ...this.newParameters(operation).map((name) => [name, `new-${++this.count}`]),
    ]);
    return play(this.stage, world, { ...order, params });
  }

  private isAlike(was: Played, is: Played): boolean {
    const [old, now] = [this.factsOf(was.world), this.factsOf(is.world)];
    // The fix of a flaw that shows in a request alone may add to its work.
    const mayAdd = this.flaw.site.cause === "alone";
    return (mayAdd || old.length === now.length) && isWithin(old, now) && (is.endsOk || !was.endsOk || !acts(was));
  }

  /** What tells of a decline, apart from the missing effect: the answer to the caller, and the data. */
  private signsOf(plain: Played, declined: Played, { declinedBy = "" }: SentRequest): boolean[] {
    const dataOf = ({ world }: Played): Fact[] => this.factsOf(world).filter(({ kind }) => kind !== "effect");
    const [well, not] = [dataOf(plain), dataOf(declined)];
    return [
      plain.endsOk !== declined.endsOk && !PAYS_OUT.test(wordsOf(declinedBy).join(" ")),
      well.length !== not.length || !isWithin(well, not),
    ];
  }

  /** A key that the fix chooses must not bring an earlier decline back, even where the author's key did so too. */
  private isStaleDecline(event: Event): boolean {
    const { step, by } = event;
    if (!isDecline(event) || step?.kind !== "call" || !by) return false;
    const original = named(this.design.operations, by.program.operation.name);
    return original !== undefined && !stepsOf(original).some((old) => old.kind === "call" && old.key === step.key);
  }

  private holds(branch: Branch, is: Played): boolean {
    const { played: was, order } = branch;
    if (secondEffects(this.design, is) > secondEffects(this.design, was)) return false;
    if (order.declinedBy === undefined && is.events.some((event) => this.isStaleDecline(event))) return false;
    // Once the two have parted for a good reason, nothing that follows can be compared.
    if (!this.isAlike(was, is)) return was.events.some(isDecline) || isMeantRefusal(is) || isSuspect(this.design, was);
    return branch.next.every((next) => this.holds(next, this.play(next, is.world)));
  }

  keeps({ start, branches: [first, ...declined] }: SequenceTree): boolean {
    const world = worldOf(this.stage.machine, start);
    if (!isWorld(world)) return true;
    const plain = this.play(first, world);
    return (
      this.holds(first, plain) &&
      declined.every((branch) => {
        const is = this.play(branch, world);
        const signs = this.signsOf(plain, is, branch.order);
        const isHidden =
          plain.endsOk &&
          this.signsOf(first.played, branch.played, branch.order).some((sign, at) => sign && !signs[at]);
        return !isHidden && this.holds(branch, is);
      })
    );
  }
}

/** Whether requests that follow one another still do the work that they did, and a decline is still noticed. */
export function keepsSequences(behaviour: Behaviour, flaw: Flaw, edit: Edit): boolean {
  const { design, restless } = behaviour.lab;
  const { cause, operation } = flaw.site;
  // These fixes are there to change what later requests find.
  if (
    cause === undefined ||
    ["restart", "churn", "replica", "takeover"].includes(cause) ||
    (operation && restless.has(operation))
  )
    return true;
  if (cause === "alone" && flaw.site.reference) return true;
  const focus = focusOf(design, flaw.site, edit).slice(0, MOST_OPERATIONS);
  const content = (): unknown => [
    [contentOf(edit), cause, flaw.site.resource?.name, flaw.site.entity?.name],
    startsContent(
      behaviour,
      focus.flatMap((each) => sentThrough(behaviour, each)),
    ),
  ];
  return behaviour.kept.recall(behaviour.lab, content, () => {
    const trees = unique(focus.flatMap((each) => sequencesThrough(behaviour, each)));
    const replay = trees.length > 0 ? new Replay(behaviour, flaw, edit) : undefined;
    return trees.every((tree) => replay?.keeps(tree));
  });
}
