/** V8 is set up for a server that runs for days on many cores. An audit runs for seconds, often on two. */
import { readdirSync } from "node:fs";
import { constants, getPriority, setPriority } from "node:os";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { isMainThread } from "node:worker_threads";

const HELPERS_GIVE_WAY_BY = 10;

/** A full collection sets the size at which the next is due. One of the empty heap spares a short audit all others. */
function putOffFullCollections(): void {
  setFlagsFromString("--expose-gc");
  setFlagsFromString("--heap-growing-percent=2500");
  runInNewContext("gc()");
  setFlagsFromString("--no-expose-gc");
  // A long search makes much garbage. Left alone, V8 lets the heap grow to four times what is in use.
  setFlagsFromString("--heap-growing-percent=50");
}

/** V8 compiles on four threads, which crowd out the audit on fewer cores. Only Linux ranks a process's threads apart. */
function putHelperThreadsLast(): void {
  try {
    const threads = readdirSync("/proc/self/task").map(Number);
    // In another namespace's /proc, the numbers are those of other processes.
    if (!threads.includes(process.pid)) return;
    const priority = Math.min(getPriority() + HELPERS_GIVE_WAY_BY, constants.priority.PRIORITY_LOW);
    for (const thread of threads) if (thread !== process.pid) setPriority(thread, priority);
  } catch {
    // It is only slower without.
  }
}

/** Later versions lack some of these, and print an error for a flag that they do not know. */
const FLAGS_OF_NODE_20 = [
  // The young generation goes to its full size at once, and not in steps that each take a collection.
  "--semi-space-growth-factor=16",
  // Most functions run a few times only, and are not worth compiling further.
  "--interrupt-budget-factor-for-feedback-allocation=20",
  "--baseline-batch-compilation-threshold=16384",
  "--ticks-before-optimization=5",
];

export function tuneV8(): void {
  // Node's own byte code fits only the flags that it started with, so what every run needs is loaded before they change.
  for (const name of ["child_process", "perf_hooks"]) require(name);
  if (!isMainThread) return;
  putOffFullCollections();
  putHelperThreadsLast();
  // Marking that has begun must end before the process can, and it competes with the compiler for the second core.
  setFlagsFromString("--no-incremental-marking");
  // The model is many small closures. Inlining them costs the compiler more time than a run of seconds wins back.
  setFlagsFromString("--no-turbo-inlining");
  if (process.versions.node.startsWith("20.")) for (const flag of FLAGS_OF_NODE_20) setFlagsFromString(flag);
}
