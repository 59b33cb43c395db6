/**
 * A published message exists only where its publisher left it, so two of them meet in the race of their senders. But
 * that has one run of a relay. For messages that need more, two senders run in turn while those messages wait.
 */
import { footprintOf } from "../../../analysis/access/footprint.js";
import type { Operation } from "../../../model/design.js";
import { hasLanes, queueOf } from "../../../model/queues.js";
import type { Row } from "../../../model/sql.js";
import type { Message } from "../../../simulate/world.js";
import { claimsBeyondOwnRows } from "../../own-rows.js";
import type { Lab } from "../../prepared-design.js";
import { drain, runOperation } from "../../run.js";
import { revaluedRow } from "../../symbolic/data-formulas.js";
import { pastOf } from "../data/data.js";
import { placeAwaiting } from "../data/data-after-runs.js";
import { isRelay } from "../data/relays.js";
import type { Found } from "../find-witnesses.js";
import { workIn, workOfEach } from "../leading-work.js";
import { probe } from "../paths/single-run.js";
import { sentTo } from "../paths/unknowns.js";
import { recipeFor } from "../recipes/recipe.js";
import { RecipeRunner } from "../recipes/recipe-runner.js";
import { hasPublisher, type Witness } from "../witness.js";
import type { Meeting } from "./meetings.js";

const MOST_SENDERS = 2;

/** Whether its messages come from a relay, and any two of them can be in hand at once. */
function isRelayedFreely(lab: Lab, consumer: Operation): boolean {
  const { design } = lab;
  const queue = queueOf(design, consumer);
  if (!queue || hasLanes(queue) || queue.uniqueBy !== undefined) return false;
  return design.operations.some((each) => isRelay(lab, each) && footprintOf(each, design).publishes.has(queue.name));
}

/** The work of the requests that led to its messages. */
function sendersOf(lab: Lab, all: ReadonlyMap<Operation, Found>, { witnesses }: Found): Witness[] {
  const senders = new Set(
    witnesses.filter(hasPublisher).flatMap((each) => recipeFor(lab, each).at(-1)?.operation ?? []),
  );
  return [...senders].flatMap((operation) => {
    const found = operation.trigger.kind === "request" ? all.get(operation) : undefined;
    return found ? workIn(found).slice(0, 1) : [];
  });
}

/** Whether the consumer has its message after no more than one run of a relay. */
function isCloseBehind(lab: Lab, { world, operation, params }: Witness, { name }: Operation): boolean {
  const { machine } = lab;
  const isOwn = ({ consumer }: Message): boolean => consumer === name;
  const relays = lab.conflicts.downstreamOf(operation).filter((each) => isRelay(lab, each));
  return probe(lab, world, operation, params, false).trails.some((trail) => {
    const sent = drain(machine, trail, isOwn);
    return relays.some((relay) => drain(machine, runOperation(machine, sent, relay), isOwn).world.messages.some(isOwn));
  });
}

function meetingAfter(
  lab: Lab,
  all: ReadonlyMap<Operation, Found>,
  sender: Witness,
  operation: Operation,
): Meeting | undefined {
  const first = placeAwaiting(lab, sender, operation);
  if (!first?.message) return undefined;
  const { fields } = first.message;
  const news = ({ message_id: _, ...said }: Row): string => JSON.stringify(said);
  const joined = (second: Witness): Meeting | undefined => {
    const { layers, message } = placeAwaiting(lab, second, operation) ?? {};
    if (!layers || !message) return undefined;
    const [a, b] = [revaluedRow(fields, pastOf(layers).values), message.fields];
    const sent = news(a) === news(b) ? undefined : sentTo(lab, { operation, params: a }, layers);
    if (!sent || ![a, b].every((params) => probe(lab, sent.world, operation, params).acts)) return undefined;
    const calls = [
      { operation: operation.name, params: a },
      { operation: operation.name, params: b },
    ] as const;
    return { loaded: { start: sent.start, world: sent.world }, layers, calls };
  };
  return new RecipeRunner(lab, workOfEach(all), () => true).sendAnew(sender, first.layers, joined);
}

/** A start in which two different messages for one consumer both give it work. */
export function relayedMeetings(lab: Lab, all: ReadonlyMap<Operation, Found>, a: Found, b: Found): Meeting[] {
  const { operation } = a.search;
  if (a !== b || !isRelayedFreely(lab, operation) || claimsBeyondOwnRows(lab, operation, operation).length === 0)
    return [];
  for (const sender of sendersOf(lab, all, a).slice(0, MOST_SENDERS)) {
    const meeting = isCloseBehind(lab, sender, operation) ? undefined : meetingAfter(lab, all, sender, operation);
    if (meeting) return [meeting];
  }
  return [];
}
