import { type MessagePort, Worker } from "node:worker_threads";
import type { AuditOptions } from "../../audit/options.js";
import type { Entries } from "../../explore/reuse/race-archive.js";
import type { Design } from "../../model/design.js";
import type { Report } from "../../model/report.js";
import { statOf } from "../../read/files/paths.js";
import { originOf } from "../../read/origin.js";
import { IS_WORKER } from "./is-worker.js";

/** The built code lies beside the executable. */
const EXECUTABLE = new URL("cli.js", import.meta.url);

/** A design cannot be sent to a thread, so it is read again there. */
export interface DesignReference {
  readonly file: string;
  /** Undefined where it cannot be read a second time, as a pipe cannot. */
  readonly origin: string | undefined;
}

/** The designs of a run. Each goes to the thread that claims it first. */
export interface Workload {
  readonly designs: readonly DesignReference[];
  /** By design: 0, or the number of the thread that has it. */
  readonly claims: Int32Array;
  readonly thread: number;
  readonly limits: Pick<AuditOptions, "requests" | "maxStates" | "timeout">;
}

/** One design, with the results that are known and the port for further ones. */
export interface RaceAheadTask extends Pick<Workload, "limits"> {
  readonly design: DesignReference;
  readonly results: Entries;
  readonly port: MessagePort;
}

/** Without a report, the design is left to the main thread, which then has any error first hand. */
export interface WorkerResult {
  readonly index: number;
  readonly report?: Report;
  readonly results?: Entries;
}

export function referenceTo(design: Design): DesignReference {
  return { file: design.file, origin: statOf(design.file)?.isFile() ? originOf(design) : undefined };
}

export function claim(claims: Int32Array, index: number, thread: number): boolean {
  return Atomics.compareExchange(claims, index, 0, thread) === 0;
}

/** What it leaves undone, for whatever reason, the main thread does. */
export function startThread(workerData: Workload | RaceAheadTask, transferList: MessagePort[] = []): Worker {
  const env = { ...process.env, [IS_WORKER]: "1" };
  return new Worker(EXECUTABLE, { workerData, transferList, env, stdout: true, stderr: true }).on("error", () => {});
}
