import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { folderWith } from "../logic-audit.js";

/** A design with one high finding, set-null-conflict, for each of these tables. */
export function flawedIn(...tables) {
  const children = tables.map(
    (table) =>
      `  ${table}:\n    fields:\n      id: int primary key\n      user_id: int not null references users on delete set null\n`,
  );
  return `entities:\n  users:\n    fields:\n      id: int primary key\n${children.join("")}`;
}

export const SOUND = flawedIn();

export const FLAWED = flawedIn("notes");

export function git(cwd, ...args) {
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
  return execFileSync("git", [...identity, ...args], { cwd, encoding: "utf8", stdio: "pipe" }).trim();
}

/** A repository whose branch `main` holds these files. */
export function repositoryWith(files) {
  const folder = folderWith(files);
  git(folder, "init", "-q", "-b", "main");
  git(folder, "add", "-A");
  git(folder, "commit", "-q", "--allow-empty", "-m", "Start");
  return folder;
}

/** On the branch `topic`, which left `main` before that mended d.yaml. */
export function divergedRepository() {
  const folder = repositoryWith({ "d.yaml": FLAWED });
  git(folder, "branch", "topic");
  writeFileSync(join(folder, "d.yaml"), SOUND);
  git(folder, "commit", "-qam", "Mend");
  git(folder, "checkout", "-q", "topic");
  git(folder, "commit", "-q", "--allow-empty", "-m", "Go on");
  return folder;
}

export function cloneOf(origin, ...flags) {
  const folder = folderWith();
  git(folder, "clone", "-q", ...flags, pathToFileURL(origin).href, ".");
  return folder;
}
