import type { Design, Operation, Resource } from "../../model/design.js";
import type { Steps } from "../../model/steps.js";
import { variable } from "../../sql/build.js";
import { variablesIn } from "../../sql/walk.js";
import { newOperation } from "../editing/declarations.js";
import { sqlStep } from "../editing/steps.js";
import type { Technique } from "../technique.js";

/** A single value that mirrors a query is read from it again. */
function reload(design: Design, resource: Resource): Operation | undefined {
  const { name, span, mirrors, owner } = resource;
  const [item] = mirrors?.query.items ?? [];
  if (!mirrors || item?.kind !== "value" || variablesIn(mirrors.query).length) return undefined;
  const steps: Steps = [
    sqlStep({ ...mirrors.query, items: [{ ...item, alias: "stored" }] }, span),
    { kind: "set", place: { resource: name, key: [] }, value: variable("stored"), ifAbsent: false, span },
  ];
  return newOperation(design, `load ${name}`, { kind: "startup" }, steps, { span, service: owner });
}

export const reloadAtStartup: Technique = ({ site: { resource } }, design) => {
  const operation = resource && reload(design, resource);
  const tradeOff = "An instance must not serve before the load has ended.";
  return operation ? [{ title: `Load ${resource.name} at start-up`, tradeOff, edit: { operations: [operation] } }] : [];
};

/** Memory belongs to one instance and ends with it. */
export const durableState: Technique = ({ site: { resource } }) => {
  if (resource?.in !== "memory") return [];
  return [
    {
      title: `Keep ${resource.name} in durable storage that all instances share`,
      tradeOff: "Each read and write now crosses the network. A table or a persistent key-value store will do.",
      edit: { resources: [{ ...resource, in: "storage" }] },
    },
  ];
};
