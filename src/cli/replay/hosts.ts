import { type DatabaseAccess, REACH } from "../../integrations/databases/hosts.js";
import type { Host } from "../../integrations/databases/live.js";
import { OwnServer } from "../../integrations/databases/own-server.js";
import { Layout, NotReplayable } from "../../integrations/databases/scratch/layout.js";
import type { Design } from "../../model/design.js";
import { ENGINES, enginesOf } from "../../model/engines/index.js";
import type { Dialect } from "../../model/sql.js";
import { UsageError } from "../errors.js";
import { notify } from "../terminal.js";

function hintOf(reach: DatabaseAccess | undefined): string {
  return reach?.address ? ` --database-url ${reach.address.hint}` : "";
}

/** The databases of one `replay`: the one that was named, and those that are started when first needed. */
export class Hosts {
  readonly #hosts = new Map<Dialect, Host>();
  readonly #servers = new Map<Dialect, OwnServer>();

  constructor(
    private readonly design: Design,
    url: string | undefined,
  ) {
    if (url === undefined) return;
    const engines = enginesOf(design);
    const engine = engines.find((each) => REACH[each]?.address?.scheme.test(url));
    const host = engine && REACH[engine]?.address?.host(url);
    if (!engine || !host) {
      const titles = engines.map((each) => ENGINES[each].title).join(" and ");
      const hint = engines.map((each) => hintOf(REACH[each])).find(Boolean);
      const message = `${design.file} is for ${titles}, and --database-url is not the address of one.`;
      throw new UsageError(message, hint ? `Give${hint}` : "Leave the option out.");
    }
    this.#hosts.set(engine, host);
  }

  /** A wrong address is an error even where nothing turns out to need it. */
  async check(): Promise<void> {
    const tables = { layoutIn: (name: string): Layout => new Layout(this.design, name, {}), rowsOf: (): [] => [] };
    for (const host of this.#hosts.values()) await host.withTables(tables, async () => {});
  }

  async of(engine: Dialect): Promise<Host> {
    const host = this.#hosts.get(engine) ?? (await this.#start(engine));
    this.#hosts.set(engine, host);
    return host;
  }

  /** A server of our own goes whole, so nothing has to be dropped from it. */
  async close(): Promise<void> {
    const others = [...this.#hosts].filter(([engine]) => !this.#servers.has(engine));
    await Promise.all([
      ...Array.from(this.#servers.values(), (server) => server.stop()),
      ...others.map(([, host]) => host.close()),
    ]);
  }

  async #start(engine: Dialect): Promise<Host> {
    const [reach, { title }] = [REACH[engine], ENGINES[engine]];
    if (!reach) throw new NotReplayable(`replay does not run on ${title}`);
    const own = reach.own();
    if (!own) throw new UsageError(reach.lack, reach.mend + hintOf(reach));
    if (!(own instanceof OwnServer)) return own;
    this.#servers.set(engine, own);
    notify(`Starting a throw-away ${title}.`);
    const url = await own.start();
    if (!reach.address) throw new Error(`${title} has a server, and no address.`);
    return reach.address.host(url);
  }
}
