import { unique } from "../model/collections.js";
import type { Design } from "../model/design.js";
import type { Observation } from "../model/evidence/observations.js";
import type { ComparedReading, Inconsistency, InventoryItem, StaleSourceRead } from "../model/evidence/report.js";
import { textOf } from "../model/evidence/values.js";
import { counted } from "../model/wording.js";
import { tableNamed } from "../read/evidence/names.js";
import { type ComparedCopy, driftOf, type EntityComparison, mayBeBehind } from "./comparison.js";
import type { EventSurvey } from "./event-survey.js";
import { type EvidenceFacts, kindOfEntity } from "./rule.js";
import { instant } from "./words.js";

function ownerInDesign(design: Design | undefined, name: string): string | null {
  const table = design && tableNamed(design, name);
  return table?.owner ?? table?.store ?? null;
}

export function inventoryOf(
  { evidence: { design, records }, comparisons }: EvidenceFacts,
  survey: EventSurvey,
): InventoryItem[] {
  const observed = [...comparisons.values()];
  const ownersOfKinds = new Map(
    observed.flatMap(({ entity, owners }) => owners.slice(0, 1).map((owner) => [kindOfEntity(entity), owner])),
  );
  const ownerOf = (kind: string): string | null => ownersOfKinds.get(kind) ?? ownerInDesign(design, kind);
  return [
    ...observed.map(({ entity, owners, readings }) => {
      const copies = readings.map(({ copy }) => copy.source).filter(({ role }) => role !== "primary");
      const names = unique(copies.map(({ name }) => name));
      return {
        state: entity,
        owner: owners.join(", ") || null,
        copies: names,
        seenIn: counted(readings.length, "observation"),
      };
    }),
    ...records.map(({ name, rows }) => ({
      state: name,
      owner: ownerOf(name),
      copies: [],
      seenIn: counted(rows.length, "record"),
    })),
    ...[...survey.kinds].map(([kind, { entities, events }]) => ({
      state: kind ? `${kind}:*` : "other entities",
      owner: ownerOf(kind),
      copies: [],
      seenIn: `${counted(events, "event")} on ${counted(entities, "entity", "entities")}`,
    })),
  ];
}

const shown = ({ value }: Observation): string | undefined => (value === undefined ? undefined : textOf(value));

export function comparedReading({ copy, status, note }: ComparedCopy): ComparedReading {
  const { entity, source, version, at } = copy;
  const time = at === undefined ? undefined : instant(at);
  return { entity, source: source.name, role: source.role, value: shown(copy), version, at: time, status, note };
}

function inconsistency(a: Observation, b: Observation): Inconsistency {
  const values = { valueA: shown(a) ?? null, valueB: shown(b) ?? null };
  return {
    entity: a.entity,
    sourceA: a.source.name,
    sourceB: b.source.name,
    ...values,
    versionA: a.version,
    versionB: b.version,
  };
}

/** Each copy against its primary; with no primary, against the first copy. */
export function inconsistenciesOf({ primary, divergences, readings }: EntityComparison): Inconsistency[] {
  if (primary) return divergences.map((divergence) => inconsistency(divergence.primary, divergence.copy));
  const [first, ...others] = readings.filter(({ status }) => status === "not-compared").map(({ copy }) => copy);
  if (!first) return [];
  return others
    .filter((other) => other.source !== first.source && driftOf(other, first))
    .map((other) => inconsistency(first, other));
}

export function staleReadsOf({ readings }: EntityComparison): StaleSourceRead[] {
  return readings
    .filter(({ drift, status }) => drift === "behind" || (status === "expected-lag" && mayBeBehind(drift)))
    .map(({ copy, primary, age, status }) => ({
      entity: copy.entity,
      source: copy.source.name,
      version: copy.version,
      primaryVersion: primary?.version,
      ageMs: age,
      expected: status === "expected-lag",
    }));
}
