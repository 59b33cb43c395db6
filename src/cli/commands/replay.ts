import { constants } from "node:os";
import { dialectOf } from "../../integrations/databases/connect.js";
import { ServerError } from "../../integrations/databases/failure.js";
import { replayJson } from "../../integrations/databases/replay/json.js";
import { isTrial, type Replay, replay } from "../../integrations/databases/replay/replay.js";
import { replayLines } from "../../integrations/databases/replay/text.js";
import { Server } from "../../integrations/databases/scratch/server.js";
import { findPostgres, Throwaway } from "../../integrations/databases/throwaway.js";
import type { Design } from "../../model/design.js";
import { ENGINES, enginesOf } from "../../model/engines/index.js";
import type { Finding } from "../../model/report.js";
import { auditOne, statusOfCoverage } from "../audits.js";
import { openDesign } from "../designs/open.js";
import { EXIT, type ExitStatus, printError, UsageError } from "../errors.js";
import type { BudgetFlags } from "../options.js";
import { SIGNALS } from "../signals.js";
import { notify, print, styleOf } from "../terminal.js";

interface Flags extends BudgetFlags {
  readonly databaseUrl?: string;
  readonly format?: "text" | "json";
  readonly requests?: number;
}

function addressHint({ database }: Design): string {
  return `--database-url ${database}://USER:PASSWORD@HOST/${database === "mysql" ? "" : "DATABASE"}`;
}

function throwawayFor(design: Design): Throwaway {
  if (design.database === "mysql") {
    const mend = `Start one (docker run -e MYSQL_ROOT_PASSWORD=... -p 3306:3306 mysql:8), and add ${addressHint(design)}`;
    throw new UsageError(`${design.file} is for MySQL, so replay needs a MySQL 8 server.`, mend);
  }
  const programs = findPostgres();
  if (!programs) {
    const mend = `Install it (apt install postgresql, or brew install postgresql), or add ${addressHint(design)}`;
    throw new UsageError("replay needs PostgreSQL, and its programs initdb and postgres were not found.", mend);
  }
  notify("Starting a throw-away PostgreSQL.");
  return new Throwaway(programs);
}

function explained(error: unknown): unknown {
  if (!(error instanceof ServerError)) return error;
  return new UsageError(
    `The database could not be used: ${error.message}.`,
    "Check that --database-url names a running server, and a user who may create a schema there.",
  );
}

/** Whatever it makes is removed again: at the end, after an error, and on a signal. */
async function replayAll(design: Design, findings: readonly Finding[], url: string | undefined): Promise<Replay[]> {
  let server = url === undefined ? undefined : new Server(url, ENGINES[design.database].base);
  let throwaway: Throwaway | undefined;
  let leaving: Promise<never> | undefined;
  const source = async (): Promise<Server> => {
    if (server) return server;
    throwaway = throwawayFor(design);
    server = new Server(await throwaway.start(), ENGINES[design.database].base);
    return server;
  };
  const cleanUp = async (): Promise<void> => (throwaway ? throwaway.stop() : server?.close());
  const onSignal = (signal: (typeof SIGNALS)[number]): void => {
    leaving ??= cleanUp()
      .catch((error: unknown) => printError(explained(error)))
      .then(() => process.exit(128 + constants.signals[signal]));
  };
  for (const signal of SIGNALS) process.on(signal, onSignal);
  try {
    // A wrong address is an error even where nothing turns out to need it.
    await server?.inScratch(async () => {});
    const replays: Replay[] = [];
    for (const finding of findings) replays.push(await replay(design, finding, source));
    return replays;
  } finally {
    await (leaving ?? cleanUp());
    for (const signal of SIGNALS) process.off(signal, onSignal);
  }
}

export async function run([file = ""]: readonly string[], flags: Flags): Promise<ExitStatus> {
  const { databaseUrl } = flags;
  const design = await openDesign(file);
  const other = enginesOf(design).find((engine) => engine !== ENGINES[design.database].base);
  if (other)
    throw new UsageError(
      `replay does not run ${design.file} on ${ENGINES[other].title}.`,
      "Use `logic-audit explore`.",
    );
  if (databaseUrl !== undefined && dialectOf(databaseUrl) !== design.database) {
    const message = `${design.file} is for ${ENGINES[design.database].title}, and --database-url is not the address of one.`;
    throw new UsageError(message, `Give ${addressHint(design)}`);
  }
  const report = auditOne(design, flags);
  const replays = await replayAll(design, report.findings, databaseUrl).catch((error: unknown) => {
    throw explained(error);
  });
  print(flags.format === "json" ? replayJson(replays) : replayLines(replays, styleOf(process.stdout)));
  const trials = replays.flatMap(({ race, fix }) => [race, fix?.trial]).filter(isTrial);
  return trials.every(({ passed }) => passed) ? statusOfCoverage([report]) : EXIT.blocked;
}
