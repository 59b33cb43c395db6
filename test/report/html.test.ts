import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { type Browser, chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { render } from "../../src/report/html/index.js";
import { folderWith } from "../logic-audit.js";
import { onPath } from "../on-path.js";
import { longTest } from "../tiers.js";
import { check, finding, MATRIX, report, reportWith, runOf } from "./samples.js";

const executablePath = onPath("chromium");

describe.skipIf(!executablePath)("the page, in Chromium", () => {
  let browser: Browser;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
  });
  afterAll(() => browser?.close());

  async function open(sample, options = {}) {
    const file = join(folderWith(), "report.html");
    writeFileSync(file, render(runOf(sample)));
    const page = await browser.newPage(options);
    const troubles: string[] = [];
    page.on("console", (message) => troubles.push(message.text()));
    page.on("pageerror", (error) => troubles.push(error.message));
    page.on("request", (request) => request.isNavigationRequest() || troubles.push(request.url()));
    await page.goto(pathToFileURL(file).href);
    return { page, troubles };
  }

  it("draws the lifecycle with its flawed state, and loads nothing", async () => {
    const { page, troubles } = await open(report());
    expect(await page.locator(".state text").allTextContents()).toEqual(["pending", "paid", "! held"]);
    expect(await page.locator(".matrix tbody tr").first().locator("td").allTextContents()).toEqual(["-", "if", "yes"]);
    expect(await page.locator(".tree .tree code").allTextContents()).toEqual(["items"]);
    expect(troubles).toEqual([]);
  });

  it("steps through a timeline", async () => {
    const { page } = await open(report());
    const press = (name) => page.getByRole("button", { name }).click();
    for (const name of ["Step", "Step", "Step", "Back"]) await press(name);
    expect(await page.locator(".now th").textContent()).toBe("T1");
    expect(await page.locator(".later").count()).toBe(2);
    await press("Show all");
    expect(await page.locator(".later, .now").count()).toBe(0);
  });

  it("filters by severity", async () => {
    const { page } = await open(report({ findings: [finding(), finding({ severity: "low", subject: "minor" })] }));
    await page.getByLabel("1 critical").uncheck();
    expect(await page.locator(".finding:visible h4 code").allTextContents()).toEqual(["minor"]);
  });

  it("has the verdict and the worst finding on a phone's first screen, and opens the others in place", async () => {
    const findings = [finding(), finding({ severity: "low", message: "A minor matter." })];
    const { page } = await open(report({ findings }), { viewport: { width: 360, height: 640 } });
    const { y, height } = await page.getByText("both use the coupon").boundingBox();
    expect(y + height).toBeLessThan(640);
    expect(await page.locator(".changes:visible").last().textContent()).toBe("remaining = -1 ← wrong");
    expect(await page.getByText("A minor matter.").isVisible()).toBe(false);
    await page.locator(".finding[data-severity=low] > summary").click();
    expect(await page.getByText("A minor matter.").isVisible()).toBe(true);
  });

  it("fits a narrow window, and has a dark scheme", async () => {
    const { page } = await open(reportWith("_long".repeat(20)), {
      viewport: { width: 360, height: 700 },
      colorScheme: "dark",
    });
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(360);
    expect(await page.evaluate("getComputedStyle(document.body).backgroundColor")).toBe("rgb(18, 22, 28)");
  });

  it("shows markup in a name as text", async () => {
    const name = `"'></title><u id="stray">&amp;`;
    const { page, troubles } = await open(reportWith(name));
    expect(await page.locator("u").count()).toBe(0);
    expect(await page.locator(".finding h4 code").first().textContent()).toBe(`POST /coupons/:id/use${name}`);
    expect(troubles).toEqual([]);
  });
});

longTest("draws states with the names of object keys, and loops", () => {
  const states = ["constructor", "__proto__"];
  const transitions = states.map((to) => ({ from: "constructor", to, status: "allowed", label: "go" }));
  const page = render(
    runOf(report({ checks: [check("state-machine", { exhibits: [{ ...MATRIX, states, transitions }] })] })),
  );
  expect(page.match(/class="(state|edge) /g)).toHaveLength(4);
  expect(page).not.toContain("NaN");
});
