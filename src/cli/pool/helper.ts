import { parentPort, workerData } from "node:worker_threads";
import { audit } from "../../audit/audit.js";
import { originOf } from "../../read/origin.js";
import { archive } from "../archive.js";
import { openDesign } from "../designs/open.js";
import { claim, type Delivery, type Errand } from "./errand.js";

function deliver(delivery: Delivery): void {
  parentPort?.postMessage(delivery);
}

/** Works from the last design towards the main thread. A design cannot be sent to a thread, so it is read again. */
export async function help(): Promise<void> {
  const { designs, claims, thread, limits }: Errand = workerData;
  for (const [index, { file, origin }] of [...designs.entries()].reverse()) {
    if (origin === undefined || !claim(claims, index, thread)) continue;
    try {
      const design = await openDesign(file);
      const report = originOf(design) === origin ? audit(design, { ...limits, archive }) : undefined;
      deliver({ index, report, results: archive.takeNews() });
    } catch {
      deliver({ index });
    }
  }
}
