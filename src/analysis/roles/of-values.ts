import type { Design, Operation } from "../../model/design.js";
import { allSteps, type Step } from "../../model/steps.js";
import { isOrderingOperator } from "../../simulate/expression/operators.js";
import { isOrdering } from "../dataflow/comparisons.js";
import type { Written } from "../dataflow/domains.js";
import { flowOf } from "../dataflow/flow.js";
import { partsOf, type Slot } from "../dataflow/slots.js";
import { isConstant, type Term, valuesOf } from "../dataflow/terms.js";
import type { SlotAssignment, Test } from "../dataflow/tracer.js";
import { takesAway, type Usage } from "../dataflow/usage.js";
import { isPayment } from "../steps.js";
import { isOnFailurePath } from "./failure-steps.js";

/** The roles of columns and resources, from what the steps do with them. No name is looked at. */

function isBackground(operation: Operation | undefined): boolean {
  return operation !== undefined && operation.trigger.kind !== "request";
}

function isCleared({ term }: Written): boolean {
  return isConstant(term) && valuesOf(term).every((value) => !value);
}

export function isDeadline({ traits }: Term): boolean {
  return traits.includes("now") && traits.includes("interval");
}

/** What the steps do with one column or resource. */
export class ValueUse {
  readonly updates: readonly Written[];
  readonly tests: ReturnType<Usage["testsOf"]>;
  readonly isColumn: boolean;

  constructor(
    readonly design: Design,
    readonly usage: Usage,
    readonly slot: Slot,
  ) {
    this.updates = usage.writesTo(slot).filter(({ how }) => how === "update" || how === "add");
    this.tests = usage.testsOf(slot);
    this.isColumn = partsOf(slot).kind === "column";
  }

  private useOf(slot: Slot): ValueUse {
    return new ValueUse(this.design, this.usage, slot);
  }

  /** What an operation updates in the same table: in one statement, where `step` is given. */
  beside(operation: Operation, step?: Step): SlotAssignment[] {
    const { owner } = partsOf(this.slot);
    return flowOf(operation, this.design).assignments.filter(
      (other) =>
        other.how === "update" &&
        other.slot !== this.slot &&
        partsOf(other.slot).owner === owner &&
        (!step || other.step === step),
    );
  }

  /** The writes that add one to it, where nothing else moves it but a reset. */
  get counts(): readonly Written[] {
    const isStep = ({ how, term }: Written): boolean => {
      const isOwn = (slot: Slot): boolean =>
        slot === this.slot || this.tests.some(({ op, right }) => op === "=" && right.slots.includes(slot));
      const grows = how === "add" || (term.traits.includes("arithmetic") && term.slots.length > 0);
      return (
        grows &&
        !takesAway(term) &&
        term.slots.every(isOwn) &&
        valuesOf(term).includes(1) &&
        valuesOf(term).every((value) => value === 1 || value === 0)
      );
    };
    const counts = this.updates.filter(isStep);
    return this.updates.every((write) => counts.includes(write) || isCleared(write)) ? counts : [];
  }

  /** It counts tries at some other work: failed ones, ones that are about to be made, or ones that have a limit. */
  get countsAttempts(): boolean {
    const { counts, tests } = this;
    const limitsRetries = tests.some(
      (test) =>
        isBackground(test.operation) &&
        isOrdering(test) &&
        !test.right.slots.some((slot) => this.usage.isQuantity(slot) || partsOf(slot).kind !== "column"),
    );
    const isTry = ({ operation, step }: Written): boolean => {
      if (isOnFailurePath(operation, step)) return true;
      const steps = allSteps(operation.steps);
      const isOutward = ({ kind }: Step): boolean => kind === "call" || kind === "publish" || kind === "unread";
      const marks = this.isColumn
        ? this.beside(operation).filter(({ slot, term }) => this.useOf(slot).isStatus || term.traits.includes("now"))
        : [];
      if (!isBackground(operation))
        return (
          marks.some((mark) => mark.step !== step) &&
          steps.slice(steps.indexOf(step as Step)).some(({ kind }) => kind === "call")
        );
      const isClaiming = operation.trigger.kind === "poll" && marks.some((mark) => mark.step === step);
      if (operation.trigger.kind !== "queue")
        return isClaiming || (steps.some(isOutward) && (limitsRetries || marks.length > 0));
      // A consumer may as well count its messages. A try is counted before its result is noted, or with its status.
      const later = steps.slice(steps.indexOf(step as Step) + 1);
      const isNotedLater = this.beside(operation).some((other) => later.includes(other.step as Step));
      const isAhead = later.some(isOutward) && (limitsRetries || isNotedLater);
      return isAhead || (steps.some(isOutward) && marks.some(({ slot }) => this.useOf(slot).isStatus));
    };
    return counts.length > 0 && counts.every(isTry) && !this.limitsRequests;
  }

  private get limitsRequests(): boolean {
    return this.tests.some(({ operation }) => operation?.trigger.kind === "request");
  }

  /** It counts requests towards a limit, and starts again: a rate limit, or failed logins. */
  get isThrottle(): boolean {
    if (!this.limitsRequests || this.usage.isLowered(this.slot) || !this.usage.isQuantity(this.slot)) return false;
    return !this.isColumn || (this.counts.length > 0 && this.updates.some(isCleared));
  }

  /** A time until which, or since which, a row is held, and by which others decide to take it over. */
  private get isLease(): boolean {
    const sets = this.updates.filter((write) => !isCleared(write));
    // A deadline that only requests ask about, or that ends a consumer's work, is something granted and no hold.
    const isGranted = ({ operation, step }: Written): boolean =>
      operation.trigger.kind === "queue" && operation.steps.length > 1 && operation.steps.at(-1) === step;
    const takesOver = ({ operation }: (typeof this.tests)[number]): boolean =>
      sets.some((set) => set.operation === operation || (isBackground(operation) && !isGranted(set)));
    const isWatched = this.tests.some(
      (test) => isOrdering(test) && test.right.traits.includes("now") && takesOver(test),
    );
    const isHeld = ({ operation, term }: Written): boolean =>
      term.traits.includes("now") && (isBackground(operation) || (this.updates.some(isCleared) && isDeadline(term)));
    const isRetryTime = ({ operation, step }: Written): boolean => isOnFailurePath(operation, step);
    const isReleased = sets.length < this.updates.length;
    return sets.length > 0 && sets.every(isHeld) && (isWatched || isReleased || sets.every(isRetryTime));
  }

  /** A lease, or the worker or token that is set with one. */
  get isClaim(): boolean {
    if (!this.isColumn || this.usage.isKeyColumn(this.slot) || this.isStatus) return false;
    const namesWorker = ({ operation, step, term }: Written): boolean => {
      const isOwnName = term.slots.length > 0 && term.slots.every((source) => partsOf(source).kind === "parameter");
      if (isOwnName) return isBackground(operation);
      const isToken = term.slots.length === 0 && term.traits.every((trait) => trait === "opaque");
      return isToken && this.beside(operation, step).some(({ slot }) => this.useOf(slot).isLease);
    };
    const sets = this.updates.filter((write) => !isCleared(write));
    return this.isLease || (sets.length > 0 && !this.usage.isAmount(this.slot) && sets.every(namesWorker));
  }

  /** A time of the last change, which no step asks about. */
  get isStamp(): boolean {
    const column = this.usage.columnAt(this.slot);
    const isAsked = this.tests.length > 0 || this.design.entities.some(({ softDelete }) => softDelete === column?.name);
    if (!column || isAsked || this.updates.length === 0) return false;
    if (!this.updates.every(({ term }) => term.traits.join() === "now")) return false;
    const isAlwaysThere = column.notNull || column.default !== undefined;
    return (
      isAlwaysThere ||
      this.updates.every(({ operation, step }) =>
        this.beside(operation, step).some(({ term }) => term.traits.join() !== "now"),
      )
    );
  }

  /** It moves between values that the design names. */
  get isStatus(): boolean {
    const { usage, slot, updates } = this;
    if (!this.isColumn) return false;
    if (usage.lifecycleAt(slot)) return true;
    const { kind, isKey } = usage.domainOf(slot);
    if (kind === "boolean" || kind === "time" || usage.isAmount(slot) || updates.length === 0) return false;
    const named = updates.filter(({ term }) => isConstant(term) && valuesOf(term).some((value) => value !== null));
    const isListed = usage.columnAt(slot)?.allowed !== undefined;
    const isAskedByName = this.tests.some(
      ({ right }) => isConstant(right) && valuesOf(right).some((value) => value !== null),
    );
    if (named.length === updates.length) return kind === "text" || isAskedByName;
    return isListed || (kind === "text" && !isKey && isAskedByName);
  }

  /** A payment is made of it. */
  get isMoney(): boolean {
    const { usage, design, slot } = this;
    if (/^money/i.test(usage.columnAt(slot)?.type ?? "")) return true;
    const pays = (step: Step): boolean => isPayment(design, step);
    const moved = [slot, ...this.updates.flatMap(({ term }) => (valuesOf(term).length > 0 ? [] : term.slots))];
    const isPaid = ({ operation }: Written): boolean =>
      flowOf(operation, design).outputs.some(
        ({ step, term }) =>
          pays(step) &&
          term.slots.some((one) => moved.includes(one)) &&
          term.slots.length > 0 &&
          !term.traits.includes("arithmetic"),
      );
    return usage.isQuantity(slot) && this.updates.some(isPaid);
  }

  /** Some request is turned away unless it holds what is taken from it, and nothing lets it go lower. */
  get isNeverNegative(): boolean {
    const isFloor = ({ left, op, right }: Test): boolean =>
      left.slots.length === 1 && !left.traits.includes("arithmetic") && isOrderingOperator(op) && !takesAway(right);
    const takers = this.updates.filter(({ term }) => takesAway(term));
    const guards = this.tests.filter(
      (test) => isOrdering(test) && takers.some(({ operation }) => operation === test.operation),
    );
    const turnsAway = ({ step, op }: Test): boolean =>
      step?.kind === "if"
        ? [step.body, step.otherwise].some((block) => block.some(({ kind }) => kind === "end"))
        : op.startsWith(">");
    return guards.length > 0 && guards.every((test) => isFloor(test) && turnsAway(test));
  }
}
