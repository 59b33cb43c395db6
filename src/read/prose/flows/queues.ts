import type { Participant } from "../../notations/sequence-diagram.js";
import { identifier } from "../language/phrases.js";
import { queueNamed } from "../steps/services.js";

/** The queues of one sequence diagram. One name on two brokers is two queues. */
export class Queues {
  private readonly brokers = new Map<string, Participant>();
  private last: string | undefined;

  /** Notes a message to a broker, and returns its text with the queue's full name. */
  sent(broker: Participant, text: string): string {
    const written = queueNamed(text);
    if (!written) return text;
    const name = this.nameOn(broker, written);
    // Whoever takes "a" or "b" is the handler of neither alone.
    this.last = text.includes(" or ") ? undefined : name;
    return text.replace(written, name);
  }

  /** The queue that a delivery comes from: the one that it names, else the last that was sent to. */
  delivering(broker: Participant, text: string): string | undefined {
    const written = text.includes("=") ? undefined : queueNamed(text);
    return written ? this.nameOn(broker, written) : this.last;
  }

  private nameOn(broker: Participant, name: string): string {
    const first = this.brokers.get(name) ?? broker;
    this.brokers.set(name, first);
    return first === broker ? name : `${identifier(broker.id, "other")}.${name}`;
  }
}
