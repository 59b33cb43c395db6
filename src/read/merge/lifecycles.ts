import type { Entity } from "../../model/entity.js";
import { type Draft, type LifecycleDraft, RANKS, type StateList } from "../draft.js";
import { spellingKey } from "../names.js";
import { lifecycleOf, statesIn } from "./machine.js";
import { type MergedMachine, Owners } from "./owners.js";
import { collect, type Ranked, type Warn } from "./ranked.js";

function keysOf(fact: LifecycleDraft | StateList): Set<string> {
  return new Set(statesIn(fact).map(({ name }) => spellingKey(name)));
}

function learn(machine: MergedMachine, states: ReadonlySet<string>): void {
  for (const state of states) machine.known.add(state);
}

function placeList(owners: Owners, list: Ranked<StateList>): void {
  const states = keysOf(list.fact);
  const machine = owners.find(list.fact, states, false);
  if (!machine) return;
  machine.lists.push(list);
  learn(machine, states);
}

function placeLifecycle(owners: Owners, draft: Ranked<LifecycleDraft>): void {
  const states = keysOf(draft.fact);
  const machine = owners.find(draft.fact, states, draft.rank === "declared") ?? owners.create(draft.fact, states);
  machine.drafts.push(draft);
  if (draft.rank === "loose") owners.latest = { machine, hints: draft.fact.hints };
  learn(machine, states);
}

/** Gives each entity its lifecycles, and adds an entity for each machine that belongs to none. */
export function withLifecycles(entities: readonly Entity[], drafts: readonly Draft[], warn: Warn): Entity[] {
  const owners = new Owners(entities);
  const lifecycles = collect(drafts, (draft) => draft.lifecycles);
  const lists = collect(drafts, (draft) => draft.stateLists);
  const isNamed = ({ fact }: Ranked<LifecycleDraft | StateList>): boolean => fact.entity !== undefined;
  // What names its entity goes first, so that the rest can be matched to it by their states.
  for (const draft of lifecycles.filter(isNamed)) placeLifecycle(owners, draft);
  for (const list of lists.filter(isNamed)) placeList(owners, list);
  for (const rank of RANKS) {
    for (const draft of lifecycles) if (draft.rank === rank && !isNamed(draft)) placeLifecycle(owners, draft);
  }
  const placed = new Set([...owners.machines.values()].flat().flatMap((machine) => machine.lists));
  for (const list of lists) if (!placed.has(list)) placeList(owners, list);
  const enums = drafts.flatMap((draft) => draft.enums ?? []);
  return [...owners.machines].map(([entity, machines]) => ({
    ...entity,
    lifecycles: machines.flatMap((machine) => lifecycleOf(machine, enums, warn) ?? []),
  }));
}
