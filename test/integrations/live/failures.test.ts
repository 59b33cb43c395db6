import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { promisify } from "node:util";
import { describe, expect, it, onTestFinished } from "vitest";
import { EXECUTABLE, folderWith } from "../../logic-audit.js";

const SCHEMES = ["postgres", "mysql", "redis"];
const EVIDENCE = JSON.stringify({
  sources: Object.fromEntries(SCHEMES.map((name) => [name, { role: "primary", url_env: name }])),
  observations: SCHEMES.map((source) => ({ entity: source, source, query: "SELECT 1" })),
});

async function serverThat(greet) {
  const sockets = [];
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    sockets.push(socket.on("error", () => {}));
    greet(socket);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  return { server, sockets, port: server.address().port };
}

async function run(port, flags) {
  const env = Object.fromEntries(
    port ? SCHEMES.map((name) => [name, `${name}://alice:hunter2@127.0.0.1:${port}/0`]) : [],
  );
  const options = { cwd: folderWith({ "e.json": EVIDENCE }), env };
  const { code, stdout, stderr } = await promisify(execFile)(
    process.execPath,
    [EXECUTABLE, "investigate", "e.json", "--format", "json", ...flags],
    options,
  ).catch((error) => error);
  expect(code).toBe(flags.includes("--live") ? 3 : undefined);
  expect(stdout + stderr).not.toMatch(new RegExp(`alice|hunter2|127\\.0|${port}`));
  const { verdict, notExamined } = JSON.parse(stdout);
  expect(verdict).toBe("not-verified");
  return notExamined;
}

const each = (pattern) => SCHEMES.map(() => expect.stringMatching(pattern));

describe("a source that gives nothing is missing evidence", () => {
  it("without --live, when nothing connects", async () => {
    const { port, sockets } = await serverThat(() => {});
    expect(await run(port, [])).toEqual(each(/without --live/));
    expect(sockets).toEqual([]);
  });

  it("with no address", async () => {
    expect(await run(undefined, ["--live"])).toEqual(each(/is not set/));
  });

  it("when it never answers", async () => {
    const { port } = await serverThat(() => {});
    expect(await run(port, ["--live", "--timeout", "0.5"])).toEqual(each(/no answer came within 0.5s/));
  });

  it("when it hangs up", async () => {
    const { port } = await serverThat((socket) => socket.destroy());
    expect(await run(port, ["--live"])).toEqual(each(/the connection (failed|was lost)/));
  });

  it("when it has stopped", async () => {
    const { port, server } = await serverThat(() => {});
    server.close();
    expect(await run(port, ["--live"])).toEqual(each(/the connection was refused/));
  });
});
