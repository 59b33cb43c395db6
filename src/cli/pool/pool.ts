import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import type { Design } from "../../model/design.js";
import type { Report } from "../../model/report.js";
import { originOf } from "../../read/origin.js";
import { statOf } from "../../read/paths.js";
import { archive } from "../archive.js";
import { type AuditFlags, auditOne } from "../audits.js";
import { UsageError } from "../errors.js";
import { claim, type Delivery, type Errand, IS_HELPER } from "./errand.js";

/** The built code lies beside the executable. */
const EXECUTABLE = new URL("cli.js", import.meta.url);
/** A thread takes about this long to start and get up to speed, so a run that ends sooner has none. */
const WORTH_A_THREAD_MS = 400;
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

/** Audits designs side by side. Each audit runs whole on one thread, so no report depends on their number. */
export class Pool {
  private readonly claims: Int32Array;
  private readonly helpers = new Map<number, Worker>();
  private readonly delivered = new Map<number, Report | undefined>();
  private readonly threads = mostThreads();
  private due = performance.now() + WORTH_A_THREAD_MS;
  private wake = (): void => {};

  constructor(
    private readonly designs: readonly Design[],
    private readonly flags: AuditFlags,
  ) {
    this.claims = new Int32Array(new SharedArrayBuffer(designs.length * Int32Array.BYTES_PER_ELEMENT));
  }

  private start(errand: Errand): void {
    const env = { ...process.env, [IS_HELPER]: "1" };
    const helper = new Worker(EXECUTABLE, { workerData: errand, env, stdout: true, stderr: true });
    this.helpers.set(errand.thread, helper);
    helper.on("message", ({ index, report, results = [] }: Delivery) => {
      archive.include(results);
      this.delivered.set(index, report);
      this.wake();
    });
    // What a helper leaves undone, for whatever reason, the main thread does.
    helper.on("error", () => {});
    helper.on("exit", () => {
      this.helpers.delete(errand.thread);
      this.wake();
    });
  }

  private readonly callForHelp = (): void => {
    if (performance.now() < this.due) return;
    this.due = Number.POSITIVE_INFINITY;
    const { claims } = this;
    const { requests, maxStates, timeout } = this.flags;
    // A pipe cannot be read a second time.
    const designs = this.designs.map((design) => ({
      file: design.file,
      origin: statOf(design.file)?.isFile() ? originOf(design) : undefined,
    }));
    const count = Math.min(this.threads - 1, claims.filter((thread) => thread === 0).length);
    for (let helper = 1; helper <= count; helper++)
      this.start({ designs, claims, thread: MAIN + helper, limits: { requests, maxStates, timeout } });
  };

  async reportOn(design: Design): Promise<Report> {
    const index = this.designs.indexOf(design);
    claim(this.claims, index, MAIN);
    while (!this.delivered.has(index) && this.helpers.has(Atomics.load(this.claims, index)))
      await new Promise<void>((wake) => {
        this.wake = wake;
      });
    this.callForHelp();
    return this.delivered.get(index) ?? auditOne(design, this.flags, this.callForHelp);
  }

  async close(): Promise<void> {
    await Promise.all([...this.helpers.values()].map((helper) => helper.terminate()));
  }
}
