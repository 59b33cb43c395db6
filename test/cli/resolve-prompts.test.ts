import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { afterEach, describe, expect, it } from "vitest";
import { EXECUTABLE, folderWith, logicAudit } from "../logic-audit.js";
import { longTest } from "../tiers.js";

const [ENTER, UP, DOWN, CTRL_C] = ["\r", "\x1b[A", "\x1b[B", "\x03"];
const PROMPT = /◆ {2}([^\n]*)\n[^◆]*└/;
const hasScript = /util-linux/.test(spawnSync("script", ["--version"], { encoding: "utf8" }).stdout ?? "");
const running = [];

/** `logic-audit resolve` in a pseudo-terminal. */
function terminal(name, content) {
  const cwd = folderWith({ [name]: content });
  const command = `stty cols 80 rows 50; exec "$NODE" "$CLI" resolve ${name}`;
  const env = {
    ...process.env,
    TERM: "xterm",
    NO_COLOR: "1",
    SHELL: "/bin/sh",
    NODE: process.execPath,
    CLI: EXECUTABLE,
  };
  const child = spawn("script", ["-qefc", command, "/dev/null"], { cwd, env });
  const exit = once(child, "close");
  running.push(child);
  let [raw, seen, ended] = ["", 0, false];
  child.stdout.setEncoding("utf8").on("data", (data) => (raw += data));
  exit.then(() => (ended = true));
  const screen = () => stripVTControlCharacters(raw).replaceAll("\r", "");
  return {
    cwd,
    screen,
    text: () => readFileSync(join(cwd, name), "utf8"),
    status: async () => (await exit)[0],
    /** Waits for the next prompt, and gives all that was shown since the last one; undefined once the command ends. */
    async next() {
      for (;;) {
        const fresh = screen().slice(seen);
        const start = seen === 0 ? 0 : fresh.indexOf("◇");
        if (start >= 0 && PROMPT.test(fresh.slice(start))) return fresh.slice(start);
        if (ended) return undefined;
        await Promise.race([once(child.stdout, "data"), exit]);
      }
    },
    press(...keys) {
      seen = screen().length;
      child.stdin.write(keys.join(""));
    },
  };
}

/** The keys that move from the marked option to the one with this label, and take it. */
function choosing(shown, label) {
  const options = shown
    .slice(shown.lastIndexOf("◆"))
    .split("\n")
    .filter((line) => /[●○]/.test(line));
  const distance = options.findIndex((line) => line.includes(label)) - options.findIndex((line) => line.includes("●"));
  return (distance < 0 ? UP : DOWN).repeat(Math.abs(distance)) + ENTER;
}

afterEach(() => {
  for (const child of running.splice(0)) child.kill();
});

const TWO_FLAWS = `schema: |
  CREATE TABLE teams (id int PRIMARY KEY);
  CREATE TABLE players (id int PRIMARY KEY, team_id int NOT NULL REFERENCES teams ON DELETE SET NULL);
  CREATE TABLE coaches (id int PRIMARY KEY, team_id int NOT NULL REFERENCES teams ON DELETE SET NULL);
`;

describe.skipIf(!hasScript)(
  `resolve in a terminal${hasScript ? "" : " (skipped: needs `script` of util-linux)"}`,
  () => {
    longTest(
      "takes a whole draft from unsafe to pass by confirming its guesses and taking what is recommended",
      async () => {
        const draft = readFileSync("test/fixtures/designs/markdown/shop-draft.flawed.md", "utf8");
        const session = terminal("shop.md", draft);
        for (let turn = 0, shown = await session.next(); turn < 80 && shown; turn++, shown = await session.next()) {
          const isGuess = /Your decision[^└]*write them down/.test(shown.slice(shown.lastIndexOf("◆")));
          session.press(isGuess ? choosing(shown, "write them down") : ENTER);
        }
        expect(await session.status()).toBe(0);
        expect(session.screen()).toMatch(/Verdict: unsafe[\s\S]*1 of \d+[\s\S]*Verdict: pass\. Nothing is open\./);
        const [report] = JSON.parse(
          logicAudit(["shop.md", "--format", "json", "--strict"], { cwd: session.cwd }).stdout,
        ).designs;
        expect(report).toMatchObject({ verdict: "pass", findings: [], accepted: [], questions: [] });
        const prose = draft.replace(/```[\s\S]*?```/g, "").split("\n");
        expect(session.text().split("\n")).toEqual(expect.arrayContaining(prose));
        expect(session.text().match(/logic-audit/g)).toHaveLength(1);
      },
    );

    it("writes only with consent, takes a decision back, and keeps the others on Ctrl-C", async () => {
      const session = terminal("d.yaml", TWO_FLAWS);
      const choose = async (label) => session.press(choosing(await session.next(), label));
      const answer = async (keys) => (await session.next()) && session.press(keys);
      await choose("B) Refuse the delete");
      await answer("n");
      await choose("B) Refuse the delete");
      expect(session.text()).toBe(TWO_FLAWS);
      await answer("y");
      await choose("Go back");
      expect(session.text()).toContain("teams ON DELETE RESTRICT");
      await answer("y");
      await choose("Skip");
      expect(session.text()).toBe(TWO_FLAWS);
      await choose("Go back");
      await choose("Accept the risk");
      await answer(`Never deleted.${ENTER}`);
      await answer("y");
      expect(await session.next()).toContain("2 of 2");
      session.press(CTRL_C);
      expect(await session.status()).toBe(0);
      expect(session.text()).toMatch(/NULL\);\naccepted:\n {2}- finding: \S+\n {4}reason: Never deleted\.\n$/);
    });
  },
);
