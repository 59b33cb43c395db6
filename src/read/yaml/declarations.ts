import {
  type Acceptance,
  type Answer,
  type Commitment,
  type External,
  type Invariant,
  type Queue,
  type Resource,
  SEVERITIES,
  WAIT,
} from "../../model/design.js";
import type { Row } from "../../model/sql.js";
import { counted } from "../../model/wording.js";
import { compact } from "../../sql/build.js";
import type { GivenDraft, Part, ScenarioDraft } from "../draft.js";
import { RETENTIONS, rolesIn } from "./entity.js";
import {
  child,
  choiceOf,
  countOf,
  flagOf,
  itemsOf,
  type Node,
  type Pair,
  pairsOf,
  parameterOf,
  plainOf,
  scalarOf,
  scalarsOf,
  spanOfPair,
  textOf,
} from "./node.js";
import type { YamlReader } from "./reader.js";

function headOf({ key }: Pair): Pick<Resource, "name" | "span"> {
  return { name: key.text.trim(), span: key.span };
}

export function readResource(pair: Pair, reading: YamlReader): Part<Resource> {
  const at = (key: string): Node | undefined => child(pair.value, key);
  const query = reading.query(at("mirrors"));
  return {
    ...headOf(pair),
    confidence: "confirmed",
    in: choiceOf(at("in"), ["memory", "cache", "storage"]),
    initial: scalarOf(at("initial"))?.value,
    mirrors: query && { span: at("mirrors")?.span ?? pair.key.span, query },
    ephemeral: flagOf(at("ephemeral")),
    lifetime: choiceOf(at("lifetime"), ["process", "component", "request", "scratch"]),
    ttl: reading.duration(pair.value, "ttl"),
    cap: countOf(at("cap")),
    boundedBy: textOf(at("bounded_by")),
    refcounted: flagOf(at("refcounted")),
    metric: textOf(at("metric")),
    roles: rolesIn(at("role")),
    monotonic: flagOf(at("monotonic")),
    retention: choiceOf(at("retention"), RETENTIONS),
    owner: textOf(at("owner")),
  };
}

export function readQueue(pair: Pair, reading: YamlReader): Part<Queue> {
  return {
    ...headOf(pair),
    inferred: false,
    delivery: choiceOf(child(pair.value, "delivery"), ["at-least-once", "at-most-once", "exactly-once"]),
    ordered: flagOf(child(pair.value, "ordered")),
    orderedBy: textOf(child(pair.value, "ordered_by")),
    redeliveredAfter: reading.duration(pair.value, "redelivered_after"),
    maxDeliveries: countOf(child(pair.value, "max_deliveries")),
    deadLetter: textOf(child(pair.value, "dead_letter")),
    uniqueBy: textOf(child(pair.value, "unique_by")),
    uniqueUntil: choiceOf(child(pair.value, "unique_until"), ["started", "finished"]),
    commits: choiceOf(child(pair.value, "commits"), ["offset", "message"]),
  };
}

export function readExternal(pair: Pair): Part<External> {
  const at = (key: string): Node | undefined => child(pair.value, key);
  const returns = scalarsOf(at("returns")).map(({ value }) => value);
  return {
    ...headOf(pair),
    inferred: false,
    effect: choiceOf(at("effect"), ["payment", "notification", "write", "none"]),
    undo: textOf(at("undo")),
    reports: textOf(at("reports")),
    returns: returns.length ? returns : undefined,
    tolerates:
      at("tolerates") && itemsOf(at("tolerates")).flatMap((item) => choiceOf(item, ["duplicate", "loss"]) ?? []),
  };
}

function commitmentOf(pair: Pair): Commitment {
  const [implied, says] = [flagOf(child(pair.value, "implied")), textOf(child(pair.value, "says"))];
  return { ...headOf(pair), implied: implied || undefined, says };
}

export function readInvariant(pair: Pair, reading: YamlReader): Invariant[] {
  const node = pair.value.kind === "scalar" ? pair.value : child(pair.value, "never");
  if (node?.kind === "scalar" && node.value === null)
    reading.fail(pair.key.span, "this invariant has no query", "Give it a SELECT that must return no rows.");
  const never = reading.query(node);
  const when = choiceOf(child(pair.value, "when"), ["always", "settled"]) ?? "always";
  const severity = choiceOf(child(pair.value, "severity"), SEVERITIES) ?? "high";
  return never ? [compact({ ...commitmentOf(pair), never, when, severity })] : [];
}

function paramsOf(node: Node): Row {
  return Object.fromEntries(pairsOf(node).map(({ key, value }) => [key.text.replace(/^:/, ""), parameterOf(value)]));
}

export function readScenario(pair: Pair, reading: YamlReader): ScenarioDraft {
  const given = pairsOf(child(pair.value, "given")).map((each) => ({
    ...headOf(each),
    data: plainOf(each.value) as GivenDraft["data"],
  }));
  const list = child(pair.value, "requests");
  if (list && !itemsOf(list).length)
    reading.fail(pair.key.span, "this scenario has no requests", "List the operations to run.");
  const listed = itemsOf(list).flatMap((item) =>
    item.kind === "scalar"
      ? [{ operation: item.text.trim(), params: {}, span: item.span }]
      : pairsOf(item).map(({ key, value }) => ({
          operation: key.text.trim(),
          params: paramsOf(value),
          span: key.span,
        })),
  );
  const inTurn = flagOf(child(pair.value, "in_turn")) || undefined;
  const pauses = listed.filter(({ operation }) => operation === WAIT);
  const requests = listed.filter((each) => !pauses.includes(each));
  const waits = pauses.map((pause, earlier) => listed.indexOf(pause) - earlier);
  if (pauses[0] && !inTurn)
    reading.fail(pauses[0].span, `\`${WAIT}\` has no place among requests that run at once`, "Add `in_turn: true`.");
  const endings = child(pair.value, "expect");
  const expect =
    endings && itemsOf(endings).flatMap((item) => choiceOf(item, ["ok", "rejected", "failed"] as const) ?? []);
  if (endings && itemsOf(endings).length !== requests.length) {
    const message = `\`expect\` must give one ending for each of the ${counted(requests.length, "request")}`;
    reading.fail(endings.span, message, "List `ok`, `rejected` or `failed` for each, in their order.");
  }
  return compact({
    ...commitmentOf(pair),
    given,
    requests,
    inTurn,
    waits: waits.length > 0 ? waits : undefined,
    expect,
    never: reading.query(child(pair.value, "never")),
  });
}

export function readAnswer(pair: Pair, reading: YamlReader): Answer[] {
  const key = textOf(pair.value)?.toUpperCase();
  if (key === undefined) return [];
  if (/^[A-Z]$/.test(key)) return [{ span: spanOfPair(pair), question: pair.key.text.trim(), key }];
  reading.fail(
    pair.value.span,
    `\`${textOf(pair.value)}\` is not an answer`,
    "Give the letter of one of the question's options.",
  );
  return [];
}

export function readAcceptance(node: Node, reading: YamlReader): Acceptance[] {
  if (node.kind !== "mapping") return [];
  const [finding, rule, subject, reason] = ["finding", "rule", "subject", "reason"].map((key) =>
    textOf(child(node, key)),
  );
  if (!finding && !rule)
    reading.fail(
      node.span,
      "this entry does not say what it accepts",
      "Add `finding:` with a finding's id, or `rule:`.",
    );
  if (!reason && child(node, "reason"))
    reading.fail(node.span, "this entry's `reason` is empty", "Say why the risk is acceptable.");
  return reason ? [compact({ span: node.span, finding, rule, subject, reason })] : [];
}
