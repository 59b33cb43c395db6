import { isOrdering } from "../../../analysis/dataflow/comparisons.js";
import type { Domain } from "../../../analysis/dataflow/domains.js";
import { flowOf } from "../../../analysis/dataflow/flow.js";
import { partsOf, type Slot } from "../../../analysis/dataflow/slots.js";
import { valuesOf } from "../../../analysis/dataflow/terms.js";
import type { SlotAssignment, Test } from "../../../analysis/dataflow/tracer.js";
import { memoised, unique } from "../../../model/collections.js";
import { type Entry, named, type Operation } from "../../../model/design.js";
import type { Row, Value } from "../../../model/sql.js";
import { PAST } from "../../../simulate/generated.js";
import { listedValues } from "../../../simulate/written-times.js";
import type { Lab } from "../../prepared-design.js";
import { anyTime, isNumeric, LATER_TIMES, namedValues, nth } from "../data/column-values.js";
import { entriesOf, rowsOf } from "../data/data.js";
import { columnsLike } from "../data/given-tables.js";
import { partlyNamedKeyOf } from "../data/partial-keys.js";
import { isFiller } from "../data/placeholder-rows.js";
import type { Start } from "../data/world.js";
import type { ParameterDimension } from "./dimensions.js";
import { listChoices, listUseOf } from "./list-choices.js";
import { timeStepOf } from "./solved-times.js";

/** The values worth sending in each parameter of an operation. The first is the usual one. */

type Place = ReturnType<typeof partsOf>;

function itemsAt(start: Start, { kind, owner }: Place): readonly (Row | Entry)[] {
  if (kind === "column") return rowsOf(start, owner);
  return kind === "key" || kind === "resource" ? entriesOf(start, owner) : [];
}

function valueIn(item: Row | Entry, { kind, name }: Place): Value {
  if (kind === "column") return (item as Row)[name] ?? null;
  return kind === "key" ? ((item as Entry).key[Number(name)] ?? null) : (item as Entry).value;
}

function valuesAt(start: Start, slot: Slot): Value[] {
  const place = partsOf(slot);
  return itemsAt(start, place).map((item) => valueIn(item, place));
}

function identityValues(domain: Domain, homes: readonly Place[], isCreated: boolean, start: Start): Value[] {
  const taken = new Set<Value>();
  const existing: Value[] = [];
  for (const home of homes) {
    for (const item of itemsAt(start, home)) {
      const value = valueIn(item, home);
      taken.add(value);
      const isReal = existing.length < 2 && value !== null && (home.kind === "resource" || !isFiller(item));
      if (isReal && !existing.includes(value)) existing.push(value);
    }
  }
  const unused: Value[] = [];
  for (let index = 0; unused.length < 2; index++) {
    const value = domain.kind === "boolean" ? index === 0 : nth(domain.kind, index + domain.offset);
    if (domain.kind === "boolean" || !taken.has(value)) unused.push(value);
  }
  const fresh = unused[0] ?? null;
  const first = existing[0] ?? fresh;
  const second = existing[1] ?? (existing.length > 0 ? fresh : (unused[1] ?? null));
  return isCreated ? [fresh, first, second] : [first, second, fresh];
}

/** What one operation does with one of its parameters. */
interface Use {
  readonly slot: Slot;
  readonly domain: Domain;
  readonly tests: readonly Test[];
  /** The slots that it is tested for equality with. */
  readonly compared: readonly Slot[];
  readonly stored: readonly SlotAssignment[];
  /** The literals that it is tested against. */
  readonly tested: readonly Value[];
  /** NULL, where a test asks for it. */
  readonly nulls: readonly null[];
}

type Choices = Omit<ParameterDimension, "name" | "domain" | "respellings">;

function useOf({ usage, design }: Lab, operation: Operation, slot: Slot): Use {
  const tests = usage.testsOf(slot).filter((test) => test.operation === operation);
  const tested = tests.flatMap(({ right }) => valuesOf(right));
  return {
    slot,
    domain: usage.domainOf(slot),
    tests,
    compared: tests.filter((test) => !isOrdering(test)).flatMap(({ right }) => right.slots),
    stored: flowOf(operation, design).assignments.filter(({ term }) => term.slots.includes(slot)),
    tested,
    nulls: tested.includes(null) ? [null] : [],
  };
}

function fixed(role: Choices["role"], values: readonly Value[]): Choices {
  return { role, values: () => values };
}

/** Only the first tries: the solver moves an amount wherever a guard or a rule asks. */
function amounts({ compared, stored, tested, nulls }: Use): Choices {
  const overwritten = stored.filter(({ how, term }) => how === "update" && !term.traits.includes("arithmetic"));
  const values = (start: Start): Value[] => {
    // Storing what is already there would show nothing.
    const isStored = (value: Value): number =>
      Number(overwritten.some(({ slot }) => valuesAt(start, slot)[0] === value));
    return [
      ...compared.map((other) => valuesAt(start, other)[0] ?? 0),
      ...[1, 2].sort((a, b) => isStored(a) - isStored(b)),
      ...nulls,
    ];
  };
  return { role: "amount", values, leeway: { step: 1, bound: compared.length > 0 || tested.includes(0) ? 0 : 1 } };
}

function identities(lab: Lab, operation: Operation, { domain, compared, stored, nulls }: Use): Choices {
  const { usage, design } = lab;
  const { tables, resources } = lab.scopeOf(operation);
  const owners = [...tables, ...resources];
  const inScope = domain.slots.filter((other) => owners.includes(partsOf(other).owner));
  const isOwnKey = (slot: Slot): boolean => {
    const { owner, name } = partsOf(slot);
    return (
      usage.isKeyColumn(slot) &&
      !named(design.entities, owner)?.references.some(({ columns }) => columns.includes(name))
    );
  };
  const homes = unique([...compared, ...inScope.filter(isOwnKey), ...inScope]).map(partsOf);
  const isCreated =
    compared.length === 0 &&
    stored.some(({ how, slot }) => (how === "insert" ? isOwnKey(slot) : how === "update" && !usage.isKeyColumn(slot)));
  const standsBesideAnother = (slot: Slot): boolean => {
    const { owner, name } = partsOf(slot);
    const entity = named(design.entities, owner);
    return entity !== undefined && isOwnKey(slot) && columnsLike(lab, entity, name).length > 1;
  };
  const agreed = stored.filter(({ slot }) =>
    usage.testsOf(slot).some((test) => !test.operation && test.op === "<>" && test.right.slots.length > 0),
  );
  return {
    role: "identity",
    isCreated,
    isPartOfKey: stored.some(
      ({ how, slot }) => how === "insert" && partlyNamedKeyOf(lab, partsOf(slot).owner).includes(partsOf(slot).name),
    ),
    isStoredIn:
      agreed.length > 0
        ? (start, value) => agreed.some(({ slot }) => valuesAt(start, slot).includes(value))
        : undefined,
    tellsRowsApart: compared.some(standsBesideAnother),
    values: (start) => identityValues(domain, homes, isCreated, start).concat(nulls),
    existing: (start) => unique(compared.flatMap((slot) => valuesAt(start, slot))).filter((value) => value !== null),
    names: (start, value) => homes.some((home) => itemsAt(start, home).some((item) => valueIn(item, home) === value)),
  };
}

/** The values that the design names for it, or for the slots that it meets. */
function spelledValues({ usage }: Lab, { tested, compared, stored }: Use): Value[] {
  const met = [...compared, ...stored.map(({ slot }) => slot)];
  return unique([...tested, ...met.flatMap((slot) => namedValues(usage, slot))]).filter((value) => value !== null);
}

/** Whether some statement finds rows by a column that holds such values. */
function isLookedUp({ usage }: Lab, { slots }: Domain): boolean {
  return slots.some(
    (slot) => partsOf(slot).kind === "column" && usage.testsOf(slot).some(({ right }) => right.slots.length > 0),
  );
}

function choicesOf(lab: Lab, operation: Operation, use: Use): Choices {
  const { domain, tests, compared, stored, nulls } = use;
  const isKey = domain.isKey && !stored.some(({ how, slot }) => how === "add" || lab.usage.isQuantity(slot));
  if (domain.kind === "boolean") return fixed("choice", [true, false, ...nulls]);
  if (domain.kind === "time" && (!isKey || tests.some(isOrdering))) {
    const step = timeStepOf(lab.usage, use.slot);
    return { ...fixed("choice", [...LATER_TIMES, PAST, ...nulls]), leeway: step === undefined ? step : anyTime(step) };
  }
  if (isKey) return identities(lab, operation, use);
  if (isNumeric(domain.kind) && (domain.isMeasured || compared.length === 0)) return amounts(use);
  const spelled = spelledValues(lab, use);
  if (spelled.length > 0) {
    const isOnlyTested = stored.length === 0 && compared.length === 0;
    return fixed("choice", [...spelled, ...(isOnlyTested || spelled.length === 1 ? ["other"] : []), ...nulls]);
  }
  return compared.length > 0 || isLookedUp(lab, domain)
    ? identities(lab, operation, use)
    : fixed("payload", ["x", "y", ...nulls]);
}

function respellingsOf({ tests }: Use): ParameterDimension["respellings"] {
  const traits = tests.flatMap(({ left, op, right }) => [...left.traits, ...right.traits, op]);
  return [
    ...(traits.includes("caseless") || traits.includes("ilike") ? [(text: string) => text.toUpperCase()] : []),
    ...(traits.includes("trimmed") ? [(text: string) => `${text} `] : []),
  ];
}

export function parameterDimensions(lab: Lab, operation: Operation): ParameterDimension[] {
  return dimensionsIn(lab)(operation);
}

const dimensionsIn = memoised((lab: Lab) => memoised((operation: Operation) => describe(lab, operation)));

function describe(lab: Lab, operation: Operation): ParameterDimension[] {
  const { trigger } = operation;
  return [...flowOf(operation, lab.design).parameters]
    .filter(([name]) => name !== "message_id" || trigger.kind !== "queue")
    .map(([name, slot]) => {
      const use = useOf(lab, operation, slot);
      const given = listedValues(operation, name);
      const respellings = respellingsOf(use);
      const list = listUseOf(lab.design, operation, name);
      if (list) {
        const choicesAt = (part: Slot): Choices => choicesOf(lab, list.operation, useOf(lab, list.operation, part));
        // A domain of its own, so that no single value is made equal to the list.
        const domain = { ...use.domain, slots: [] };
        return { name, domain, respellings, ...(given?.length ? fixed("list", given) : listChoices(list, choicesAt)) };
      }
      return {
        name,
        domain: use.domain,
        respellings,
        ...(given?.length ? fixed("choice", given) : choicesOf(lab, operation, use)),
      };
    });
}
