import type { External, Queue } from "../../model/design.js";
import type { Span } from "../../model/source.js";
import { compact } from "../../sql/build.js";
import type { Part } from "../draft.js";
import { NameIndex, spellingKey } from "../names.js";
import type { Remarks } from "./remarks.js";
import { Spellings } from "./steps/variables.js";

/** Declarations of one kind, to which a use of an undeclared name adds one. */
class Register<T extends Queue | External> {
  readonly parts: Part<T>[];
  private readonly index: NameIndex<Part<T>>;

  constructor(declared: readonly Part<T>[]) {
    this.parts = [...declared];
    this.index = NameIndex.of(declared, spellingKey);
  }

  find(name: string): string | undefined {
    return this.index.get(name)?.name;
  }

  use(name: string, span: Span): string {
    const known = this.find(name);
    if (known !== undefined) return known;
    const part = { name, span, inferred: true } as Part<T>;
    this.parts.push(part);
    this.index.add(name, part);
    return name;
  }
}

/** The queues and externals, declared or only used. */
export class Services {
  readonly queues: Register<Queue>;
  readonly externals: Register<External>;
  private readonly fields = new Map<string, Spellings>();

  constructor(queues: readonly Part<Queue>[], externals: readonly Part<External>[]) {
    this.queues = new Register(queues);
    this.externals = new Register(externals);
    for (const { name, span, orderedBy, uniqueBy, deadLetter } of queues) {
      for (const field of [orderedBy, uniqueBy]) if (field) this.fieldsOf(name).spell(field);
      // A dead letter keeps its fields.
      if (deadLetter) this.fields.set(this.queues.use(deadLetter, span), this.fieldsOf(name));
    }
    for (const { span, undo, reports } of externals) {
      for (const other of [undo, reports]) if (other) this.externals.use(other, span);
    }
  }

  /** The names in a queue's messages. */
  fieldsOf(queue: string): Spellings {
    const fields = this.fields.get(queue) ?? new Spellings();
    this.fields.set(queue, fields);
    return fields;
  }

  finishQueues(remarks: Remarks): Queue[] {
    return this.queues.parts.map((part) => {
      const { name, orderedBy, uniqueBy, deadLetter, commits } = part;
      const queue = compact<Queue>({
        ...{ inferred: false, delivery: "at-least-once", ordered: false, ...compact(part) },
        // An offset is a place in a partition, and with no key there is one partition.
        ...(commits === "offset" && !orderedBy && { ordered: true }),
        ...(uniqueBy && { uniqueBy: this.fieldsOf(name).spell(uniqueBy) }),
        deadLetter: deadLetter && this.queues.find(deadLetter),
      });
      const order = queue.ordered || queue.orderedBy ? "in order" : "in any order";
      if (queue.inferred) {
        remarks.assume(
          queue.span,
          `The queue ${queue.name} is not declared: it delivers ${queue.delivery.replaceAll("-", " ")}, ${order}.`,
        );
      }
      return queue;
    });
  }

  finishExternals(remarks: Remarks): External[] {
    return this.externals.parts.map((part) => {
      const { name, span, inferred = false, effect = "write" } = part;
      const tolerates = part.tolerates ?? (effect === "notification" ? ["duplicate"] : []);
      const [undo, reports] = [part.undo, part.reports].map((other) => other && this.externals.find(other));
      if (inferred) remarks.assume(span, `The external ${name} is not declared: ${EFFECTS[effect]}.`);
      return compact<External>({ ...part, inferred, effect, tolerates, undo, reports });
    });
  }
}

const EFFECTS: Readonly<Record<External["effect"], string>> = {
  payment: "a call to it moves money",
  notification: "a call to it sends a notification",
  write: "a call to it makes a change that is hard to take back",
  none: "a call to it changes nothing",
};
