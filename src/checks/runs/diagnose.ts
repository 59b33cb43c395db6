import { spokenDuration } from "../../analysis/wording.js";
import type { Anomaly } from "../../explore/observed/anomaly.js";
import { startOf } from "../../explore/observed/trail.js";
import { historyOf } from "../../explore/observed/writes.js";
import { type Inquiry, uncoveredTables } from "../../fixes/flaw.js";
import { groupBy, memoised, unique } from "../../model/collections.js";
import { type Design, isAtLeast, type Severity } from "../../model/design.js";
import { idOf } from "../../model/ids.js";
import { ttlOf } from "../../model/lifetimes.js";
import { timersIn } from "../../simulate/queues.js";
import type { AuditContext } from "../context.js";
import type { Rule, Violation } from "../rule.js";
import type { Diagnosis } from "./diagnosis.js";
import { evidenceOfRun } from "./evidence.js";
import { isHarmEvident } from "./evident-harm.js";
import { raisingNames, severityOf } from "./harm.js";
import { faultIn } from "./interruptions.js";
import { involvedIn, rootsOf } from "./involved.js";
import { namesAtIssue } from "./names-at-issue.js";
import { otherPathOf } from "./other-path.js";
import { presumptionOf } from "./presumptions.js";
import { storyOf } from "./story.js";
import { watchedFor } from "./watched-values.js";

interface Candidate {
  readonly rule: Rule;
  readonly rank: number;
  readonly anomaly: Anomaly;
  readonly diagnosis: Diagnosis;
  readonly severity: Severity;
  readonly id: string;
  /** The names that the id is made of. */
  readonly names: readonly string[];
  /** The id of the same flaw where it needs no expiry or outage. */
  readonly plainId: string;
}

/** What needs an expiry or an outage has an id of its own, so that accepting it never hides the same flaw without one. */
function distinguished(diagnosis: Diagnosis, { trail }: Anomaly): Diagnosis {
  const { fault } = trail.world;
  if (fault !== "expiry" && fault !== "outage") return diagnosis;
  return { ...diagnosis, detail: [...diagnosis.detail, `on-${fault}`] };
}

/** A run by itself may break several rules. Any other anomaly goes to the first rule that fits. */
function candidatesOf(anomaly: Anomaly, rules: readonly Rule[], context: AuditContext): Candidate[] {
  const candidates: Candidate[] = [];
  for (const rule of rules) {
    const plain = rule.diagnose?.(anomaly, context);
    if (!plain) continue;
    const diagnosis = distinguished(plain, anomaly);
    const severity = severityOf(context.design, diagnosis, anomaly);
    const head = [rule.id, diagnosis.subject ?? diagnosis.operation.name];
    const names = [...head, ...diagnosis.detail];
    candidates.push({
      rule,
      rank: rules.indexOf(rule),
      anomaly,
      diagnosis,
      severity,
      names,
      id: idOf(names),
      plainId: idOf([...head, ...plain.detail]),
    });
    if (anomaly.kind !== "solo") break;
  }
  return candidates;
}

/** An edit's anomalies are asked about again and again, as more of them come. */
const knownIn = memoised((_: readonly Rule[]) => memoised((_: Design) => new WeakMap<Anomaly, Candidate[]>()));

function candidatesAmong(anomalies: readonly Anomaly[], rules: readonly Rule[], context: AuditContext): Candidate[] {
  const known = knownIn(rules)(context.design);
  return anomalies.flatMap((anomaly) => {
    if (!known.has(anomaly)) known.set(anomaly, candidatesOf(anomaly, rules, context));
    return known.get(anomaly) ?? [];
  });
}

/** The order in which candidates claim their cause: what blocks, the earlier rule, the author's own case, the shortest. */
function precedence({ severity, rank, anomaly, diagnosis }: Candidate, design: Design): number[] {
  const { trial, trail, cause } = anomaly;
  const { rival, operation } = diagnosis.site;
  const isCritical = severity === "critical";
  return [
    Number(!isAtLeast(severity, "high")),
    rank,
    Number(!isCritical),
    Number(cause !== "alone"),
    Number(trial.scenario === undefined),
    Number(rival !== operation),
    Number(!diagnosis.differences?.length),
    // In a reading the level depends on the run that is shown, so a mild place must not stand for a grave one.
    Number(operation?.isTranslated === true && cause === "fault" && !isHarmEvident(design, diagnosis, anomaly)),
    // What left a delayed message waiting is better shown than supposed.
    timersIn(startOf(trail)).length,
    historyOf(trail).events.length,
    trial.startSize,
  ];
}

function askAboutExpiry({ anomaly, diagnosis, names }: Candidate, { design }: AuditContext): Inquiry | undefined {
  const fault = faultIn(anomaly);
  if (fault?.fault !== "expiry") return undefined;
  const ttl = ttlOf(design, fault.resource ?? "");
  const limit = ttl === undefined ? "its deadline" : `the ${spokenDuration(ttl)} of ${fault.resource}`;
  return {
    key: ["outlasts", ...(diagnosis.askedAs ?? names.slice(0, -1))],
    text: `Is ${(fault.by?.program.operation ?? diagnosis.operation).name} sure to end within ${limit}?`,
    why: `The finding on ${diagnosis.operation.name} happens only if it does not.`,
    span: diagnosis.site.step?.span ?? diagnosis.operation.span,
    options: [
      { key: "A", label: "No: a pause or a slow call can take that long" },
      { key: "B", label: "Yes: it is stopped well before that", dismisses: true },
    ],
    recommended: "A",
  };
}

function trialsOf(candidates: readonly Candidate[], ...causes: Anomaly["cause"][]): Anomaly["trial"][] {
  return unique(candidates.filter(({ anomaly }) => causes.includes(anomaly.cause)).map(({ anomaly }) => anomaly.trial));
}

function flawOf(candidate: Candidate, alike: readonly Candidate[], context: AuditContext): Violation {
  const { design } = context;
  const { rule, anomaly, diagnosis, severity } = candidate;
  const { operation, subject = operation.name, detail, message, test, site, differences = [], guesses } = diagnosis;
  const fault = faultIn(anomaly);
  const watched = watchedFor(design, differences, diagnosis.watched);
  const ttl = fault?.fault === "expiry" ? ttlOf(design, fault.resource ?? "") : undefined;
  const condition =
    fault?.fault !== "expiry"
      ? ""
      : ` This happens only if ${ttl === undefined ? "a deadline passes" : `${fault.resource} expires, after ${spokenDuration(ttl)},`} before the work is done.`;
  const engines = uncoveredTables(design, site).map(
    ({ name, plainEngine }) => ` ${name} is a ${plainEngine} table, which no transaction covers.`,
  );
  return {
    rule,
    subject,
    detail,
    span: (diagnosis.origin ?? diagnosis.at ?? site.step ?? fault?.step ?? operation).span,
    severity,
    isEvident: isHarmEvident(design, diagnosis, anomaly),
    presumes: presumptionOf(diagnosis, anomaly),
    ...(operation.isTranslated && {
      involved: involvedIn(anomaly, diagnosis),
      roots: rootsOf(design, anomaly, diagnosis),
    }),
    moneyByName: raisingNames(design, diagnosis),
    ...evidenceOfRun(design, anomaly.trail, guesses),
    message: message + condition + engines.join("") + otherPathOf(candidate, alike),
    test,
    site: {
      cause: anomaly.cause,
      fault: fault && { kind: fault.fault, operation: fault.by?.program.operation, step: fault.step },
      ...site,
    },
    story: storyOf(anomaly.trial, anomaly.trail, watched, {
      gap: diagnosis.gap,
      // A scenario is told whole: its requests are known by their letters.
      names: anomaly.kind === "unmet" ? undefined : namesAtIssue(diagnosis, anomaly),
      rule: site.invariant?.never,
      step: site.step,
    }),
    race: anomaly.cause === "race" ? context.behaviour.raceOf(anomaly.trail) : undefined,
    question: diagnosis.question ?? askAboutExpiry(candidate, context),
    cast: anomaly.trial.operations,
    racedTrials: trialsOf(alike, "race", "order"),
    flawedTrials: trialsOf(alike, "alone"),
  };
}

/** A finding with no fault in it also explains the interleavings of its operation that fit no rule. */
function claimsOf({ diagnosis: { claims = [], operation }, anomaly }: Candidate): string[] {
  return anomaly.cause === "fault" || anomaly.kind === "unowned"
    ? [...claims]
    : [...claims, `interleaved ${operation.name}`];
}

interface Diagnosed {
  readonly flaws: readonly Violation[];
  /** The ids of findings that another operation's finding covers. They surface once that one is mended. */
  readonly covered: readonly string[];
  /** The ids of all that some run showed, also where another finding has the same cause. */
  readonly shown: readonly string[];
}

/** The ids of the findings that these could become. */
export function idsShownBy(rules: readonly Rule[], context: AuditContext, anomalies: readonly Anomaly[]): string[] {
  return candidatesAmong(anomalies, rules, context).map(({ id }) => id);
}

/** One cause, one finding. `rules` are in the order in which they claim an anomaly. */
export function diagnose(
  rules: readonly Rule[],
  context: AuditContext,
  anomalies = context.behaviour.anomalies,
): Diagnosed {
  const candidates = candidatesAmong(anomalies, rules, context);
  const ranked = candidates
    .map((candidate) => ({ candidate, order: precedence(candidate, context.design) }))
    .sort((a, b) => a.order.map((value, index) => value - (b.order[index] ?? 0)).find((gap) => gap !== 0) ?? 0);
  const byId = groupBy(candidates, ({ id }) => id);
  const claimed = new Set<string>();
  const flaws: Violation[] = [];
  const covered: string[] = [];
  for (const { candidate } of ranked) {
    const [own = candidate.id, ...aliases] = candidate.diagnosis.causes ?? [];
    if (claimed.has(candidate.id) || claimed.has(own) || claimed.has(candidate.plainId)) {
      if (claimed.has(candidate.id)) claimed.add(own);
    } else if (aliases.some((cause) => claimed.has(cause))) covered.push(candidate.id);
    else {
      for (const cause of [own, candidate.id, ...claimsOf(candidate)]) claimed.add(cause);
      flaws.push(flawOf(candidate, byId.get(candidate.id) ?? [], context));
    }
  }
  return { flaws, covered, shown: [...byId.keys()] };
}
