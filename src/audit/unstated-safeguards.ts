/** Finds what hangs on each thing that a design leaves open, by auditing the design with that safeguard taken away. */
import type { Violation } from "../checks/rule.js";
import type { Cut } from "../explore/observed/coverage.js";
import { groupsOf, remembered } from "../model/collections.js";
import type { Design } from "../model/design.js";
import type { Finding, Fix, Option, Question } from "../model/report.js";
import { InputError } from "../model/source.js";
import { answersOf, letterAt, SILENCE_TOPIC, type Silence, silenceId } from "../model/unstated.js";
import { changesBetween } from "../write/changes.js";
import { describeEdit, diffOfEdit } from "../write/describe.js";
import { flawId } from "./examine.js";
import type { Inspect, Inspection } from "./inspection.js";

/** The flaws that happen when all of these silences are at no, and not when one of them is at yes. */
export interface Stake {
  readonly silences: readonly Silence[];
  readonly flaws: readonly Violation[];
}

type Supposing = (denied: readonly Silence[]) => Design;

function isCut(inspection: Inspection | undefined): boolean {
  return inspection !== undefined && inspection.behaviour.cuts.length > 0;
}

/** Whether the race that shows a flaw was run to its end in this version, so that its absence there says something. */
export function wasRaced({ behaviour }: Inspection, { site: { cause, operation, rival } }: Violation): boolean {
  const racers = [operation?.name, rival?.name];
  const isOfRacers = ({ operations }: Cut): boolean => operations.every(({ name }) => racers.includes(name));
  return cause !== "race" || !behaviour.cuts.some((cut) => cut.kind === "race" && isOfRacers(cut));
}

export class Suppositions {
  private readonly inspections = new Map<string, Inspection | null>();

  constructor(
    readonly silences: readonly Silence[],
    private readonly supposing: Supposing,
    private readonly inspect: Inspect,
  ) {}

  /** Every version that was audited. */
  get inspected(): Inspection[] {
    return [...this.inspections.values()].filter((each) => each !== null);
  }

  /** Undefined where these answers do not make a design together. */
  denying(denied: readonly Silence[]): Inspection | undefined {
    const attempt = (): Inspection | null => {
      try {
        return this.inspect(this.supposing(denied));
      } catch (error) {
        if (error instanceof InputError) return null;
        throw error;
      }
    };
    return remembered(this.inspections, silenceId(denied.map(({ name }) => name)), attempt) ?? undefined;
  }

  private flawUnder(denied: readonly Silence[], id: string): Violation | undefined {
    return denied.length > 0 ? this.denying(denied)?.flaws.find((flaw) => flawId(flaw) === id) : undefined;
  }

  /** Whether the silence changes more than the steps of operations that have no part in the flaw. */
  private mayBearOn(silence: Silence, { site }: Violation): boolean {
    const involved = [site.operation, site.rival, site.fault?.operation].map((operation) => operation?.name);
    const [yes, no] = [this.supposing([]), this.supposing([silence])];
    return [...changesBetween(yes, no), ...changesBetween(no, yes)].some(
      (change) => change.kind !== "steps" || involved.includes(change.after.name),
    );
  }

  /** Gives back one safeguard after another, as long as the flaw stays. */
  private fewestFor(flaw: Violation): { silences: readonly Silence[]; flaw: Violation } {
    const id = flawId(flaw);
    const likely = this.silences.filter((silence) => this.mayBearOn(silence, flaw));
    let silences = this.flawUnder(likely, id) ? likely : this.silences;
    for (const silence of silences.toReversed()) {
      const others = silences.filter((other) => other !== silence);
      if (this.flawUnder(others, id)) silences = others;
    }
    return { silences, flaw: this.flawUnder(silences, id) ?? flaw };
  }

  /** What `stated` has happens whatever the answers are. */
  stakes(stated: Inspection): Stake[] {
    const shown = new Set(stated.examination.shown);
    const newFlaws = (denied: readonly Silence[]): Violation[] => {
      const inspection = this.denying(denied);
      // Where races were left out, a known cause may go by the name of another of its effects.
      const isKnown = (id: string): boolean => stated.ids.has(id) || (isCut(inspection) && shown.has(id));
      return inspection?.flaws.filter((flaw) => !isKnown(flawId(flaw))) ?? [];
    };
    const single = this.silences.flatMap((silence) =>
      newFlaws([silence]).map((flaw) => ({ silences: [silence], flaw })),
    );
    const seen = new Set(this.inspected.flatMap(({ ids }) => [...ids]));
    const joint = newFlaws(this.silences)
      .filter((flaw) => !seen.has(flawId(flaw)))
      .map((flaw) => this.fewestFor(flaw));
    return groupsOf([...single, ...joint], ({ silences }) => silenceId(silences.map(({ name }) => name))).map(
      (group) => ({ silences: group[0].silences, flaws: group.map(({ flaw }) => flaw) }),
    );
  }

  /** The silence whose supposed safeguard brings a flaw about: the flaw goes with it, and with all of them. */
  causeOf(flaw: Violation): Silence | undefined {
    const id = flawId(flaw);
    const isGone = (denied: readonly Silence[]): boolean => {
      const version = this.denying(denied);
      return !!version && wasRaced(version, flaw) && !version.ids.has(id) && !version.examination.shown.includes(id);
    };
    return isGone(this.silences) ? this.silences.find((silence) => isGone([silence])) : undefined;
  }

  /** What each "yes" changes. The design was audited with it, and the flaws were gone. */
  fixesOf({ silences }: Stake): Fix[] {
    return silences.map((silence) => {
      const { isolation, instances, entities, resources, queues, externals, operations, invariants } = this.supposing(
        silences.filter((other) => other !== silence),
      );
      const edit = { isolation, instances, entities, resources, queues, externals, operations, invariants };
      const without = this.supposing(silences);
      const [code, diff] = [describeEdit(without, edit), diffOfEdit(without, edit)];
      return {
        title: silence.ifYes ?? `Make the answer yes: ${silence.ask}`,
        repeatsQuestion: silence.ifYes === undefined,
        code,
        diff,
        tradeOff: "",
        verified: true,
      };
    });
  }
}

function sentenceOf({ ask, ifYes, ifNo }: Silence, answer: boolean): string {
  return (answer ? ifYes : ifNo) ?? `${ask} ${answer ? "Yes" : "No"}.`;
}

function optionsOf(silences: readonly Silence[]): Option[] {
  const names = silences.map(({ name }) => name);
  const isAlone = silences.length === 1;
  const yeses = silences.map((silence) => ({
    label: isAlone ? ["Yes", silence.ifYes ?? []].flat().join(": ") : sentenceOf(silence, true),
    sentence: sentenceOf(silence, true),
  }));
  const no = {
    label: isAlone ? ["No", silences[0]?.ifNo ?? []].flat().join(": ") : "None of them",
    tradeOff: "What is at stake becomes a finding, to mend or accept.",
    sentence: silences.map((silence) => sentenceOf(silence, false)).join(" "),
  };
  const isWritten = silences.every(({ entry }) => entry);
  return [...yeses, no].map((option, index) => ({
    key: letterAt(index),
    ...option,
    ...(isWritten && { settles: answersOf(names, letterAt(index)) }),
  }));
}

const ANY_ONE = "Any one of these would do.";

export function askAbout({ silences }: Stake, atStake: readonly Finding[]): Question {
  const asks = silences.map((silence) => silence.ask).join(" ");
  // An author may follow a question with its reason.
  const [, ask = asks, why] = silences.length > 1 ? [asks, asks, ANY_ONE] : (/^(.*\?) (.+)$/s.exec(asks) ?? []);
  const { file = "", line = 1 } = silences[0]?.span ?? {};
  return {
    id: silenceId(silences.map(({ name }) => name)),
    topic: SILENCE_TOPIC,
    text: [ask, why].filter(Boolean).join(" "),
    ...(why && { parts: { ask, why } }),
    file,
    line,
    options: optionsOf(silences),
    recommended: "A",
    atStake,
  };
}
