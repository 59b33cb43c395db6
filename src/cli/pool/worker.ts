import { parentPort, workerData } from "node:worker_threads";
import { audit, workAhead } from "../../audit/audit.js";
import type { Design } from "../../model/design.js";
import { originOf } from "../../read/origin.js";
import { openDesign } from "../designs/open.js";
import { archive } from "../race-archive.js";
import { claim, type DesignReference, type RaceAheadTask, type WorkerResult, type Workload } from "./messages.js";

function deliver(delivery: WorkerResult): void {
  parentPort?.postMessage(delivery);
}

/** Undefined where its files have changed since the main thread read them. */
async function reopened({ file, origin }: DesignReference): Promise<Design | undefined> {
  const design = origin === undefined ? undefined : await openDesign(file);
  return design && originOf(design) === origin ? design : undefined;
}

/** Works from the last design towards the main thread. */
async function auditOthers({ designs, claims, thread, limits }: Workload): Promise<void> {
  for (const [index, reference] of [...designs.entries()].reverse()) {
    if (reference.origin === undefined || !claim(claims, index, thread)) continue;
    try {
      const design = await reopened(reference);
      deliver({ index, report: design && audit(design, { ...limits, archive }), results: archive.takeNews() });
    } catch {
      deliver({ index });
    }
  }
}

async function raceAhead({ design: reference, limits, results, port }: RaceAheadTask): Promise<void> {
  const onProgress = (): void => {
    const news = archive.takeNews();
    if (news.length > 0) port.postMessage(news);
  };
  archive.include(results);
  const design = await reopened(reference);
  if (design) workAhead(design, { ...limits, archive, onProgress });
  onProgress();
}

export function help(): Promise<void> {
  const task: Workload | RaceAheadTask = workerData;
  return "port" in task ? raceAhead(task) : auditOthers(task);
}
