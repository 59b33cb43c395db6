import { constants } from "node:os";
import { ServerError } from "../../integrations/databases/failure.js";
import { replayJson } from "../../integrations/databases/replay/json.js";
import { isTrial, type Replay, replay } from "../../integrations/databases/replay/replay.js";
import { replayLines } from "../../integrations/databases/replay/text.js";
import type { Design } from "../../model/design.js";
import type { Finding } from "../../model/report.js";
import { auditOne, statusOfCoverage } from "../audits.js";
import { openDesign } from "../designs/open.js";
import { EXIT, type ExitStatus, printError, UsageError } from "../errors.js";
import type { BudgetFlags } from "../options.js";
import { Hosts } from "../replay/hosts.js";
import { isRedisAddress, RedisHost } from "../replay/redis.js";
import { SIGNALS } from "../signals.js";
import { print, styleOf } from "../terminal.js";

interface Flags extends BudgetFlags {
  readonly databaseUrl?: string;
  readonly redisUrl?: string;
  readonly format?: "text" | "json";
  readonly requests?: number;
}

function explained(error: unknown): unknown {
  if (!(error instanceof ServerError)) return error;
  return new UsageError(
    `The database could not be used: ${error.message}.`,
    "Check that --database-url names a running server, and a user who may create a schema there.",
  );
}

/** Whatever it makes is removed again: at the end, after an error, and on a signal. */
async function replayAll(
  design: Design,
  findings: readonly Finding[],
  hosts: Hosts,
  redis: RedisHost,
): Promise<Replay[]> {
  const close = (): Promise<unknown> => Promise.all([hosts.close(), redis.close()]);
  let leaving: Promise<never> | undefined;
  const onSignal = (signal: (typeof SIGNALS)[number]): void => {
    leaving ??= close()
      .catch((error: unknown) => printError(explained(error)))
      .then(() => process.exit(128 + constants.signals[signal]));
  };
  for (const signal of SIGNALS) process.on(signal, onSignal);
  try {
    await hosts.check();
    await redis.check();
    const replays: Replay[] = [];
    for (const finding of findings)
      replays.push(
        await replay(
          design,
          finding,
          (engine) => hosts.of(engine),
          () => redis.server(),
        ),
      );
    return replays;
  } finally {
    await (leaving ?? close());
    for (const signal of SIGNALS) process.off(signal, onSignal);
  }
}

export async function run([file = ""]: readonly string[], flags: Flags): Promise<ExitStatus> {
  const design = await openDesign(file);
  const { databaseUrl, redisUrl } = flags;
  const namesRedis =
    redisUrl === undefined && isRedisAddress(databaseUrl) && design.resources.some(({ redis }) => redis);
  const hosts = new Hosts(design, namesRedis ? undefined : databaseUrl);
  const redis = new RedisHost(namesRedis ? databaseUrl : redisUrl);
  const report = auditOne(design, flags);
  const replays = await replayAll(design, report.findings, hosts, redis).catch((error: unknown) => {
    throw explained(error);
  });
  print(flags.format === "json" ? replayJson(replays) : replayLines(replays, styleOf(process.stdout)));
  const trials = replays.flatMap(({ race, fix }) => [race, fix?.trial]).filter(isTrial);
  return trials.every(({ passed }) => passed) ? statusOfCoverage([report]) : EXIT.blocked;
}
