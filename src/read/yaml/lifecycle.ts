import type { Transition } from "../../model/entity.js";
import { compact } from "../../sql/build.js";
import type { LifecycleDraft } from "../draft.js";
import { child, itemsOf, type Node, type Scalar, scalarsOf, textOf, textsOf } from "./node.js";
import type { YamlReader } from "./reader.js";

const ARROW = /-{1,2}>|=>|[–—]>|[→⟶➔➜]/;

/** `a -> b`, or a chain of them. */
function chain({ text, span }: Scalar, reading: YamlReader): Transition[] {
  const states = text.split(ARROW).map((state) => state.trim().replace(/^(["'`])(.+)\1$/, "$2"));
  if (states.length < 2 || states.includes("")) {
    reading.fail(span, `\`${text}\` is not a transition`, "Write `FROM -> TO`, or `{from: FROM, to: TO}`.");
    return [];
  }
  return states.slice(1).map((to, at) => ({ span, from: states[at] ?? "", to, effects: [] }));
}

function transitionsOf(node: Node, reading: YamlReader): Transition[] {
  if (node.kind === "scalar") return node.text ? chain(node, reading) : [];
  const [to] = textsOf(child(node, "to"));
  const sources = textsOf(child(node, "from"));
  if (child(node, "to") && child(node, "from") && (to === undefined || !sources.length)) {
    reading.fail(node.span, "this transition leaves `from` or `to` empty", "Name a state for each.");
  }
  const details = compact({
    event: textsOf(child(node, "event"))[0],
    guard: textOf(child(node, "guard")),
    effects: textsOf(child(node, "effects")),
    after: reading.duration(node, "after"),
  });
  return to === undefined ? [] : sources.map((from) => ({ span: node.span, from, to, ...details }));
}

export function readLifecycle(entity: string, node: Node, reading: YamlReader): LifecycleDraft {
  const states = scalarsOf(child(node, "states")).map(({ text, span }) => ({ name: text.trim(), span }));
  const under = (key: string): Transition[] =>
    itemsOf(child(node, key)).flatMap((item) => transitionsOf(item, reading));
  const stated = (key: string): string[] | undefined => child(node, key) && textsOf(child(node, key));
  // A listed state may really be called "any".
  const hasAny = states.some(({ name }) => name.toLowerCase() === "any");
  const marked = (transition: Transition): Transition =>
    !hasAny && /^(any|\*)$/i.test(transition.from) ? { ...transition, fromAny: true } : transition;
  return {
    span: node.span,
    entity,
    field: textOf(child(node, "field")),
    states,
    listed: states.length > 0,
    initial: stated("initial"),
    terminal: stated("terminal"),
    transitions: under("transitions").map(marked),
    forbidden: under("forbidden").map(marked),
  };
}
