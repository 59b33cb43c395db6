import { type Design, type Entry, named, type Operation, type Request, type Scenario } from "../../model/design.js";
import { primaryKeyOf } from "../../model/entity.js";
import { familiesIn } from "../../model/redis/families.js";
import { type KeyFamily, resourcesOfFamily } from "../../model/redis/keys.js";
import type { Span } from "../../model/source.js";
import type { Row, Select, Value } from "../../model/sql.js";
import { tablesRead } from "../../sql/scope.js";
import type { GivenDraft, ScenarioDraft } from "../draft.js";
import { titleKey } from "../merge/declarations.js";
import { NameIndex, spellingKey } from "../names.js";
import { formOfGiven, givenEntries, wholeKey } from "../redis/given.js";
import { didYouMean } from "../suggest.js";
import type { Context } from "./context.js";
import { resolveRule } from "./queries.js";
import type { CatalogTable } from "./schema/catalog.js";
import type { States } from "./schema/states.js";
import { builtInVariables, parametersOf } from "./steps/parameters.js";

function isRecord(data: unknown): data is Readonly<Record<string, unknown>> {
  return typeof data === "object" && data !== null && !Array.isArray(data);
}

function isFlatRecord(data: unknown): boolean {
  return isRecord(data) && Object.values(data).every((value) => value === null || typeof value !== "object");
}

/** Anything else has been reported as a wrong shape. */
function valuesIn(data: unknown): [string, Value][] {
  const entries = isRecord(data) ? Object.entries(data) : [];
  return entries.filter((entry): entry is [string, Value] => entry[1] === null || typeof entry[1] !== "object");
}

function rowsIn({ data }: GivenDraft): readonly unknown[] {
  if (Array.isArray(data)) return data;
  return isRecord(data) ? [data] : [];
}

/** A mapping's keys are text: `1` stands for the number, and `1, mon` for a key of two parts. */
function keyOf(text: string): Value[] {
  return text.split(/\s*,\s*/).map((part) => (part !== "" && String(Number(part)) === part ? Number(part) : part));
}

/** A key of Redis may be written whole, `stock:7: 1`, or from its second part on, `product: {"7:stock": 1}`. */
function withWholeKeys(given: GivenDraft, families: readonly KeyFamily[]): GivenDraft[] {
  const { name, data } = given;
  // A family's own name may look like a key of another: `item:stock` beside `item:{id}`.
  const isFamily = families.some((family) => resourcesOfFamily(family).includes(name) || family.name === name);
  if (name.includes(":") && !isFamily) return [{ ...given, ...wholeKey(families, name, data) }];
  const entries = isRecord(data) ? Object.entries(data) : [];
  const keys = entries.map(([key, inner]) =>
    key.includes(":") ? wholeKey(families, `${name}:${key}`, inner) : undefined,
  );
  if (!keys.some(Boolean)) return [given];
  return entries.map(([key, inner], at) => ({ ...given, data: { [key]: inner }, ...keys[at] }));
}

/** Start data shows columns of an inferred table that no step uses. */
export function addGivenColumns(scenarios: readonly ScenarioDraft[], { catalog }: Context): void {
  for (const given of scenarios.flatMap((scenario) => scenario.given)) {
    const table = catalog.find(given.name);
    if (table?.open) for (const [name] of rowsIn(given).flatMap(valuesIn)) table.ensure(name, given.span);
  }
}

/** Checks scenarios against the finished design. */
export class Scenarios {
  private readonly operations: NameIndex<Operation>;

  constructor(
    private readonly design: Design,
    private readonly states: States,
    private readonly context: Context,
  ) {
    this.operations = NameIndex.of(design.operations, titleKey);
  }

  complete({ given, requests, never, ...rest }: ScenarioDraft): Scenario {
    const { catalog, resources } = this.context;
    const [tables, values] = [new Map<string, Row[]>(), new Map<string, Entry[]>()];
    const families = NameIndex.of(familiesIn(this.design.resources), spellingKey);
    for (const each of given.flatMap((one) => withWholeKeys(one, familiesIn(this.design.resources)))) {
      const [table, resource] = [catalog.find(each.name), resources.get(each.name)];
      const family = resource?.redis ?? (table ? undefined : families.get(each.name));
      // Keys in Redis are often named for the table that they copy.
      const isRows = Array.isArray(each.data) && each.data.some(isRecord);
      if (family && !(table && isRows)) this.addKeys({ ...each, name: resource?.name ?? family.name }, family, values);
      else if (table && (!resource || Array.isArray(each.data))) tables.set(table.name, this.rows(each, table));
      else if (resource) values.set(resource.name, this.entries(each));
      else this.refuseName(each.name, each.span);
    }
    const start = { tables: Object.fromEntries(tables), resources: Object.fromEntries(values) };
    const ending = never && this.query(never, rest.span);
    return {
      ...rest,
      ...(ending && { never: ending }),
      given: start,
      requests: requests.flatMap((request) => this.request(request)),
    };
  }

  private refuseName(name: string, span: Span): void {
    const { entities, resources } = this.design;
    const mend = didYouMean(
      name,
      [...entities, ...resources].map((each) => each.name),
    );
    this.context.remarks
      .siteAt(span)
      .fail(`\`${name}\` is neither a table nor a resource`, mend ?? "Declare it, or remove it.");
  }

  private query(never: Select, span: Span): Select {
    const query = resolveRule(never, this.context.remarks.siteAt(span), this.design.operations, this.context);
    for (const table of tablesRead(query)) if (!named(this.design.entities, table)) this.refuseName(table, span);
    return query;
  }

  private rows(given: GivenDraft, table: CatalogTable): Row[] {
    const site = this.context.remarks.siteAt(given.span);
    if (typeof given.data !== "object" || !rowsIn(given).every(isFlatRecord))
      site.fail(`\`${table.name}\` is a table`, "Give it a list of rows: `[{id: 1}]`.");
    const cell = ([written, value]: [string, Value]): [string, Value] => {
      const name = table.column(written, site);
      return [name, this.states.stored(table.name, name, value)];
    };
    const rows = rowsIn(given).map((row): Row => Object.fromEntries(valuesIn(row).map(cell)));
    const key = primaryKeyOf(named(this.design.entities, table.name) ?? table.entity);
    const keyed = key.length ? rows.filter((row) => key.every((name) => Object.hasOwn(row, name))) : [];
    if (new Set(keyed.map((row) => JSON.stringify(key.map((name) => row[name])))).size < keyed.length) {
      site.fail(`two rows of \`${table.name}\` have the same primary key`, `Give each its own \`${key.join(", ")}\`.`);
    }
    return rows;
  }

  private addKeys({ name, span, data }: GivenDraft, family: KeyFamily, values: Map<string, Entry[]>): void {
    const found = givenEntries(family, name, data);
    const fields = family.fields ? `, with the fields that commands name: ${family.fields.join(", ")}` : "";
    if (!found)
      this.context.remarks
        .siteAt(span)
        .fail(`\`${name}\` is a ${family.type} in Redis`, `Write \`${formOfGiven(family)}\`${fields}.`);
    for (const { resource, entry } of found ?? []) values.set(resource, [...(values.get(resource) ?? []), entry]);
  }

  private entries({ name, span, data }: GivenDraft): Entry[] {
    if (data === null || typeof data !== "object") return [{ key: [], value: data }];
    if (!isFlatRecord(data)) {
      this.context.remarks
        .siteAt(span)
        .fail(`\`${name}\` is a resource`, "Give its value, or `{key: value}` for a map.");
    }
    return valuesIn(data).map(([key, value]) => ({ key: keyOf(key), value }));
  }

  private request({ operation: title, params, span }: ScenarioDraft["requests"][number]): Request[] {
    const { remarks } = this.context;
    const operation = this.operations.get(title);
    if (!operation) {
      const mend = didYouMean(title, this.operations.names()) ?? "Use a name from `operations`.";
      remarks.siteAt(span).fail(`there is no operation \`${title}\``, mend);
      return [];
    }
    const wanted = parametersOf(operation, this.design);
    const known = NameIndex.of(
      [...wanted, ...builtInVariables(operation.trigger)].map((name) => ({ name })),
      spellingKey,
    );
    const values = new Map(Object.entries(params).map(([name, value]) => [known.get(name)?.name ?? name, value]));
    const missing = wanted.filter((name) => !values.has(name));
    for (const name of values.keys()) {
      const mend = known.get(name) ? undefined : didYouMean(name, missing);
      if (mend) remarks.siteAt(span).fail(`\`${operation.name}\` has no parameter \`${name}\``, mend);
    }
    for (const name of missing) remarks.warnings.push({ span, text: `This request gives no value for :${name}.` });
    const passed = [...values].map(([name, value]) => [name, this.states.passed(operation, name, value)]);
    return [{ operation: operation.name, params: Object.fromEntries(passed) }];
  }
}
