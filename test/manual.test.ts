import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { audit } from "../src/audit/audit.js";
import { readDesign } from "../src/read/index.js";
import { logicAudit } from "./logic-audit.js";

const PAGES = ["README.md", ...readdirSync("docs").map((page) => `docs/${page}`)];
const text = (page) => readFileSync(page, "utf8");

test("the README shows the report that its example gives", () => {
  const [, shown] = /```text\n([\s\S]*?)```/.exec(text("README.md"));
  const { status, stdout } = logicAudit(["examples/coupons.md"]);
  expect(stdout).toContain(shown);
  expect(status).toBe(1);
});

test("the README lists every page", () => {
  expect(PAGES.slice(1).filter((page) => !text("README.md").includes(`(${page})`))).toEqual([]);
});

test.each(PAGES)("the links and source paths in %s lead somewhere", (page) => {
  const links = [...text(page).matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(([, link]) => join(dirname(page), link));
  const paths = [
    ...text(page).matchAll(/`((?:src|test|bench|scripts|schemas|templates|examples|\.ci)\/[\w./-]+)`/g),
  ].map(([, path]) => path);
  expect([...links, ...paths].filter((path) => !existsSync(path))).toEqual([]);
});

test.each(PAGES)("the links in %s name headings that exist", (page) => {
  const anchorsOf = (file) =>
    [...text(file).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
      heading
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const links = [...text(page).matchAll(/\]\(([\w./-]*)#([\w-]+)\)/g)];
  const broken = links.filter(
    ([, file, anchor]) => !anchorsOf(file ? join(dirname(page), file) : page).includes(anchor),
  );
  expect(broken.map(([link]) => link)).toEqual([]);
});

test("the designs in the guide to writing give the findings that it names", async () => {
  const designs = [...text("docs/writing.md").matchAll(/````markdown\n([\s\S]*?)````/g)].map(([, design]) => design);
  const idsOf = async (design) => audit(await readDesign(design, "design.md")).findings.map(({ id }) => id);
  expect(await idsOf(designs[0])).toEqual(["lost-update:post-seats-id-hold:seats"]);
  expect(await idsOf(designs[1])).toEqual(["duplicate-effect:post-invoices-id-pay"]);
  expect(await idsOf(designs[1].replace(":total)", ":total) key :id"))).toEqual([]);
});
