import { randomBytes } from "node:crypto";
import { type Connection, connect } from "../connect.js";
import { ServerError } from "../failure.js";
import type { Vendor } from "./vendor.js";

/** The longest that a server may take over one statement, waiting included. */
const TIME_LIMIT_SECONDS = 30;
const CONNECTING_LIMIT_SECONDS = 10;

export interface Client extends Connection {
  /** The server's number for it. */
  readonly id: number;
}

/** A schema of our own on someone's server, and every connection into it. */
export class Scratch {
  readonly name = `logic_audit_${randomBytes(8).toString("hex")}`;
  readonly #clients = new Set<Client>();
  #creating: Promise<unknown> | undefined;
  #dropping: Promise<void> | undefined;

  constructor(
    private readonly url: string,
    private readonly vendor: Vendor,
  ) {}

  async create(): Promise<void> {
    const connection = await this.#connect();
    this.#creating = connection.query(this.vendor.create(this.vendor.quote(this.name)));
    await this.#creating.finally(connection.close);
  }

  async open(): Promise<Client> {
    const { vendor } = this;
    const connection = await this.#connect();
    try {
      for (const sql of vendor.settings(vendor.quote(this.name), TIME_LIMIT_SECONDS)) await connection.query(sql);
      for (const sql of vendor.hurry) await connection.query(sql).catch(() => {});
      const client = { ...connection, id: Number((await connection.query(vendor.connectionId)).rows[0]?.id) };
      this.#refuseIfDropped(connection);
      this.#clients.add(client);
      return client;
    } catch (error) {
      connection.close();
      throw error;
    }
  }

  /** Ends whatever is running in the schema, and drops it. It may be called at any moment, and again. */
  drop(): Promise<void> {
    this.#dropping ??= this.#drop();
    return this.#dropping;
  }

  async #drop(): Promise<void> {
    // Only a server's own refusal shows that nothing was made; a lost answer does not.
    const refused = (error: unknown): boolean => error instanceof ServerError && !isLost(error);
    if (!this.#creating || (await this.#creating.then(() => false, refused))) return;
    let connection: Connection | undefined;
    try {
      connection = await connect(this.url, TIME_LIMIT_SECONDS * 1000, CONNECTING_LIMIT_SECONDS * 1000);
      // A statement goes on running, and keeps its locks, when its connection is merely closed.
      for (const { id } of this.#clients) await connection.query(this.vendor.kill(id)).catch(() => {});
      await connection.query(this.vendor.drop(this.vendor.quote(this.name)));
    } finally {
      for (const client of [connection, ...this.#clients]) client?.close();
    }
  }

  async #connect(): Promise<Connection> {
    const connection = await connect(this.url, (TIME_LIMIT_SECONDS + 1) * 1000, CONNECTING_LIMIT_SECONDS * 1000);
    this.#refuseIfDropped(connection);
    return connection;
  }

  #refuseIfDropped(connection: Connection): void {
    if (!this.#dropping) return;
    connection.close();
    throw new ServerError("it was interrupted");
  }
}

/** The connection broke or fell silent, as against the server answering with an error. */
export function isLost({ code }: ServerError): boolean {
  return code === undefined || /^(E(?!R_)[A-Z]|PROTOCOL_|57P|08)/.test(code);
}
