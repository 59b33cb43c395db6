import { memoised } from "../../../model/collections.js";
import { named, type Operation } from "../../../model/design.js";
import type { Anomaly } from "../../observed/anomaly.js";
import { overtaken } from "../../observed/overtaken.js";
import type { Lab } from "../../prepared-design.js";
import { digest, withoutPlaces } from "../../reuse/content-keys.js";

/** An operation with all that it sets off and its tables, without their names and the sizes of their numbers. */
interface Shape {
  readonly form: string;
  /** Those that were left out, in the order in which they came up. */
  readonly names: readonly string[];
}

/** Keeps track of the kinds of rival that each operation has been raced with. */
class LookAlikes {
  /** The pairs for which others have stood. */
  passedOver = 0;
  private readonly overtaken = new Set<Operation | undefined>();
  private readonly met = new Set<string>();

  private readonly shapeOf = memoised((operation: Operation): Shape => {
    const { design } = this.lab;
    const { operations, tables } = this.lab.scopeOf(operation);
    const names: string[] = [];
    const blurred = (key: string, value: unknown): unknown => {
      if (typeof value === "number") return key === "value" ? Math.sign(value) : value;
      if (typeof value !== "string") return withoutPlaces(key, value);
      if (![design.entities, design.queues, design.operations].some((list) => named<{ name: string }>(list, value)))
        return value;
      if (!names.includes(value)) names.push(value);
      return { named: names.indexOf(value) };
    };
    const queues = operations.map(({ trigger }) => trigger.kind === "queue" && named(design.queues, trigger.queue));
    const entities = tables.map((table) => named(design.entities, table));
    return { form: digest(JSON.stringify([operations, entities, queues], blurred)), names };
  });

  constructor(private readonly lab: Lab) {}

  private meetingOf(own: Operation, rival: Operation): string {
    const { form, names } = this.shapeOf(rival);
    const { names: mine } = this.shapeOf(own);
    return JSON.stringify([own.name, form, names.map((name) => mine.indexOf(name))]);
  }

  /** Whether a race of the two would give one of those who `matter` a new kind of rival. It counts as run from now on. */
  admit(a: Operation, b: Operation, matters: (operation: Operation) => boolean): boolean {
    const meetings = [matters(a) ? this.meetingOf(a, b) : [], matters(b) ? this.meetingOf(b, a) : []].flat();
    const isNew = meetings.some((meeting) => !this.met.has(meeting));
    for (const meeting of meetings) this.met.add(meeting);
    this.passedOver += Number(!isNew);
    return isNew;
  }

  note(anomalies: readonly Anomaly[]): void {
    for (const anomaly of anomalies)
      if (anomaly.kind === "reordered") this.overtaken.add(overtaken(anomaly)?.program.operation);
  }

  /** Whether the order of two consumers matters hangs on their numbers, so it is tried until it has harmed each. */
  mayReorder(a: Operation, b: Operation): boolean {
    const { conflicts } = this.lab;
    const [mine, theirs] = [a, b].map((operation) =>
      conflicts.withConsumers(operation).filter(({ trigger }) => trigger.kind === "queue"),
    );
    const isOpen = (one: Operation, other: Operation): boolean =>
      !(this.overtaken.has(one) && this.overtaken.has(other)) && conflicts.collide(one, other);
    return mine?.some((one) => theirs?.some((other) => isOpen(one, other))) === true;
  }
}

export const lookAlikesIn = memoised((lab: Lab) => new LookAlikes(lab));
