import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadDesign } from "../../src/read/index.js";
import { folderWith } from "../logic-audit.js";
import { errorsIn, problemsOf, read } from "./reading.js";

const TABLE = "CREATE TABLE users (id int AUTO_INCREMENT PRIMARY KEY);";
const names = ({ entities }) => entities.map(({ name }) => name);

function repository(files) {
  const inside = Object.entries({ ".git/HEAD": "", ...files }).map(([name, text]) => [`repo/${name}`, text]);
  return join(folderWith({ "outside.sql": TABLE, ...Object.fromEntries(inside) }), "repo");
}

test("includes start from the file that names them, and each file is read once", async () => {
  const root = repository({
    "docs/my design.YAML": "title: main\ninclude: [parts/a.yaml, ../db/schema.SQL]",
    "docs/parts/a.yaml": "title: part\ninclude: ..\\..\\db\\schema.SQL\nentities: {posts: }",
    "db/schema.SQL": `${TABLE}\nnonsense here;`,
  });
  const design = await loadDesign(join(root, "docs/my design.YAML"));
  expect([names(design), design.title, design.database]).toEqual([["users", "posts"], "main", "mysql"]);
  expect(design.included).toEqual([join(root, "docs/parts/a.yaml"), join(root, "db/schema.SQL")]);
  expect(design.unread).toMatchObject([{ about: "schema", span: { line: 2 } }]);
});

test.each([
  ["../outside.sql", /outside the repository/],
  ["link.sql", /outside the repository/],
  ["up/outside.sql", /outside the repository/],
  ["missing.sql", /no such file/],
  ["db/missing", /no such folder/],
  ["notes.txt", /kind is not known/],
  ["binary.sql", /binary data/],
  ["a.yaml", /makes a loop/],
  ["here/a.yaml", /makes a loop/],
])("including %s is refused on its line", async (path, expected) => {
  const root = repository({ "a.yaml": `title: a\ninclude: [${path}]`, "binary.sql": "\0\0\0" });
  symlinkSync("../outside.sql", join(root, "link.sql"));
  symlinkSync("..", join(root, "up"));
  symlinkSync(".", join(root, "here"));
  const problems = await problemsOf(loadDesign(join(root, "a.yaml")));
  expect(problems).toMatchObject([{ span: { line: 2 }, message: expect.stringMatching(expected) }]);
});

test("a missing file and a folder are refused", async () => {
  const root = repository({});
  await expect(loadDesign(join(root, "none.yaml"))).rejects.toThrow("no such file");
  await expect(loadDesign(root)).rejects.toThrow("a folder");
});

test("a caller can supply the files and the defaults", async () => {
  const files = new Map([
    ["b.yaml", "include: design.yaml"],
    ["extra.sql", "CREATE TABLE t (a int)"],
  ]);
  const options = {
    readFile: async (path) => files.get(path),
    include: ["extra.sql"],
    database: "mysql",
    instances: 1,
  };
  const design = await read("instances: 2", options);
  expect([names(design), design.database, design.instances]).toEqual([["t"], "mysql", 2]);
  expect(await errorsIn("include: b.yaml", options)).toEqual([
    expect.stringContaining("design.yaml -> b.yaml -> design.yaml"),
  ]);
});
