// The licences of the packages that the build copies into dist/, most of which ask that their notice goes with them.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const PACKAGE_FOLDER = /^(.*node_modules\/(?:@[^/]+\/)?[^/]+)\//;
const NOTICE_FILE = /^(licen[sc]e|copying|notice)/i;

function noticeOf(folder) {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const texts = readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && NOTICE_FILE.test(entry.name))
    .map((entry) => readFileSync(join(folder, entry.name), "utf8").trim());
  return [`${name} ${version}${license ? ` (${license})` : ""}`, ...texts].join("\n\n");
}

/** `metafiles` are esbuild's records of what it read. */
export function noticesOf(metafiles) {
  const folders = new Set(
    metafiles.flatMap(({ inputs }) => Object.keys(inputs)).flatMap((path) => PACKAGE_FOLDER.exec(path)?.[1] ?? []),
  );
  const notices = [...folders].map(noticeOf).sort();
  return `${["logic-audit bundles these packages.", ...notices].join(`\n\n${"-".repeat(80)}\n`)}\n`;
}
