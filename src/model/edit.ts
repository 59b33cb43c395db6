import type { Design } from "./design.js";

/**
 * A change to a design, as plain data: each declaration replaces the one of its name, or is added. The same edit
 * is applied to verify a fix and is written into the document, so the two cannot differ. Whatever an edit leaves
 * alone inside a declaration (a column, a step) keeps its identity.
 */
export type Edit = Partial<
  Pick<
    Design,
    | "isolation"
    | "instances"
    | "entities"
    | "resources"
    | "queues"
    | "externals"
    | "operations"
    | "invariants"
    | "scenarios"
  >
>;

function replaceByName<T extends { readonly name: string }>(list: readonly T[], changed?: readonly T[]): readonly T[] {
  return changed?.length ? [...new Map([...list, ...changed].map((item) => [item.name, item])).values()] : list;
}

export function applyEdit(design: Design, edit: Edit): Design {
  return {
    ...design,
    isolation: edit.isolation ?? design.isolation,
    instances: edit.instances ?? design.instances,
    entities: replaceByName(design.entities, edit.entities),
    resources: replaceByName(design.resources, edit.resources),
    queues: replaceByName(design.queues, edit.queues),
    externals: replaceByName(design.externals, edit.externals),
    operations: replaceByName(design.operations, edit.operations),
    invariants: replaceByName(design.invariants, edit.invariants),
    scenarios: replaceByName(design.scenarios, edit.scenarios),
  };
}

/** Whether it leaves all but these parts of a design alone. */
export function changesOnly(edit: Edit, ...parts: readonly (keyof Edit)[]): boolean {
  return Object.entries(edit).every(
    ([part, value]) =>
      parts.includes(part as keyof Edit) || value === undefined || (Array.isArray(value) && value.length === 0),
  );
}
