import type { Operation, Trigger } from "../../model/design.js";
import { allSteps, type Steps } from "../../model/steps.js";
import type { Part } from "../draft.js";
import { type ParsedSteps, parseStepList, parseSteps, type StepItem } from "../steps/index.js";
import { outline } from "../steps/outline.js";
import {
  child,
  choiceOf,
  flagOf,
  isBlank,
  itemsOf,
  type Node,
  type Pair,
  pairsOf,
  parameterOf,
  type Scalar,
  spanOfPair,
  textOf,
} from "./node.js";
import type { YamlReader } from "./reader.js";

const BLOCK_HEADER = /^(if|else|elif|for|while|retry|try|catch|atomic|parallel)\b/i;

/** An item with several lines is several steps when it has a block, and else one statement. */
function scalarItems({ text, spanAt }: Scalar): StepItem[] {
  const items = text.trim().includes("\n") ? outline(text, spanAt, () => undefined) : [];
  return items.length ? items : [{ text, spanAt }];
}

function stepItems(node: Node, reading: YamlReader): StepItem[] {
  if (node.kind === "scalar") return isBlank(node) ? [] : scalarItems(node);
  if (node.kind === "list") return node.items.flatMap((item) => stepItems(item, reading));
  return [...node.pairs.values()].map((pair) => {
    const { key, value } = pair;
    // YAML takes `show "Total: all" = n` for a key and a value.
    if (value.kind === "scalar" && !BLOCK_HEADER.test(key.text)) return reading.written(spanOfPair(pair));
    return { text: key.text, spanAt: key.spanAt, children: stepItems(value, reading) };
  });
}

function isWhole({ steps, problems }: ParsedSteps): boolean {
  return !problems.length && allSteps(steps).every(({ kind }) => kind !== "unread");
}

/** Steps written under a key with no `|` reach us as one line, though the author meant one to a line. */
function parseScalar({ text, spanAt, unfolded }: Scalar): ParsedSteps {
  const byLine = unfolded && parseSteps(unfolded.text, unfolded.spanAt);
  if (byLine && isWhole(byLine)) return byLine;
  const folded = parseSteps(text, spanAt);
  return isWhole(folded) ? folded : (byLine ?? folded);
}

function readSteps(node: Node | undefined, reading: YamlReader): Steps | undefined {
  if (!node || isBlank(node) || node.kind === "mapping") return undefined;
  const { steps, problems } = node.kind === "scalar" ? parseScalar(node) : parseStepList(stepItems(node, reading));
  for (const problem of problems) reading.problems.push(problem);
  return steps;
}

function readTrigger(node: Node | undefined, reading: YamlReader): Trigger | undefined {
  const [queue, resource] = [textOf(child(node, "queue")), textOf(child(node, "evict"))];
  if (node?.kind === "mapping" && (child(node, "queue") || child(node, "evict")) && !queue === !resource) {
    return reading.fail(
      node.span,
      "a trigger names one queue or one resource",
      "Write `{queue: NAME}` or `{evict: RESOURCE}`.",
    );
  }
  const batch = flagOf(child(node, "batch"));
  if (queue) return { kind: "queue", queue, ...(batch && { batch }) };
  if (node && batch)
    return reading.fail(node.span, "only a queue gives batches", "Write `{queue: NAME, batch: true}`.");
  if (resource) return { kind: "evict", resource };
  const kind = choiceOf(node, ["request", "poll", "cron", "startup", "shutdown"]);
  return kind && { kind };
}

export function readOperation({ key, value: node }: Pair, reading: YamlReader): Part<Operation> {
  const steps = readSteps(node.kind === "mapping" ? child(node, "steps") : node, reading);
  const params = pairsOf(child(node, "params"))
    .filter(({ value }) => itemsOf(value).length)
    .map((pair) => [
      pair.key.text.replace(/^:/, ""),
      itemsOf(pair.value)
        .filter((item) => !isBlank(item))
        .map(parameterOf),
    ]);
  return {
    name: key.text.trim(),
    span: key.span,
    confidence: steps && "confirmed",
    steps,
    trigger: readTrigger(child(node, "trigger"), reading),
    service: textOf(child(node, "service")),
    clientRetries: flagOf(child(node, "client_retries")),
    singleton: flagOf(child(node, "singleton")),
    sketched: flagOf(child(node, "sketched")),
    readYourWrites: flagOf(child(node, "read_your_writes")),
    params: params.length ? Object.fromEntries(params) : undefined,
  };
}
