import type { Evidence, EvidenceSource, Observation } from "../../model/evidence/observations.js";
import { valuesDiffer } from "../../model/evidence/values.js";
import { dialectOf } from "../databases/connect.js";
import { failureOf, ServerError, TIMED_OUT } from "../databases/failure.js";
import type { ReadOnlySession } from "./session.js";
import { openSql } from "./sql.js";

interface LiveOptions {
  readonly environment: Readonly<Record<string, string | undefined>>;
  /** Milliseconds, for connecting and for each query. */
  readonly timeLimit: number;
}

/** Clocks of two machines differ by about this much. */
const CLOCK_SKEW = 1000;

async function open(
  { urlEnv = "" }: EvidenceSource,
  { environment, timeLimit }: LiveOptions,
): Promise<ReadOnlySession> {
  const url = Object.hasOwn(environment, urlEnv) ? environment[urlEnv]?.trim() : undefined;
  if (!url) throw new ServerError(`${urlEnv} is not set`);
  if (/^rediss?:\/\//i.test(url)) return import("./redis.js").then(({ openRedis }) => openRedis(url, timeLimit));
  if (dialectOf(url)) return openSql(url, timeLimit);
  throw new ServerError(`${urlEnv} does not start with postgres://, mysql:// or redis://`);
}

/** One connection to a source. One that fails to connect or to answer is not tried again. */
class Fetcher {
  private readonly sessions = new Map<EvidenceSource, Promise<ReadOnlySession>>();
  private readonly silent = new Map<EvidenceSource, ServerError>();

  constructor(private readonly options: LiveOptions) {}

  async fetch(observation: Observation): Promise<Observation> {
    const { source, query } = observation;
    if (query === undefined || source.urlEnv === undefined) return observation;
    const session = this.sessions.get(source) ?? open(source, this.options);
    this.sessions.set(source, session);
    try {
      if (this.silent.has(source)) throw this.silent.get(source);
      const reading = await (await session).read(query);
      const at = Date.now();
      const written = reading.writtenAt ?? observation.writtenAt;
      // A write that seems to lie ahead comes from another clock or time zone, and would excuse every copy.
      const writtenAt = written === undefined || written > at + CLOCK_SKEW ? undefined : Math.min(written, at);
      return { ...observation, ...reading, at, writtenAt, unfetched: undefined };
    } catch (error) {
      const failure = failureOf(error, "", "connecting");
      if (failure.code === TIMED_OUT) this.silent.set(source, failure);
      return { ...observation, unfetched: failure.message };
    }
  }

  /** Sources are read side by side, and each source's queries one after another. */
  async fetchAll(observations: readonly Observation[]): Promise<Map<Observation, Observation>> {
    const fetched = new Map<Observation, Observation>();
    const queues = new Map<EvidenceSource, Promise<unknown>>();
    for (const observation of observations) {
      const next = async (): Promise<unknown> => fetched.set(observation, await this.fetch(observation));
      queues.set(observation.source, queues.get(observation.source)?.then(next) ?? next());
    }
    await Promise.all(queues.values());
    return fetched;
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.sessions.values()].map(async (session) => (await session).close()));
  }
}

function steady(before: Observation, after: Observation | undefined): Observation {
  if (before.unfetched || !after) return before;
  if (after.unfetched) return after;
  if (before.version === after.version && !valuesDiffer(before, after)) return before;
  const unfetched = "it changed while its copies were being read; run again";
  return { ...before, value: undefined, version: undefined, unfetched };
}

/**
 * The evidence with its queries answered. Primaries are read before and after the copies, so that a write in between
 * is not taken for a divergence. Whatever cannot be fetched says why, and never stops the rest.
 */
export async function fetchLive(evidence: Evidence, options: LiveOptions): Promise<Evidence> {
  const asked = evidence.observations.filter(({ query }) => query !== undefined);
  const primaries = asked.filter(({ source }) => source.role === "primary");
  const fetcher = new Fetcher(options);
  try {
    const before = await fetcher.fetchAll(primaries);
    const copies = await fetcher.fetchAll(asked.filter(({ source }) => source.role !== "primary"));
    const after = await fetcher.fetchAll(copies.size ? primaries : []);
    const answered = (observation: Observation): Observation => {
      const first = before.get(observation);
      return first ? steady(first, after.get(observation)) : (copies.get(observation) ?? observation);
    };
    return { ...evidence, observations: evidence.observations.map(answered) };
  } finally {
    await fetcher.close();
  }
}
