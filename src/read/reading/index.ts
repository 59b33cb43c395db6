/** Joins a reading with what its documents state exactly. */
import type { Design, Unread } from "../../model/design.js";
import type { Citation } from "../../model/reading.js";
import { InputError, type Span } from "../../model/source.js";
import type { Draft } from "../draft.js";
import { titleKey } from "../merge/declarations.js";
import { lineOf } from "../problems.js";
import { readTree } from "../yaml/index.js";
import { overlaps } from "./citations.js";
import { standingOf } from "./confirmation.js";
import { Contradictions } from "./contradictions.js";
import { omissionsIn } from "./coverage.js";
import type { OpenReading } from "./open.js";
import { rootWith } from "./parts.js";
import type { FollowedPart } from "./pins.js";
import { errorsIn, slipsIn } from "./rules.js";
import { alsoCitedAt, citing, hasOffset, lineIn, mapSpans, spansIn } from "./spans.js";

/** Makes a design of drafts. `finish` is applied to it, and to the one for each set of answers. */
export type Build = (drafts: readonly Draft[], finish?: (design: Design) => Design) => Design;

/** These go out of the design when they are stale. Declarations stay, since other parts need them. */
const DROPPED_WHEN_STALE = ["operations", "invariants", "scenarios", "accepted"];

class Joining {
  readonly cite: (span: Span) => Span;

  constructor(
    private readonly reading: OpenReading,
    private readonly exact: readonly Draft[],
    private readonly build: Build,
  ) {
    this.cite = citing(reading);
  }

  /** Scenarios of an operation that is not among the parts are left out with it. */
  draftsOf(parts: readonly FollowedPart[]): Draft[] {
    const { source, root } = this.reading;
    const contradictions = new Contradictions(this.exact);
    const absent = this.reading.parts.filter(({ id }) => !parts.some((part) => part.id === id));
    const names = new Set(absent.flatMap(({ section, name }) => (section === "operations" ? titleKey(name) : [])));
    const isStale = (name: string): boolean => parts.some(({ id, isStale }) => isStale && id === `unstated.${name}`);
    const drafts = readTree(rootWith(root, parts), source).map((draft) => ({
      ...contradictions.vet(draft, root.span),
      operations: draft.operations?.map((each) => (each.steps ? { ...each, isTranslated: true } : each)),
      lifecycles: draft.lifecycles?.map((each) => ({ ...each, isTranslated: true })),
      externals: draft.externals?.map((each) =>
        each.effect === "notification" && !each.tolerates ? { ...each, isRepeatUnsaid: true } : each,
      ),
      scenarios: draft.scenarios?.filter(
        ({ requests }) => !requests.some(({ operation }) => names.has(titleKey(operation))),
      ),
    }));
    const { problems, additions: assumptions } = contradictions;
    return [
      ...this.exact,
      { rank: "declared", span: source.spanAt(0, source.text.length), problems, assumptions },
      ...drafts.map((draft) => ({
        ...draft,
        unstated: draft.unstated?.map((each) => ({ ...each, isShelved: isStale(each.name) })),
      })),
    ];
  }

  private partAt({ file, start }: Span): FollowedPart | undefined {
    return file === this.reading.source.file
      ? this.reading.parts.find(({ span }) => hasOffset(span, start))
      : undefined;
  }

  /** A stale operation stays as one step that was not read, so that nothing is concluded from its absence. */
  private notesOn(stale: readonly FollowedPart[]): Draft {
    const unread = stale.map(({ name, section, span }): Unread => {
      const reason = `this has changed since the reading of \`${name || section}\` was made`;
      return { span: { ...span, end: span.start }, reason, about: "operation", prose: true };
    });
    const operations = stale.flatMap(({ section, name }, index) => {
      const { span, reason } = unread[index] as Unread;
      return section === "operations"
        ? { name, span, steps: [{ kind: "unread", text: "", reason, span } as const] }
        : [];
    });
    return { rank: "loose", unread, operations };
  }

  /** `broken` parts no longer fit the document, though what they cite is as it was. */
  design(omitted: readonly Unread[], broken: readonly FollowedPart[] = []): { design: Design; stale: FollowedPart[] } {
    const { parts, hasDrifted } = this.reading;
    const stale = parts.filter((part) => part.isStale || broken.includes(part));
    const kept = parts.filter(
      (part) => !broken.includes(part) && !(part.isStale && DROPPED_WHEN_STALE.includes(part.section)),
    );
    const own: Draft = { rank: "loose", unread: omitted, problems: errorsIn(this.reading) };
    try {
      const drafts = [...this.draftsOf(kept), this.notesOn(stale), own];
      return { design: this.build(drafts, (design) => mapSpans(design, this.cite)), stale };
    } catch (error) {
      const problems = error instanceof InputError && hasDrifted ? error.problems : [];
      const more = problems
        .flatMap(({ span }) => this.partAt(span) ?? [])
        .filter((part) => part.isPinned && kept.includes(part));
      if (more.length === 0) throw error;
      return this.design(omitted, [...broken, ...more]);
    }
  }

  designOrNone(parts: readonly FollowedPart[]): Design | undefined {
    try {
      return this.build(this.draftsOf(parts), (design) => mapSpans(design, this.cite));
    } catch (error) {
      if (error instanceof InputError) return undefined;
      throw error;
    }
  }
}

/** What an exact notation could not read is no longer missing once a part of the reading cites it. */
function withoutCited(drafts: readonly Draft[], { parts }: OpenReading): Draft[] {
  const cited = parts.filter(({ section }) => section !== "skipped").flatMap(({ citations }) => citations);
  const isCited = ({ file, line }: Span): boolean =>
    cited.some((each) => overlaps(each, { file, first: line, last: line }));
  return drafts.map((draft) => ({
    ...draft,
    unread: draft.unread?.filter(({ span, guard }) => guard || !isCited(span)),
  }));
}

/** Every part counts, and every span points into the reading: the form in which a reading is edited. */
export function designAsWritten(reading: OpenReading, exact: readonly Draft[], build: Build): Design {
  return build(new Joining(reading, exact, build).draftsOf(reading.parts));
}

/** The design that the audit sees: its spans cite the documents, and what the reading does not cover is not read. */
export function designFromReading(reading: OpenReading, exact: readonly Draft[], build: Build): Design {
  const facts = spansIn(exact.map(({ unread: _, warnings: __, ...draft }) => draft));
  const omissions = reading.documents.flatMap((document) => omissionsIn(document, reading, facts));
  const joining = new Joining(reading, withoutCited(exact, reading), build);
  const { design, stale } = joining.design(
    omissions.map(({ file, first, reason }) => ({
      span: lineOf(file, first),
      reason,
      about: "operation",
      prose: true,
    })),
  );
  const current = { ...reading, parts: reading.parts.map((part) => ({ ...part, isStale: stale.includes(part) })) };
  const { unconfirmed, firm } = standingOf(current, design, joining.cite);
  const uncovered = [...omissions, ...stale.flatMap(({ citations }) => citations)];
  return {
    ...design,
    reading: {
      file: reading.source.file,
      documents: reading.documents.map(({ file }) => file),
      unconfirmed,
      stale: stale.map(({ id }) => id),
      uncovered: uncovered.map(({ file, first, last }): Citation => ({ file, first, last })),
      slips: slipsIn(reading),
      lineAt: ({ file, line }) => lineIn(reading.documents, file, line),
      alsoCitedAt: (span) => alsoCitedAt(reading, span),
      confirmedDesign: () => joining.designOrNone(firm),
    },
  };
}
