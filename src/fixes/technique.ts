import type { Design, Operation } from "../model/design.js";
import type { Edit } from "../model/edit.js";
import type { Flaw } from "./flaw.js";

/** A fix that has not been verified yet. */
export type Proposal = {
  readonly title: string;
  /** What it costs, and what a caller that it turns away gets. */
  readonly tradeOff: string;
  /** It takes its locks in one order already, and needs no refinement that does. */
  readonly ordersLocks?: true;
} & (
  | { readonly edit: Edit }
  /** Advice that the model cannot express, and so is never verified. */
  | { readonly code: string }
);

export type Edited = Extract<Proposal, { readonly edit: Edit }>;

/** The fixes of one kind for a flaw, the best first; none where it does not suit. It knows no rule: rules name it. */
export type Technique = (flaw: Flaw, design: Design) => Proposal[];

/** The technique, for only some of a rule's flaws. */
export function when(suits: (flaw: Flaw) => boolean, technique: Technique): Technique {
  return (flaw, design) => (suits(flaw) ? technique(flaw, design) : []);
}

/** A fix that changes these operations; none where there is nothing to change. */
export function offer(title: string, tradeOff: string, operations: readonly Operation[]): Proposal[] {
  return operations.length > 0 ? [{ title, tradeOff, edit: { operations } }] : [];
}

export function orderingLocks(proposals: readonly Proposal[]): Proposal[] {
  return proposals.map((proposal) => ({ ...proposal, ordersLocks: true }));
}

/** One edit for a first, and a second that was made to the design as the first leaves it. */
export function joinEdits(first: Edit, second: Edit): Edit {
  const merged = <Item extends { readonly name: string }>(a: readonly Item[] = [], b: readonly Item[] = []): Item[] => [
    ...new Map([...a, ...b].map((item) => [item.name, item])).values(),
  ];
  return {
    ...first,
    entities: merged(first.entities, second.entities),
    operations: merged(first.operations, second.operations),
  };
}
