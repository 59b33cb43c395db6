import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, chownSync, existsSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it, vi } from "vitest";
import { connect } from "../../../src/integrations/databases/connect.js";
import { findPostgres } from "../../../src/integrations/databases/throwaway.js";
import { mysqlPolicy } from "../../../src/integrations/databases/tls/mysql.js";
import { postgresPolicy } from "../../../src/integrations/databases/tls/postgres.js";
import { openRedis } from "../../../src/integrations/live/redis.js";
import { folderWith } from "../../logic-audit.js";
import { onPath } from "../../on-path.js";
import { describeWith } from "../../tiers.js";

const folder = folderWith({ "home/.postgresql/root.crt": "", "ca.pem": "" });
const file = (name) => join(folder, name);

describe("the options of an address", () => {
  it.each([
    ["", {}, "prefer"],
    ["", { PGSSLMODE: "verify-full" }, "verify-full"],
    ["?sslmode=allow", { PGSSLMODE: "require" }, "allow"],
    ["?sslmode=require", { HOME: file("home") }, "verify-ca"],
    ["?sslmode=verify-ca", {}, "verify-full"],
    ["?sslrootcert=system", {}, "verify-full"],
    ["?ssl=true", { PGSSLMODE: "disable" }, "verify-full"],
    ["?sslmode=require&host=/run", {}, "disable"],
  ])("for PostgreSQL, %s with %o is %s", (query, environment, mode) => {
    expect(postgresPolicy(`postgres://db/${query}`, { HOME: folder, ...environment }).mode).toBe(mode);
  });

  it.each([
    ["?sslMode=required&charset=utf8mb4", "require", "?charset=utf8mb4"],
    [`?ssl-ca=(${file("ca.pem")})`, "verify-ca", ""],
    ["?ssl={}", "verify-ca", ""],
    ['?ssl={"rejectUnauthorized":false}', "require", ""],
  ])("for MySQL, %s is %s", (query, mode, rest) => {
    expect(mysqlPolicy(`mysql://db/${query}`)).toMatchObject({ mode, address: `mysql://db/${rest}` });
  });

  it.each([
    "useSSL=true",
    "tls=true",
    "sslaccept=strict",
    "sslmode=requird",
    "sslmode=",
    "gssencmode=require",
    "sslmode=require&sslmode=disable",
    "sslcert=/none",
  ])("%s is refused", async (query) => {
    const refusal = /not supported|must be|twice|cannot be read/;
    expect(() => mysqlPolicy(`mysql://db/?${query}`)).toThrow(refusal);
    expect(() => postgresPolicy(`postgres://db/?${query}`, { HOME: folder })).toThrow(refusal);
    await expect(openRedis(`redis://127.0.0.1:${await freePort()}/?${query}`, 100)).rejects.toThrow(refusal);
  });
});

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Two authorities, and from the first a certificate for the name `localhost` only. */
function makeCertificates() {
  const make = (name, ...more) =>
    execFileSync(
      "openssl",
      [
        ..."req -x509 -newkey rsa:2048 -nodes -days 2".split(" "),
        "-subj",
        `/CN=${name}`,
        "-keyout",
        `${name}.key`,
        "-out",
        `${name}.pem`,
        ...more,
      ],
      { cwd: folder, stdio: "pipe" },
    );
  make("ca");
  make("other");
  make("localhost", "-CA", "ca.pem", "-CAkey", "ca.key", "-addext", "subjectAltName=DNS:localhost");
}

const MYSQLD = process.env.MYSQL_HOME_DIR && join(process.env.MYSQL_HOME_DIR, "bin/mysqld");
const children = [];
const SERVERS = {
  postgres: {
    // These start servers of their own, so they run only where the other live tests do.
    canRun: process.env.LOGIC_AUDIT_TEST_POSTGRES && findPostgres(),
    isEncrypted: "SELECT ssl AS value FROM pg_stat_ssl WHERE pid = pg_backend_pid()",
    start(port, tls) {
      const idOf = (flag) => Number(execFileSync("id", [flag, "postgres"]));
      const owner = process.getuid() === 0 ? { uid: idOf("-u"), gid: idOf("-g") } : {};
      const options = { cwd: folder, stdio: "ignore", ...owner };
      for (const path of owner.uid ? [folder, file("localhost.key")] : []) chownSync(path, owner.uid, owner.gid);
      chmodSync(file("localhost.key"), 0o600);
      writeFileSync(file("password"), "secret");
      const data = file(`postgres-${port}`);
      const login = tls ? "scram-sha-256" : "password";
      execFileSync(
        join(findPostgres(), "initdb"),
        ["-D", data, "-U", "app", "-A", login, "--pwfile=password", "--no-sync"],
        options,
      );
      const settings = tls
        ? ["--ssl=on", `--ssl_cert_file=${file("localhost.pem")}`, `--ssl_key_file=${file("localhost.key")}`]
        : [];
      return spawn(
        join(findPostgres(), "postgres"),
        ["-D", data, "-h", "127.0.0.1", "-p", `${port}`, "-k", "", ...settings],
        options,
      );
    },
    cases: [
      ["tls", "", true],
      ["tls", "sslmode=prefer", true],
      ["tls", "sslmode=allow", false],
      ["tls", "sslmode=disable", false],
      ["tls", "sslmode=require&channel_binding=require", true],
      ["tls", "sslmode=require&sslrootcert=other.pem", /authority is not known/],
      ["tls", "sslmode=verify-ca&sslrootcert=ca.pem", true],
      ["tls", "sslmode=verify-full&sslrootcert=ca.pem", /another host/],
      ["tls by name", "sslmode=verify-full&sslrootcert=ca.pem", true],
      ["tls by name", "sslmode=verify-full", /sslrootcert/],
      ["plain", "sslmode=prefer", false],
      ["plain", "sslmode=require", /the server has none/],
      ["plain", "channel_binding=require", /login has none/],
    ],
  },
  mysql: {
    canRun: process.env.LOGIC_AUDIT_TEST_MYSQL && MYSQLD,
    isEncrypted:
      "SELECT variable_value <> '' AS value FROM performance_schema.session_status WHERE variable_name = 'Ssl_cipher'",
    start(port, tls) {
      const server = [
        "--no-defaults",
        `--datadir=${file(`mysql-${port}`)}`,
        "--innodb-redo-log-capacity=16M",
        ...(process.getuid() === 0 ? ["--user=root"] : []),
      ];
      execFileSync(MYSQLD, [...server, "--initialize-insecure"], { stdio: "ignore" });
      writeFileSync(file("init.sql"), "CREATE USER app IDENTIFIED BY 'secret';\n");
      const settings = tls
        ? [`--ssl-cert=${file("localhost.pem")}`, `--ssl-key=${file("localhost.key")}`]
        : ["--tls-version="];
      const place = ["--bind-address=127.0.0.1", `--port=${port}`, `--socket=${file(`${port}.sock`)}`, "--mysqlx=OFF"];
      return spawn(MYSQLD, [...server, ...place, `--init-file=${file("init.sql")}`, ...settings], { stdio: "ignore" });
    },
    cases: [
      ["tls", "", true],
      ["tls", "ssl-mode=REQUIRED", true],
      ["tls", "ssl-mode=DISABLED&get-server-public-key=true", false],
      ["tls", "ssl-ca=other.pem", /authority is not known/],
      ["tls", "ssl={}", /ssl-mode=REQUIRED/],
      ["tls", "ssl-mode=VERIFY_CA&ssl-ca=ca.pem&tls-version=TLSv1.3", true],
      ["tls", "ssl-mode=VERIFY_IDENTITY&ssl-ca=ca.pem", /handshake failed/],
      ["tls by name", "ssl-mode=VERIFY_IDENTITY&ssl-ca=ca.pem", true],
      ["plain", "ssl-mode=PREFERRED&allowPublicKeyRetrieval=true", false],
      ["plain", "ssl-mode=REQUIRED", /the server has none/],
    ],
  },
};

afterAll(async () => {
  vi.unstubAllEnvs();
  const running = children.filter((child) => child.exitCode === null);
  await Promise.all(
    running.map((child) => child.kill(child.spawnfile === MYSQLD ? "SIGKILL" : "SIGQUIT") && once(child, "exit")),
  );
});

for (const [dialect, { canRun, isEncrypted, start, cases }] of Object.entries(SERVERS)) {
  describeWith(canRun && onPath("openssl"), `TLS on a live ${dialect}`, () => {
    const ports = {};
    const ask = async (server, query) => {
      const host = `${server === "tls by name" ? "localhost" : "127.0.0.1"}:${ports[server === "plain" ? "plain" : "tls"]}`;
      const url = `${dialect}://app:secret@${host}/${dialect === "postgres" ? "postgres" : ""}?${query.replace(/\w+\.pem/, file)}`;
      const connection = await connect(url, 20_000);
      return Boolean((await connection.query(isEncrypted).finally(connection.close)).rows[0].value);
    };

    beforeAll(async () => {
      vi.stubEnv("HOME", folder);
      if (!existsSync(file("localhost.pem"))) makeCertificates();
      for (const server of ["tls", "plain"]) {
        ports[server] = await freePort();
        children.push(start(ports[server], server === "tls"));
        await vi.waitFor(() => ask(server, dialect === "mysql" ? "get-server-public-key=true" : ""), {
          timeout: 90_000,
          interval: 300,
        });
      }
    }, 400_000);

    it.each(cases)("%s, with %s, gives %s", async (server, query, expected) => {
      if (expected instanceof RegExp) await expect(ask(server, query)).rejects.toThrow(expected);
      else expect(await ask(server, query)).toBe(expected);
    });
  });
}
