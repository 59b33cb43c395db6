import { spawn } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, it } from "vitest";
import { connect } from "../../src/integrations/databases/connect.js";
import { describeLive } from "../live-servers.js";
import { EXECUTABLE, folderWith, logicAudit } from "../logic-audit.js";

const PASSWORD = "hunter2hunter2";

function folderFor(database: string, table = "coupons") {
  return folderWith({
    "design.yaml": `database: ${database}
entities:
  ${table}:
    fields: {id: int primary key, remaining: int not null}
operations:
  use: |
    SELECT remaining FROM ${table} WHERE id = :id
    require remaining > 0
    UPDATE ${table} SET remaining = remaining - 1 WHERE id = :id
`,
  });
}

it.each(["postgres", "mysql"])(
  "says that a %s server is unreachable, and keeps the password to itself",
  async (kind) => {
    const listener = createServer().listen(0, "127.0.0.1");
    await once(listener, "listening");
    const url = `${kind}://app:${PASSWORD}@127.0.0.1:${(listener.address() as AddressInfo).port}/shop`;
    await once(listener.close(), "close");
    const cwd = folderFor(kind);
    const refused = logicAudit(["replay", "design.yaml", "--database-url", url], { cwd });
    expect(refused).toMatchObject({ status: 2, stdout: "", stderr: expect.stringContaining("connection was refused") });
    const mistyped = logicAudit(["replay", "design.yaml", `--database-uri=${url}`], { cwd });
    expect(mistyped.status).toBe(2);
    expect(refused.stderr + mistyped.stderr).not.toContain(PASSWORD);
  },
);

it("asks for a server of the design's own kind", () => {
  const cwd = folderFor("mysql");
  for (const flags of [[], ["--database-url", "postgres:///shop"]]) {
    const { status, stderr } = logicAudit(["replay", "design.yaml", ...flags], { cwd });
    expect([status, stderr]).toEqual([2, expect.stringContaining("--database-url mysql://")]);
  }
});

describeLive("the replay command", (dialect, url) => {
  it("prints the result as JSON", () => {
    const args = ["replay", "design.yaml", "--database-url", url, "--format", "json"];
    const { status, stdout } = logicAudit(args, { cwd: folderFor(dialect) });
    expect([status, JSON.parse(stdout).replays]).toEqual([
      0,
      [{ finding: expect.stringContaining("double-spend"), reproduced: true, fixHolds: true }],
    ]);
  });

  it("says that a login was refused", () => {
    const search = dialect === "mysql" ? "allowPublicKeyRetrieval=true" : "";
    const stranger = Object.assign(new URL(url), { username: "nobody_here", password: PASSWORD, search }).href;
    const { status, stderr } = logicAudit(["replay", "design.yaml", "--database-url", stranger], {
      cwd: folderFor(dialect),
    });
    expect([status, stderr]).toEqual([2, expect.stringContaining("the login was refused")]);
    expect(stderr).not.toContain(PASSWORD);
  });

  it("drops its schema on Ctrl-C", async () => {
    const table = `interrupted_${process.pid}`;
    const admin = await connect(url, 10_000);
    const homes = async () =>
      (await admin.query(`SELECT table_schema AS name FROM information_schema.tables WHERE table_name = '${table}'`))
        .rows;
    const args = [EXECUTABLE, "replay", "design.yaml", "--database-url", url];
    const child = spawn(process.execPath, args, { cwd: folderFor(dialect, table), stdio: "ignore" });
    const exit = once(child, "exit");
    let [home] = await homes();
    for (; !home && child.exitCode === null; [home] = await homes()) await sleep(2);
    child.kill("SIGINT");
    const [status] = await exit;
    const left = await admin.query(`SELECT 1 FROM information_schema.schemata WHERE schema_name = '${home?.name}'`);
    admin.close();
    expect([status, left.count]).toEqual([130, 0]);
  });
});

describeLive("the replay command with no address", () => {
  it("starts a PostgreSQL of its own, and shows both sides", () => {
    const { status, stdout } = logicAudit(["replay", "design.yaml"], { cwd: folderFor("postgres") });
    expect(stdout).toMatch(/B +SELECT remaining.* remaining = 1 +remaining = 1/);
    expect([status, stdout]).toEqual([0, expect.stringContaining("1 of 1 race reproduced; 1 of 1 fix held.")]);
  });
}, ["postgres"]);
