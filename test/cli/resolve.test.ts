import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { audit } from "../../src/audit/audit.js";
import { save } from "../../src/cli/files/save.js";
import { readDesign } from "../../src/read/index.js";
import { fileChangesBetween, openDesignFiles, rewrite } from "../../src/write/rewrite/index.js";
import { folderWith, logicAudit } from "../logic-audit.js";
import { sampledEach } from "../tiers.js";

const DESIGN = `# Teams
entities:
  teams:
    fields: {id: int primary key}
  players:
    fields:
      id: int primary key
      team_id: int not null references teams # who they play for
operations:
  disband: DELETE FROM teams WHERE id = :id
`;
const { questions, findings } = audit(await readDesign(DESIGN, "d.yaml"));
const [QUESTION, FINDING] = [questions[0].id, findings[0].id];
const withPolicy = (policy) => DESIGN.replace("references teams", `references teams on delete ${policy}`);

function resolve(args, cwd = folderWith({ "d.yaml": DESIGN })) {
  return { ...logicAudit(["resolve", "d.yaml", ...args], { cwd }), text: readFileSync(join(cwd, "d.yaml"), "utf8") };
}

describe("resolve without a terminal", () => {
  it("lists what is open, with the flags that settle it", () => {
    const { status, stdout, text } = resolve([]);
    expect([status, text]).toEqual([0, DESIGN]);
    expect(stdout).toContain(`--fix ${FINDING}\n`);
    expect(stdout).toContain(`--answer ${QUESTION}=KEY\n`);
  });

  it("gives each option its flag where the letters would skip", () => {
    const design = "entities: {jobs: {lifecycle: {initial: new, transitions: [new -> done]}}}";
    const { stdout } = resolve([], folderWith({ "d.yaml": design }));
    expect(stdout).toMatch(/- done.*\n +--answer terminal:\S+=A\n +- None.*\n +--answer terminal:\S+=C\n/);
  });

  it("prints the diff, and writes nothing without --yes", () => {
    const { status, stdout, stderr, text } = resolve(["--answer", `${QUESTION}=a`]);
    expect([status, text]).toEqual([0, DESIGN]);
    expect(stdout).toContain("\n+      team_id: int not null references teams on delete cascade # who they play for\n");
    expect(stderr).toContain("Nothing was written. Add --yes");
  });

  it("writes a fix, and passes over an item that an earlier flag settled", () => {
    expect(resolve(["--fix", FINDING, "--yes"]).text).toBe(withPolicy("restrict"));
    const { status, stderr, text } = resolve(["--fix", FINDING, "--answer", `${QUESTION}=A`, "--yes"]);
    expect([status, text]).toEqual([0, withPolicy("cascade")]);
    expect(stderr).toContain(`${FINDING} was settled by an earlier change.`);
  });

  it("accepts a risk with its reason", () => {
    expect(resolve(["--accept", `${FINDING}=Teams are never deleted.`, "--yes"]).text).toBe(
      `${DESIGN}accepted:\n  - finding: ${FINDING}\n    reason: Teams are never deleted.\n`,
    );
  });

  sampledEach(
    it,
    [
      [["--answer", "on-delete:team=A"], `The valid ids are: ${QUESTION}`],
      [["--answer", `${QUESTION}=Z`], "The valid keys are: A (cascade"],
      [["--answer", QUESTION], "is not of the form ID=KEY"],
      [["--answer", `${QUESTION}=A`, `${QUESTION}=B`], "is answered twice"],
      [["--answer", `${QUESTION}=A`, "--fix", "nothing"], "No open finding has the id nothing"],
      [["--fix", "nothing"], `The valid ids are: ${FINDING}`],
      [["other.yaml"], "one design at a time"],
    ],
    2,
  )("refuses %j and writes nothing", (args, message) => {
    const { status, stderr, text } = resolve([...args, "--yes"]);
    expect([status, text]).toEqual([2, DESIGN]);
    expect(stderr).toContain(message);
  });
});

describe("saving", () => {
  async function planned(file) {
    const read = await openDesignFiles(file);
    return [read.files, fileChangesBetween(read, await rewrite(read, { kind: "edit", edit: { instances: 3 } }))];
  }

  it("follows a symbolic link, keeps the mode, and leaves no other file", async () => {
    const folder = folderWith({ "real/d.yaml": DESIGN });
    const [real, link] = [join(folder, "real/d.yaml"), join(folder, "d.yaml")];
    chmodSync(real, 0o640);
    symlinkSync("real/d.yaml", link);
    await save(...(await planned(link)));
    expect(readFileSync(real, "utf8")).toBe(DESIGN.replace("entities:", "instances: 3\nentities:"));
    expect([lstatSync(link).isSymbolicLink(), statSync(real).mode & 0o777]).toEqual([true, 0o640]);
    expect(readdirSync(join(folder, "real"))).toEqual(["d.yaml"]);
  });

  it("stops when the file has changed since it was read", async () => {
    const folder = folderWith({ "d.yaml": DESIGN });
    const file = join(folder, "d.yaml");
    const plan = await planned(file);
    writeFileSync(file, `${DESIGN}# later\n`);
    await expect(save(...plan)).rejects.toThrow("has changed since it was read");
    expect([readFileSync(file, "utf8"), readdirSync(folder)]).toEqual([`${DESIGN}# later\n`, ["d.yaml"]]);
  });
});
