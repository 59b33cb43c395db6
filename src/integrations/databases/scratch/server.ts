import type { BaseDialect } from "../../../model/sql.js";
import { ServerError } from "../failure.js";
import type { Host, Live, Tables } from "../live.js";
import { Scratch } from "./scratch.js";
import { Sessions } from "./sessions.js";
import { VENDORS } from "./vendor.js";

/** A server on which scratch schemas come and go. */
export class Server implements Host {
  #scratch: Scratch | undefined;
  #closed = false;

  constructor(
    private readonly url: string,
    private readonly dialect: BaseDialect,
  ) {}

  /** One at a time. Failing to make or drop the schema is never taken for a fault of the work. */
  async inScratch<Result>(work: (scratch: Scratch) => Promise<Result>): Promise<Result> {
    if (this.#closed) throw new ServerError("it was interrupted");
    const scratch = new Scratch(this.url, VENDORS[this.dialect]);
    this.#scratch = scratch;
    try {
      await scratch.create().catch((error: ServerError) => {
        // Without its code, so that it ends the run and does not only skip one finding.
        throw new ServerError(error.message);
      });
      return await work(scratch);
    } finally {
      await this.#drop();
    }
  }

  withTables<Result>({ layoutIn, rowsOf }: Tables, work: (live: Live) => Promise<Result>): Promise<Result> {
    return this.inScratch(async (scratch) => work(await Sessions.start(scratch, layoutIn(scratch.name), rowsOf)));
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#drop();
  }

  async #drop(): Promise<void> {
    const scratch = this.#scratch;
    await scratch?.drop().catch((error: ServerError) => {
      throw new ServerError(`the scratch schema ${scratch.name} could not be dropped: ${error.message}`);
    });
  }
}
