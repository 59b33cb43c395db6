import { groupsOf, unique, uniqueBy } from "../../model/collections.js";
import type { Lifecycle, LifecycleState, Transition } from "../../model/entity.js";
import type { EnumDraft, LifecycleDraft, StateList } from "../draft.js";
import { spellingKey } from "../names.js";
import { enumSpanOf } from "./allowed-values.js";
import type { MergedMachine } from "./owners.js";
import { bestRanked, byPrecedence, overlay, placeOf, type Ranked, type Warn } from "./ranked.js";

type Says = Ranked<LifecycleDraft | StateList>;

/** Every mention of a state, in the order written. */
export function statesIn(fact: LifecycleDraft | StateList): LifecycleState[] {
  const at = (names: readonly string[] = [], span = fact.span): LifecycleState[] =>
    names.map((name) => ({ name, span }));
  const transitions = "transitions" in fact ? fact.transitions : [];
  const used = transitions.flatMap(({ from, to, fromAny, span }) => at(fromAny ? [to] : [from, to], span));
  const forbidden =
    "transitions" in fact
      ? (fact.forbidden ?? []).flatMap(({ from, to, fromAny }) => (fromAny ? [to] : [from, to]))
      : [];
  return [...(fact.states ?? []), ...used, ...at(fact.initial), ...at(fact.terminal), ...at(forbidden)];
}

/** A list of half the states in use, or fewer, is about those alone, whatever its heading. One of them all is whole. */
function isClosed({ fact }: Says, used: ReadonlySet<string>, keyOf: (name: string) => string): boolean {
  if (!("closed" in fact)) return fact.listed === true;
  const listed = new Set(fact.states.map(({ name }) => keyOf(name)));
  return (
    (fact.closed && listed.size > used.size / 2) || (used.size > 1 && [...used].every((state) => listed.has(state)))
  );
}

function edgeOf({ from, to }: { readonly from: string; readonly to: string }): string {
  return `${from}\n${to}`;
}

/** One drawing may have two events between the same states; a second drawing only adds detail to them. */
function unite(drawings: readonly (readonly Transition[])[]): Transition[] {
  const tagged = drawings.flatMap((transitions, drawing) => transitions.map((transition) => ({ transition, drawing })));
  return groupsOf(tagged, ({ transition }) => edgeOf(transition)).flatMap((group) => {
    const own = group.filter(({ drawing }) => drawing === group[0].drawing).map(({ transition }) => transition);
    const all = group.map(({ transition }) => transition);
    if (own.length > 1) return uniqueBy(own, ({ event, guard, after }) => JSON.stringify([event, guard, after]));
    return [
      { ...overlay(group[0].transition, ...all), effects: all.find(({ effects }) => effects.length)?.effects ?? [] },
    ];
  });
}

/** An arrow that could not be followed may be the way out of a dead end, which is then a question and no finding. */
function mayHideExits({ rank, draft }: Says, transitions: readonly Transition[], terminal: readonly string[]): boolean {
  if (rank !== "loose" || !draft.unread?.length) return false;
  const settled = new Set([...terminal, ...transitions.map(({ from }) => from)]);
  return transitions.some(({ to }) => !settled.has(to));
}

/** Joins what several notations say about one field's states. */
class Joiner {
  private readonly spellings = new Map<string, LifecycleState>();
  private readonly keyOf: (name: string) => string;
  private readonly says: readonly Says[];
  /** The drafts whose transitions count. */
  private readonly ruling: readonly Ranked<LifecycleDraft>[];
  private readonly closed: readonly (readonly LifecycleState[])[];

  constructor(
    private readonly machine: MergedMachine,
    enums: readonly EnumDraft[],
  ) {
    const { drafts, lists, column } = machine;
    this.says = [...drafts, ...lists];
    const drawn = drafts.filter(({ fact }) => fact.transitions.length);
    const best = bestRanked(drawn.length ? drawn : drafts);
    const isAddition = best.every(({ fact }) => fact.isTranslated);
    this.ruling = isAddition ? [...best, ...drawn.filter(({ rank }) => rank === "exact")] : best;
    // In the format itself `in-review` for `in_review` is a slip; between notations it is only another style.
    const isDeclared = this.says.every(({ rank }) => rank === "declared");
    this.keyOf = isDeclared ? (name) => name.toLowerCase() : spellingKey;
    const isLoose = this.ruling[0]?.rank === "loose";
    const used = new Set(this.ruling.flatMap(({ fact }) => statesIn(fact)).map(({ name }) => this.keyOf(name)));
    const closed = bestRanked(
      this.says.filter((each) => isClosed(each, used, this.keyOf) && (isLoose || each.rank !== "loose")),
    );
    const allowed = column?.allowed?.map((name) => ({ name, span: enumSpanOf(column, enums) ?? column.span }));
    const listed = closed.flatMap(({ fact }) => fact.states ?? []);
    this.closed = [...(listed.length ? [listed] : []), ...(allowed ? [allowed] : [])];
    const declared = drafts.filter(({ rank }) => rank === "declared");
    const mentions = [...listed, ...[...this.ruling, ...declared].flatMap(({ fact }) => statesIn(fact))];
    const stored = new Map(allowed?.map((state) => [this.keyOf(state.name), state]));
    const moved = new Set(
      this.ruling.flatMap(({ fact }) => fact.transitions.flatMap(({ from, to }) => [from, to].map(this.keyOf))),
    );
    for (const mention of uniqueBy([...mentions, ...(allowed ?? [])], (state) => this.keyOf(state.name))) {
      const key = this.keyOf(mention.name);
      const inSchema = stored.get(key) ?? mention;
      // A state that no transition touches exists because the schema lists it, so that is its place.
      this.spellings.set(key, moved.has(key) ? { ...mention, name: inSchema.name } : inSchema);
    }
  }

  lifecycle(warn: Warn): Lifecycle | undefined {
    const [lead] = this.ruling;
    if (!lead) return undefined;
    const terminal = this.marked((fact) => fact.terminal);
    const reopenable = this.marked((fact) => fact.reopenable);
    const transitions = unite(this.ruling.map(({ fact }) => this.spelled(fact.transitions, terminal)));
    const forbidden = this.machine.drafts.flatMap(({ fact }) => fact.forbidden ?? []);
    const undrawn = this.machine.lists.flatMap(({ fact }) => fact.undrawn ?? []);
    this.warnOfDisagreements(lead.fact, terminal, warn);
    return {
      span: lead.fact.span,
      confidence: lead.rank === "loose" || this.hasLooseMarks() ? "suspected" : "confirmed",
      field: this.machine.field,
      states: this.states(),
      listed: this.closed.length > 0,
      initial: this.initial(lead, transitions),
      terminal: mayHideExits(lead, transitions, terminal) ? [] : terminal,
      ...(reopenable.length > 0 && { reopenable }),
      ...(undrawn.length > 0 &&
        lead.rank !== "declared" && { undrawn: uniqueBy(undrawn, ({ name }) => spellingKey(name)) }),
      transitions,
      forbidden: uniqueBy(this.spelled(forbidden, terminal), edgeOf).map(({ from, to }) => ({ from, to })),
    };
  }

  /** Arrows have no mark for the start: they begin with it. */
  private initial({ rank }: Says, transitions: readonly Transition[]): string[] {
    const marked = this.marked((fact) => fact.initial);
    if (marked.length > 0 || rank !== "loose" || this.machine.column?.default) return marked;
    const [first] = transitions.filter(({ fromAny }) => !fromAny).toSorted((a, b) => a.span.start - b.span.start);
    const entered = new Set(transitions.map(({ to }) => to));
    const root = transitions.find(({ from }) => !entered.has(from));
    const start = first && entered.has(first.from) ? (root ?? first) : first;
    return start ? [start.from] : [];
  }

  /** A sentence may name only some of the starts or ends, so what follows from it is no more than suspected. */
  private hasLooseMarks(): boolean {
    return (["initial", "terminal"] as const).some(
      (role) => bestRanked(this.says.filter(({ fact }) => fact[role]?.length))[0]?.rank === "loose",
    );
  }

  private spell(name: string): string {
    return this.spellings.get(this.keyOf(name))?.name ?? name;
  }

  private states(): LifecycleState[] {
    const lists = this.closed.map((list) => new Set(list.map(({ name }) => this.keyOf(name))));
    return [...this.spellings].map(([key, state]) =>
      lists.every((list) => list.has(key)) ? state : { ...state, implicit: true },
    );
  }

  /** The initial or terminal states, from the best notations that mark any of this machine's states so. */
  private marked(pick: (fact: Says["fact"]) => readonly string[] | undefined): string[] {
    const known = ({ fact }: Says): string[] =>
      (pick(fact) ?? []).filter((name) => this.spellings.has(this.keyOf(name)));
    // An empty list in the design format says that there are none, whatever another notation marks.
    const saysNone = ({ rank, fact }: Says): boolean => rank === "declared" && pick(fact)?.length === 0;
    const marking = bestRanked(byPrecedence(this.says).filter((each) => known(each).length || saysNone(each)));
    const used = marking[0]?.rank === "declared" ? marking.slice(0, 1) : marking;
    return unique(used.flatMap(known).map((name) => this.spell(name)));
  }

  private spelled<T extends Pick<Transition, "from" | "to" | "fromAny">>(
    moves: readonly T[],
    terminal: readonly string[],
  ): T[] {
    const ends = new Set(terminal);
    return moves.flatMap((transition) => {
      const to = this.spell(transition.to);
      if (!transition.fromAny) return [{ ...transition, from: this.spell(transition.from), to }];
      const sources = [...this.spellings.values()].filter(({ name }) => !ends.has(name));
      return sources.map(({ name }) => ({ ...transition, from: name, to }));
    });
  }

  /** A second drawing may show only a part of the machine, so only what it adds is a disagreement. */
  private warnOfDisagreements(lead: LifecycleDraft, terminal: readonly string[], warn: Warn): void {
    const isDeclared = this.ruling[0]?.rank === "declared";
    const base = isDeclared ? this.ruling.map(({ fact }) => fact) : [lead];
    const edges = new Set(base.flatMap((fact) => this.spelled(fact.transitions, terminal)).map(edgeOf));
    for (const draft of this.machine.drafts) {
      const extra = this.spelled(draft.fact.transitions, terminal).filter((each) => !edges.has(edgeOf(each)));
      const [first] = extra;
      if (!first) continue;
      const listed = uniqueBy(extra, edgeOf).map(({ from, to }) => `${from} -> ${to}`);
      const shown = listed.slice(0, 5).join(", ") + (listed.length > 5 ? ` and ${listed.length - 5} more` : "");
      const outcome = this.ruling.includes(draft) ? "both are used" : "that one is used";
      const other = `the lifecycle of ${this.machine.entity.name} on ${placeOf(lead.span, first.span)}`;
      warn({ span: first.span, text: `This has ${shown}, which ${other} lacks; ${outcome}.` });
    }
  }
}

/** None for a field that has only an enum or a list of states. */
export function lifecycleOf(machine: MergedMachine, enums: readonly EnumDraft[], warn: Warn): Lifecycle | undefined {
  return new Joiner(machine, enums).lifecycle(warn);
}
