import { type FSWatcher, watch } from "node:fs";
import { join, resolve } from "node:path";
import { setFlagsFromString } from "node:v8";
import { isReadable, kindOf } from "../read/files/formats.js";
import { statOf } from "../read/files/paths.js";
import { printError } from "./errors.js";
import { notify } from "./terminal.js";

/** An editor saves in several steps; the audit waits until they stop. */
const SETTLE_MS = 40;
const CLEAR_SCREEN = "\x1b[2J\x1b[H";

/** Watches folders, since many editors save by replacing the file, which would end a watch on the file itself. */
class Changes {
  private readonly watchers = new Map<string, FSWatcher>();
  private timer: NodeJS.Timeout | undefined;
  private pending = false;
  private wake: (() => void) | undefined;

  constructor(private readonly ownFiles: readonly string[]) {}

  /** Always anew: the folder may have been removed and made again. */
  add(folder: string): void {
    const path = resolve(folder);
    if (!statOf(path)?.isDirectory()) return;
    const watcher = watch(path, (_, name) => this.notice(join(path, name ?? "")));
    watcher.on("error", () => this.notice(path));
    this.watchers.get(path)?.close();
    this.watchers.set(path, watcher);
  }

  /** Resolves once something has changed since the last call. */
  async next(): Promise<void> {
    if (!this.pending) {
      await new Promise<void>((wake) => {
        this.wake = wake;
      });
    }
    this.pending = false;
  }

  get isEmpty(): boolean {
    return this.watchers.size === 0;
  }

  private notice(path: string): void {
    if (this.ownFiles.includes(path)) return;
    const isInput = kindOf(path) !== undefined || isReadable(path) || path.endsWith(".gitignore");
    if (!isInput && !this.watchers.has(path) && !statOf(path)?.isDirectory()) return;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      this.pending = true;
      this.wake?.();
    }, SETTLE_MS);
  }
}

/**
 * Runs `audit` now and after each change in the folders that it names, until the process is stopped. `written` are
 * the files that the audit writes itself. Returns only where there is no folder to watch.
 */
export async function keepAuditing(
  audit: (onFolder: (folder: string) => void) => Promise<unknown>,
  written: readonly string[],
): Promise<void> {
  const changes = new Changes(written.map((path) => resolve(path)));
  for (;;) {
    if (process.stdout.isTTY) process.stdout.write(CLEAR_SCREEN);
    await audit((folder) => changes.add(folder)).catch(printError);
    if (changes.isEmpty) return;
    // A process that stays can collect its garbage while it waits.
    setFlagsFromString("--incremental-marking");
    notify("Watching for changes. Ctrl-C stops.");
    await changes.next();
  }
}
