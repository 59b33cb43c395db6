/** Most starts differ from the last in one table, so what was asked of the others is not worked out again. */
import { memoised } from "../../model/collections.js";
import type { Decisions, PathDecision } from "./decisions.js";

interface Answer {
  readonly made: readonly PathDecision[];
  readonly result: unknown;
}

/** One for each list of inputs, and so for each beginning of such a list. */
class Node {
  answer: (Answer & { readonly clock: number }) | undefined;
  private next: WeakMap<object, Node> | undefined;

  after(input: object): Node {
    this.next ??= new WeakMap();
    let node = this.next.get(input);
    if (!node) {
      node = new Node();
      this.next.set(input, node);
    }
    return node;
  }
}

const rootOf = memoised((_: object) => new Node());

/** `ask` must depend on nothing but the question, the clock and the very objects of `inputs`. Its decisions are made each time. */
export function askedOnce<Result>(
  decisions: Decisions,
  question: object,
  inputs: readonly object[],
  clock: number,
  ask: () => Result,
): Result {
  const node = inputs.reduce((at: Node, input) => at.after(input), rootOf(question));
  if (node.answer?.clock === clock) {
    for (const decision of node.answer.made) decisions.made.push(decision);
    return node.answer.result as Result;
  }
  const first = decisions.made.length;
  const result = ask();
  node.answer = { clock, result, made: decisions.made.slice(first) };
  return result;
}
