import { availableParallelism } from "node:os";
import type { Worker } from "node:worker_threads";
import type { Design } from "../../model/design.js";
import type { Report } from "../../model/report.js";
import { type AuditFlags, auditOne } from "../audits.js";
import { UsageError } from "../errors.js";
import { archive } from "../race-archive.js";
import { claim, referenceTo, startThread, type WorkerResult, type Workload } from "./messages.js";
import { RaceAhead } from "./race-ahead.js";

/** A thread takes about this long to start and get up to speed, so a run that ends sooner has none. */
const WORTH_A_THREAD_MS = 400;
/** A thread that races ahead first has to catch up. */
const WORTH_RACING_AHEAD_MS = 1500;
/** Each has a heap of its own. */
const MOST_THREADS = 4;
const MAIN = 1;

function mostThreads(): number {
  // The byte code that the build saves is that of the main thread.
  if (process.env.LOGIC_AUDIT_SAVE_BYTECODE) return 1;
  const given = process.env.LOGIC_AUDIT_THREADS;
  if (!given) return Math.min(availableParallelism(), MOST_THREADS);
  if (/^[1-9]\d*$/.test(given)) return Number(given);
  throw new UsageError(`LOGIC_AUDIT_THREADS is ${given}.`, "Give a whole number from 1, or leave it unset.");
}

/** It does much of the work twice. On two cores, that slows the compiler and the collector, which use the second. */
function hasRoomToRaceAhead(threads: number): boolean {
  return threads > (process.env.LOGIC_AUDIT_THREADS ? 1 : 2);
}

/** Audits designs side by side. Each report is made on one thread, and none depends on their number. */
export class Pool {
  private readonly claims: Int32Array;
  private readonly helpers = new Map<number, Worker>();
  private readonly delivered = new Map<number, Report | undefined>();
  private readonly threads = mostThreads();
  private due = performance.now() + WORTH_A_THREAD_MS;
  private raceAhead: RaceAhead | undefined;
  private wake = (): void => {};

  constructor(
    private readonly designs: readonly Design[],
    private readonly flags: AuditFlags,
  ) {
    this.claims = new Int32Array(new SharedArrayBuffer(designs.length * Int32Array.BYTES_PER_ELEMENT));
  }

  private start(workload: Workload): void {
    const helper = startThread(workload);
    this.helpers.set(workload.thread, helper);
    helper.on("message", ({ index, report, results = [] }: WorkerResult) => {
      archive.include(results);
      this.delivered.set(index, report);
      this.wake();
    });
    helper.on("exit", () => {
      this.helpers.delete(workload.thread);
      this.wake();
    });
  }

  private get limits(): Workload["limits"] {
    const { requests, maxStates, timeout } = this.flags;
    return { requests, maxStates, timeout };
  }

  private callForHelp(): void {
    if (performance.now() < this.due) return;
    this.due = Number.POSITIVE_INFINITY;
    const { claims, limits } = this;
    const designs = this.designs.map(referenceTo);
    const count = Math.min(this.threads - 1, claims.filter((thread) => thread === 0).length);
    for (let helper = 1; helper <= count; helper++) this.start({ designs, claims, thread: MAIN + helper, limits });
  }

  private async auditHere(design: Design): Promise<Report> {
    const due = performance.now() + WORTH_RACING_AHEAD_MS;
    const meanwhile = (): void => {
      this.callForHelp();
      if (!this.raceAhead && performance.now() > due && hasRoomToRaceAhead(this.threads - this.helpers.size))
        this.raceAhead = new RaceAhead(design, this.limits);
      this.raceAhead?.collect();
    };
    try {
      return auditOne(design, this.flags, meanwhile);
    } finally {
      await this.raceAhead?.stop();
      this.raceAhead = undefined;
    }
  }

  async reportOn(design: Design): Promise<Report> {
    const index = this.designs.indexOf(design);
    claim(this.claims, index, MAIN);
    while (!this.delivered.has(index) && this.helpers.has(Atomics.load(this.claims, index)))
      await new Promise<void>((wake) => {
        this.wake = wake;
      });
    this.callForHelp();
    return this.delivered.get(index) ?? this.auditHere(design);
  }

  async close(): Promise<void> {
    await Promise.all([...this.helpers.values()].map((helper) => helper.terminate()));
  }
}
