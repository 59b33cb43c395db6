import { execFileSync } from "node:child_process";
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
