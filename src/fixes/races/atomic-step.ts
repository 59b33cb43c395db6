import { stepsOf } from "../../analysis/access/of-tables.js";
import { unique } from "../../model/collections.js";
import { type Design, named, type Operation } from "../../model/design.js";
import { allSteps, resourceOf, type Step, type StepOf, type Steps, statementOf } from "../../model/steps.js";
import { bare, binary } from "../../sql/build.js";
import { equals } from "../../sql/compose.js";
import { variablesIn } from "../../sql/walk.js";
import { textOf } from "../editing/conditions.js";
import * as flow from "../editing/flow.js";
import { requireOneRow } from "../editing/steps.js";
import { racersOf, suspectsOf } from "../flaw.js";
import { redisRace } from "../redis/one-script.js";
import type { Proposal, Technique } from "../technique.js";

type Get = StepOf<"get">;

const NOT_LOCAL = ["call", "publish", "lock", "unlock", "begin", "commit", "rollback", "try", "parallel", "atomic"];

/** From the read to the write as one step, where nothing between them leaves the store. */
function asOneStep(steps: Steps, read: Get, write: Step): Steps {
  return flow.inBlockOf(steps, read, (block, at) => {
    const body = block.slice(at, block.findIndex((step) => flow.contains(step, write)) + 1);
    const isLocal = allSteps(body).every((step) => !statementOf(step) && !NOT_LOCAL.includes(step.kind));
    return body.length > 1 && isLocal
      ? block.toSpliced(at, body.length, { kind: "atomic", body, span: read.span })
      : block;
  });
}

function asIncrement(steps: Steps, read: Get, write: Step): Steps {
  const value = write.kind === "set" ? write.value : undefined;
  const isSum = value?.kind === "binary" && value.op === "+" && textOf(value.left) === textOf(bare(read.name));
  if (!isSum || variablesIn(value.right).includes(read.name) || flow.stepsAfter(steps, read)[0] !== write) return steps;
  const add: Step = { kind: "add", place: read.place, value: value.right, span: write.span };
  const adding = flow.replacing(flow.replacing(steps, write, add), read);
  return flow.usesVariable(adding, read.name) ? steps : adding;
}

/** The write happens only if the entry is still what was read. */
function comparing(design: Design, read: Get, write: Step, rejects: boolean): Step {
  const { span } = write;
  const name = `${read.name}_now`;
  const canBeNull = named(design.resources, read.place.resource)?.initial === null;
  const condition = canBeNull
    ? binary(bare(name), "is not distinct from", bare(read.name))
    : equals(bare(name), bare(read.name));
  const rest: Steps = rejects
    ? [{ kind: "require", condition, span }, write]
    : [{ kind: "if", condition, body: [write], otherwise: [], span }];
  return { kind: "atomic", body: [{ ...read, name, span }, ...rest], span };
}

function proposalsFor(design: Design, operation: Operation, read: Get, write: Step): Proposal[] {
  const { steps } = operation;
  const { resource } = read.place;
  const offer = (title: string, tradeOff: string, edited: Steps): Proposal[] =>
    edited === steps ? [] : [{ title, tradeOff, edit: { operations: [{ ...operation, steps: edited }] } }];
  const { in: store, initial } = named(design.resources, resource) ?? {};
  const isFlush = flow.isReset(write) && operation.trigger.kind !== "request";
  const taking: Step = {
    kind: "add",
    place: read.place,
    value: { kind: "unary", op: "-", operand: bare(read.name) },
    span: write.span,
  };
  const how =
    store === "memory"
      ? "It must hold no await, or else run under a mutex."
      : "It needs a script or a transaction in the store.";
  const oneStep = offer(`Read and write ${resource} as one atomic step`, how, asOneStep(steps, read, write));
  const swap = offer(
    `Write ${resource} only if it is still what was read`,
    isFlush ? "What came meanwhile waits for the next run." : `It needs a conditional write. ${flow.TURNED_AWAY}`,
    flow.replacing(steps, write, comparing(design, read, write, !isFlush)),
  );
  const claim =
    write.kind === "set" && initial === null && !write.ifAbsent && !variablesIn(write.value).includes(read.name);
  const claiming = claim
    ? offer(
        `Set ${resource} only if it is absent, before anything else`,
        flow.TURNED_AWAY,
        flow.replacing(
          flow.claimingFirst(design, steps, write),
          write,
          { ...write, ifAbsent: true },
          requireOneRow(write.span),
        ),
      )
    : [];
  const inPlace = offer(
    `Add to ${resource} in place`,
    "The store must have an atomic increment.",
    asIncrement(steps, read, write),
  );
  const takingAway = isFlush
    ? offer(
        "Take away only what was saved",
        "What came meanwhile waits for the next run.",
        flow.replacing(steps, write, taking),
      )
    : [];
  if (write.redis) return [...inPlace, ...takingAway, ...claiming];
  return [
    ...(store === "storage" ? [] : inPlace),
    ...(store === "storage" && !isFlush ? [...swap, ...oneStep] : oneStep),
    ...(initial === 0 ? takingAway : []),
    ...claiming,
    ...(store === "storage" && !isFlush ? [] : swap),
  ];
}

export const atomicStep: Technique = (flaw, design) => {
  const { site } = flaw;
  const plain = racersOf(site).flatMap((operation) => {
    const writes = unique([...suspectsOf(site), ...stepsOf(operation)]).filter(
      (step) => flow.isReset(step) || step.kind === "set" || step.kind === "add",
    );
    const pairs = writes.flatMap((write) => {
      const earlier = flow.stepsBefore(operation.steps, write);
      const read = earlier.findLast((step) => step.kind === "get" && step.place.resource === resourceOf(write));
      const isAtomic = earlier.some((step) => step.kind === "atomic" && flow.contains(step, write));
      return read?.kind === "get" && !isAtomic ? [{ read, write }] : [];
    });
    return pairs.slice(0, 1).flatMap(({ read, write }) => proposalsFor(design, operation, read, write));
  });
  return [...plain, ...redisRace(flaw, design)];
};
