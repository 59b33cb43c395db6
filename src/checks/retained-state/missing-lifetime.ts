import { resourceSlot } from "../../analysis/dataflow/slots.js";
import { valuesOf } from "../../analysis/dataflow/terms.js";
import { usageOf } from "../../analysis/dataflow/usage.js";
import { rolesOf } from "../../analysis/roles/roles.js";
import { structuresOf } from "../../analysis/state/structures.js";
import type { Immortal } from "../../explore/observed/probes.js";
import { historyOf } from "../../explore/observed/writes.js";
import type { Flaw } from "../../fixes/flaw.js";
import type { Design, Resource } from "../../model/design.js";
import { lifetimeSteps } from "../../model/lifetimes.js";
import { addressOf } from "../../simulate/world.js";
import type { AuditContext } from "../context.js";
import { evidenceOfRun } from "../runs/evidence.js";
import { faultIn } from "../runs/interruptions.js";
import { faultText, lineOf } from "../runs/phrases.js";
import { storyOf } from "../runs/story.js";
import { entryText } from "../runs/value-text.js";
import type { Watched } from "../runs/watched-values.js";

/** Entries that are meant to expire, and one that never will. */

export function expiresBySteps(design: Design, { name, ttl }: Resource): boolean {
  return ttl === undefined && lifetimeSteps(design, name).length > 0;
}

function isTested({ behaviour }: AuditContext, { name }: Resource): boolean {
  return behaviour.lab.usage.testsOf(resourceSlot(name)).length > 0;
}

function watchLifetime({ write: { id, subject } }: Immortal): Watched {
  const read: Watched["read"] = ({ cells }) => {
    const cell = cells.get(id);
    if (!cell) return "-";
    return cell.expiry ? "yes" : "never";
  };
  return { name: subject, label: `${subject} expires`, read, note: "stays for good" };
}

function howLeft({ trail, write }: Immortal, entry: string): string {
  const fault = faultIn({ trail });
  const { name } = write.by.program.operation;
  if (fault) return `If ${faultText(fault)}, ${name} leaves ${entry} with no lifetime`;
  const { events } = historyOf(trail);
  const hasExpired = events.some((event, at) => event.kind === "expired" && at < write.at);
  if (hasExpired)
    return `If ${entry} expires just before ${lineOf(write.step)}, ${name} makes it anew with no lifetime`;
  const isReplaced = write.before !== undefined && write.step.kind === "set";
  return isReplaced
    ? `${name} sets ${entry} again on ${lineOf(write.step)}, which takes its lifetime away`
    : `${name} makes ${entry} on ${lineOf(write.step)}, and gives it no lifetime`;
}

function flawOf(context: AuditContext, resource: Resource, immortal: Immortal): Omit<Flaw, "subject" | "detail"> {
  const { design } = context;
  const { trial, trail, write, heals } = immortal;
  const { name } = resource;
  const { operation } = write.by.program;
  const cell = [...trail.world.cells.values()].find((each) => addressOf(name, each.instance, each.key) === write.id);
  const fault = faultIn(immortal);
  const decides = isTested(context, resource) || !structuresOf(design).includes(resource);
  const result = heals
    ? "It stays until its key is used again, which may be never"
    : `It stays for good${decides ? ", and so does what it decides for later requests" : `, and ${name} grows with each such entry`}`;
  return {
    span: write.step.span,
    severity: heals ? "med" : "high",
    ...evidenceOfRun(design, trail),
    message: `${howLeft(immortal, entryText(name, cell?.key ?? []))}. ${result}.`,
    test: `Run ${operation.name}${fault ? ` so that ${faultText(fault)}` : " as in this timeline"}, and assert that every entry of ${name} has a lifetime.`,
    site: { resource, operation, step: write.step, cause: "churn" },
    story: storyOf(trial, trail, [watchLifetime(immortal)], { names: [name] }),
  };
}

/** Whether a copy is there decides only where the answer comes from. */
function isValueTested({ design }: AuditContext, { name }: Resource): boolean {
  const tests = usageOf(design).testsOf(resourceSlot(name));
  return tests.some(({ right }) => !valuesOf(right).includes(null));
}

/** For a map whose size rests on those lifetimes. */
export function missingLifetime(context: AuditContext, resource: Resource): Flaw | undefined {
  const immortal = context.behaviour.immortalOf(resource);
  // Under a cap it takes up no room for good, and only what it decides is left to matter.
  const decides = rolesOf(context.design).isCopy(resource)
    ? isValueTested(context, resource)
    : isTested(context, resource);
  const isHarmless = resource.cap !== undefined && (immortal?.heals || !decides);
  if (isHarmless) return undefined;
  return immortal && { subject: resource.name, detail: [], ...flawOf(context, resource, immortal) };
}

/** For a lock, a hold or a single value. One that is made to last with no fault is taken to be meant so. */
export function heldForGood(context: AuditContext): Flaw[] {
  const { design, behaviour } = context;
  const holds = design.resources.filter((each) => expiresBySteps(design, each) && !structuresOf(design).includes(each));
  return holds.flatMap((resource) => {
    const immortal = behaviour.immortalOf(resource);
    if (!immortal?.trail.world.fault || immortal.heals) return [];
    const subject = immortal.write.by.program.operation.name;
    return { subject, detail: [resource.name], ...flawOf(context, resource, immortal) };
  });
}
