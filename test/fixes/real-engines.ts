/** Empty databases on real servers, which are sent a fix's text as a user would paste it. */
import { spawnSync } from "node:child_process";
import { randomBytes, randomUUID } from "node:crypto";
import { runInNewContext } from "node:vm";
import { connect } from "../../src/integrations/databases/connect.js";
import { connectMongo } from "../../src/integrations/databases/mongodb/host.js";

const scratchName = () => `logic_audit_${randomBytes(8).toString("hex")}`;

const causeOf = (attempt) =>
  attempt.then(
    () => undefined,
    ({ message }) => message,
  );

async function server(url, dialect) {
  const connection = await connect(url, 30_000);
  const name = scratchName();
  const drop = `DROP SCHEMA IF EXISTS ${name}${dialect === "postgres" ? " CASCADE" : ""}`;
  const use = dialect === "postgres" ? `SET search_path = ${name}` : `USE ${name}`;
  return {
    async empty() {
      for (const sql of [drop, `CREATE SCHEMA ${name}`, use]) await connection.query(sql);
    },
    send: (sql) => causeOf(connection.query(sql)),
    close: () => connection.query(drop).finally(connection.close),
  };
}

function sqlite(program) {
  let taken = [];
  return {
    empty() {
      taken = [];
    },
    send(sql) {
      const input = [...taken, sql].join(";\n");
      const { stderr } = spawnSync(program, ["-bail", ":memory:"], { input, encoding: "utf8" });
      if (!stderr && !sql.startsWith("EXPLAIN")) taken.push(sql);
      return stderr || undefined;
    },
    close() {},
  };
}

/** The shell's `db`. Whatever else the text names is a value of the application's. */
async function mongodb(url) {
  const client = await connectMongo(url);
  const db = client.db(scratchName());
  const collection = (name) =>
    new Proxy(
      {},
      {
        get:
          (_, method) =>
          (...args) =>
            db.collection(name)[method](...structuredClone(args)),
      },
    );
  const own = {
    getCollection: collection,
    runCommand: (command) => db.createCollection(command.collMod).then(() => db.command(structuredClone(command))),
  };
  const shell = new Proxy(own, { get: (_, name) => own[name] ?? collection(name) });
  const run = async (code, known) => {
    try {
      return await runInNewContext(code, known);
    } catch (error) {
      const [, missing] = /^(\w+) is not defined/.exec(error.message) ?? [];
      if (!missing) throw error;
      const isList = new RegExp(`\\$n?in: (\\{\\$literal: )?${missing}\\b`).test(code);
      return run(code, { ...known, [missing]: isList ? [1] : 1 });
    }
  };
  return {
    db,
    empty: () => db.dropDatabase(),
    send: (code) => causeOf(run(code, { db: shell, UUID: randomUUID })),
    close: () => db.dropDatabase().finally(() => client.close()),
  };
}

/** `send` gives the reason for which a text was refused. */
export function scratchOn(dialect, url) {
  if (dialect === "sqlite") return sqlite(url);
  return dialect === "mongodb" ? mongodb(url) : server(url, dialect);
}

/** The statements of a fix's code that change a schema, and MongoDB's calls. */
export function commandsIn(code) {
  const ddl = code.match(/^(ALTER|CREATE|DROP|PRAGMA) [^;]*(?=;)/gm) ?? [];
  const lines = code.split("\n").map((line) => line.replace(/^-- /, ""));
  const calls = lines.flatMap((line, at) => {
    if (!line.startsWith("db.")) return [];
    const texts = lines.slice(at).map((_, more) => lines.slice(at, at + more + 1).join(" "));
    return texts.find((text) => text.split("(").length === text.split(")").length) ?? line;
  });
  return [...ddl, ...calls];
}
