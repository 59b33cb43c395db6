import { memoised, unique } from "../../../model/collections.js";
import { named, type Operation } from "../../../model/design.js";
import type { Lab } from "../../prepared-design.js";
import { digest, withoutPlaces } from "../../reuse/content-keys.js";

/** An operation with all that it sets off and its tables, without their names and the sizes of their numbers. */
interface Shape {
  readonly form: string;
  /** Those that were left out, in the order in which they came up. */
  readonly names: readonly string[];
  readonly numbers: readonly number[];
}

/** Keeps track of the kinds of rival that each operation has been raced with. */
class LookAlikes {
  /** The pairs for which others have stood. */
  passedOver = 0;
  private readonly met = new Set<string>();

  private readonly shapeOf = memoised((operation: Operation): Shape => {
    const { design } = this.lab;
    const { operations, tables } = this.lab.scopeOf(operation);
    const [names, numbers]: [string[], number[]] = [[], []];
    const blurred = (key: string, value: unknown): unknown => {
      if (typeof value === "number" && key === "value") numbers.push(Math.abs(value));
      if (typeof value === "number") return key === "value" ? Math.sign(value) : value;
      if (typeof value !== "string") return withoutPlaces(key, value);
      if (![design.entities, design.queues, design.operations].some((list) => named<{ name: string }>(list, value)))
        return value;
      if (!names.includes(value)) names.push(value);
      return { named: names.indexOf(value) };
    };
    const queues = operations.map(({ trigger }) => trigger.kind === "queue" && named(design.queues, trigger.queue));
    const entities = tables.map((table) => named(design.entities, table));
    const form = digest(JSON.stringify([operations, entities, queues], blurred));
    return { form, names, numbers: unique(numbers) };
  });

  constructor(private readonly lab: Lab) {}

  /** Equal for rivals that share the same things with it, and whose numbers lie on the same sides of its own. */
  private meetingOf(own: Operation, rival: Operation): string {
    const [mine, { form, names, numbers }] = [this.shapeOf(own), this.shapeOf(rival)];
    const sides = numbers.map((theirs) => mine.numbers.map((number) => Math.sign(theirs - number)));
    return `${form} ${names.map((name) => mine.names.indexOf(name))} ${sides} ${own.name}`;
  }

  /** Whether a race of the two would give one of those who `matter` a new kind of rival. It counts as run from now on. */
  admit(a: Operation, b: Operation, matters: (operation: Operation) => boolean): boolean {
    const meetings = [matters(a) ? this.meetingOf(a, b) : [], matters(b) ? this.meetingOf(b, a) : []].flat();
    const isNew = meetings.some((meeting) => !this.met.has(meeting));
    for (const meeting of meetings) this.met.add(meeting);
    this.passedOver += Number(!isNew);
    return isNew;
  }
}

export const lookAlikesIn = memoised((lab: Lab) => new LookAlikes(lab));
