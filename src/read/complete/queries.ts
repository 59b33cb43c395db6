import type { Invariant, Operation, Resource } from "../../model/design.js";
import type { Mirror } from "../../model/entity.js";
import type { Select } from "../../model/sql.js";
import { compact } from "../../sql/build.js";
import { resourcesRead } from "../../sql/scope.js";
import { mapStatement } from "../../sql/walk.js";
import type { Part } from "../draft.js";
import { didYouMean } from "../suggest.js";
import type { Context } from "./context.js";
import type { NameSite } from "./remarks.js";
import { withResourcesAsTables } from "./resource-tables.js";
import type { CatalogTable } from "./schema/catalog.js";
import { resolveStatement } from "./steps/statements.js";

function resolveQuery(query: Select, site: NameSite, { catalog }: Context, variable: (name: string) => string): Select {
  const resolved = resolveStatement(query, catalog, site);
  return mapStatement(resolved, (expr) => (expr.kind === "variable" ? { ...expr, name: variable(expr.name) } : expr));
}

function resolveWithoutVariables(query: Select, site: NameSite, context: Context): Select {
  return resolveQuery(query, site, context, (name) => {
    site.fail(
      `an invariant has no variables, and this one uses \`:${name}\``,
      "Ask about all rows, with no parameter.",
    );
    return name;
  });
}

export function resolveRule(query: Select, site: NameSite, operations: readonly Operation[], context: Context): Select {
  return resolveWithoutVariables(withResourcesAsTables(query, operations, context), site, context);
}

/** One that cannot be asked of a resource as it is written is listed as not read. */
export function resolveInvariant(
  invariant: Invariant,
  operations: readonly Operation[],
  context: Context,
): Invariant[] {
  const { remarks } = context;
  const { span, when } = invariant;
  const query = withResourcesAsTables(invariant.never, operations, context);
  const [resource] = resourcesRead(query);
  if (resource === undefined)
    return [{ ...invariant, never: resolveWithoutVariables(query, remarks.siteAt(span), context) }];
  const faults = when === "always" ? [`no commit covers the resource \`${resource}\`, so add \`when: settled\``] : [];
  const site = { span, lenient: false, fail: (message: string): void => void faults.push(message) };
  const never = resolveWithoutVariables(query, site, context);
  if (faults.length === 0) return [{ ...invariant, never }];
  remarks.unread.push({
    span,
    about: "operation",
    isExact: true,
    reason: `this invariant is not simulated: ${faults.join("; ")}`,
  });
  return [];
}

/** In a field's mirror, `:name` is a field of the same row. */
export function resolveFieldMirror<M extends Mirror>(mirror: M, table: CatalogTable, context: Context): M {
  const site = context.remarks.siteAt(mirror.span);
  return { ...mirror, query: resolveQuery(mirror.query, site, context, (name) => table.column(name, site)) };
}

function resolveResourceMirror(mirror: Mirror, context: Context): Mirror {
  const site = context.remarks.siteAt(mirror.span);
  const query = resolveQuery(mirror.query, site, context, (name) => {
    if (name.toLowerCase() === "key") return "key";
    site.fail(`a resource's mirror has no variable \`:${name}\``, "Write `:key` for the entry's key.");
    return name;
  });
  return { ...mirror, query };
}

function boundOf({ boundedBy, span }: Part<Resource>, { resources, catalog, remarks }: Context): string | undefined {
  if (boundedBy === undefined) return undefined;
  const owner = (resources.get(boundedBy) ?? catalog.find(boundedBy))?.name;
  if (owner !== undefined) return owner;
  const known = [...resources.names(), ...catalog.tables.map(({ name }) => name)];
  const mend = didYouMean(boundedBy, known) ?? "Name a resource or an entity of this design.";
  remarks.siteAt(span).fail(`\`bounded_by\` names \`${boundedBy}\`, which is not declared`, mend);
  return undefined;
}

export function completeResource(part: Part<Resource>, context: Context): Resource {
  if (!part.in)
    context.remarks.assume(part.span, `${part.name} does not say where it lives: it is taken to be in memory.`);
  const defaults = {
    confidence: "confirmed",
    in: "memory",
    initial: null,
    ephemeral: false,
    lifetime: "process",
  } as const;
  const mirrors = part.mirrors && resolveResourceMirror(part.mirrors, context);
  return compact({ ...defaults, ...compact(part), mirrors, boundedBy: boundOf(part, context) });
}
