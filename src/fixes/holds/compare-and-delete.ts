import { stepsOf } from "../../analysis/access/of-tables.js";
import { flowOf } from "../../analysis/dataflow/flow.js";
import { resourceSlot } from "../../analysis/dataflow/slots.js";
import { usageOf } from "../../analysis/dataflow/usage.js";
import { holdsIn, releases } from "../../analysis/roles/holds.js";
import type { Design, Operation } from "../../model/design.js";
import type { Expr } from "../../model/sql.js";
import { allSteps, replaceSteps, resourceOf, type Step, type StepOf, type Steps } from "../../model/steps.js";
import { bare, UUID, variable } from "../../sql/build.js";
import { equals } from "../../sql/compose.js";
import { contains, inBlockOf, replacing, usesVariable } from "../editing/flow.js";
import { atomicStep } from "../races/atomic-step.js";
import { offer, type Proposal, type Technique } from "../technique.js";

type Take = StepOf<"set">;

export function unusedName(wanted: string, ...operations: readonly Operation[]): string {
  const binds = (step: Step): boolean => [step.redis?.result, "name" in step && step.name].includes(wanted);
  const isUsed = operations.some(
    (operation) => usesVariable(operation.steps, wanted) || stepsOf(operation).some(binds),
  );
  return isUsed ? unusedName(`own_${wanted}`, ...operations) : wanted;
}

/** `get`, and then an `if` that does nothing but remove: they only need to be one step. */
function joiningCheck(steps: Steps, removal: Step): Steps {
  const test = allSteps(steps).find(
    (step) => step.kind === "if" && step.body.length === 1 && step.body[0] === removal && step.otherwise.length === 0,
  );
  if (!test) return steps;
  return inBlockOf(steps, test, (block, at) => {
    const read = block[at - 1];
    const isOwn = read?.kind === "get" && resourceOf(read) === resourceOf(removal);
    return isOwn ? block.toSpliced(at - 1, 2, { kind: "atomic", body: [read, test], span: read.span }) : block;
  });
}

/** Each release of the hold, made to depend on the entry's being `owner`. */
function comparing(operation: Operation, resource: string, owner: Expr): Steps {
  const name = unusedName("holder", operation);
  return replaceSteps(operation.steps, (step) => {
    if (step.kind !== "remove" || !releases(step, resource)) return undefined;
    const { place, span } = step;
    const body: Steps = [
      { kind: "get", name, place, span },
      { kind: "if", condition: equals(bare(name), owner), body: [step], otherwise: [], span },
    ];
    const isInScript = stepsOf(operation).some(
      (outer) => outer.kind === "atomic" && !outer.redis && contains(outer, step),
    );
    return isInScript ? body : [{ kind: "atomic", body, span }];
  });
}

/** The taker stores a value that is its own, made just before the outermost block around the step. */
function withToken(taker: Operation, take: Take, name: string): Operation {
  const at = taker.steps.findIndex((step) => contains(step, take));
  const steps = replacing(taker.steps, take, { ...take, value: bare(name) });
  return { ...taker, steps: steps.toSpliced(at, 0, { kind: "let", name, value: UUID, span: take.span }) };
}

/** The parameter of the releaser that holds the same sort of value as the entry. */
function ownerKnownTo(design: Design, releaser: Operation, { place }: Take): Expr | undefined {
  const { slots } = usageOf(design).domainOf(resourceSlot(place.resource));
  const [name] = [...flowOf(releaser, design).parameters].find(([, slot]) => slots.includes(slot)) ?? [];
  return name === undefined ? undefined : variable(name);
}

/** The operations with the owner's name in both, and a note of how it gets from the one to the other. */
function sharingOwner(
  design: Design,
  releaser: Operation,
  taker: Operation,
  take: Take,
): [Operation[], string] | undefined {
  const { resource } = take.place;
  const stored = take.value.kind === "variable" ? take.value.name : undefined;
  const compare = (owner: Expr, operation = releaser): Operation => ({
    ...operation,
    steps: comparing(operation, resource, owner),
  });
  const token = unusedName("token", releaser, taker);
  if (releaser === taker)
    return [
      [stored ? compare(take.value) : compare(bare(token), withToken(taker, take, token))],
      "No two holders may store the same value.",
    ];
  const known = stored && ownerKnownTo(design, releaser, take);
  const { trigger } = releaser;
  if (known && trigger.kind === "request") return [[compare(known)], "No two holders may store the same value."];
  if (trigger.kind === "request") {
    const name = stored ?? token;
    const taking = stored
      ? []
      : [{ ...taker, steps: replacing(taker.steps, take, { ...take, value: variable(name) }) }];
    return [[...taking, compare(variable(name))], `The caller must send :${name}, the same as when it took the hold.`];
  }
  if (trigger.kind !== "queue") return undefined;
  if (known) return [[compare(known)], "No two holders may store the same value."];
  const name = stored ?? token;
  const source = stored ? taker : withToken(taker, take, token);
  const steps = replaceSteps(source.steps, (step) =>
    step.kind === "publish" && step.queue === trigger.queue
      ? [{ ...step, fields: [...step.fields.filter((field) => field.name !== name), { name, value: variable(name) }] }]
      : undefined,
  );
  return [[{ ...source, steps }, compare(variable(name))], `The message carries ${name}.`];
}

export const compareAndDelete: Technique = (flaw, design) => {
  const { operation, step, resource } = flaw.site;
  const takings = holdsIn(design).find((hold) => hold.resource === resource)?.takings ?? [];
  const { operation: rival, step: check } = takings.find((one) => one.step === flaw.site.check) ?? takings[0] ?? {};
  if (step?.kind === "set") return atomicStep({ ...flaw, site: { ...flaw.site, rival: undefined } }, design);
  if (!operation || !rival || !step || !resource) return [];
  const { name } = resource;
  if (step.kind === "unlock") {
    const steps = replaceSteps(operation.steps, (each) =>
      each.kind === "unlock" && releases(each, name) ? [{ ...each, ifHeld: true }] : undefined,
    );
    const tradeOff = "The lock must store a token of its holder, and compare and delete in one step.";
    return offer(`Unlock ${name} only while it is still this request's`, tradeOff, [{ ...operation, steps }]);
  }
  const how = resource.redis ? "script" : "step";
  const proposal = (operations: readonly Operation[], note: string): Proposal[] =>
    offer(
      `Delete ${name} only for its holder, in one ${how}`,
      `${note} Work that outlasts its hold still overlaps the next holder's.`.trim(),
      operations,
    );
  const joined = joiningCheck(operation.steps, step);
  const [operations = [], note = ""] = (check?.kind === "set" && sharingOwner(design, operation, rival, check)) || [];
  return [
    ...(joined === operation.steps ? [] : proposal([{ ...operation, steps: joined }], "")),
    ...proposal(operations, note),
  ];
};
