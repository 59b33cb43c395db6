import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import type { Report } from "../model/report.js";
import { pathFrom } from "../read/files/paths.js";
import { logEntry, logFormatOf } from "../report/log.js";
import { UsageError } from "./errors.js";
import { protect } from "./files/protect.js";
import { writing } from "./output.js";

type Log = (reports: readonly Report[], inputs: readonly string[]) => Promise<void>;

/** Gives the function that appends an entry for each report. Fails now, before any audit, where it may not. */
export async function logTo(path: string): Promise<Log> {
  const format = logFormatOf(path);
  if (!format)
    throw new UsageError(`The log ${path} has an unknown extension.`, "Give a name that ends in .md or .jsonl.");
  await protect(path, "append");
  return async (reports, inputs) => {
    await protect(path, "append", inputs);
    writing(path, () => {
      const log = existsSync(path) ? readFileSync(path, "utf8") : "";
      const entries = reports.map((report) => {
        // Named from the log's folder, so that the history does not depend on where the command runs.
        const file = existsSync(report.file) ? pathFrom(dirname(path), report.file) : report.file;
        return format.write(logEntry(report, file, format.history(log, file), new Date()));
      });
      appendFileSync(path, (log && !log.endsWith("\n") ? "\n" : "") + entries.join(""));
    });
  };
}
