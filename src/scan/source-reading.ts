import { resolve, sep } from "node:path";
import type { Report } from "../model/report.js";
import { decode } from "../read/files/encoding.js";
import type { ParsedFile } from "./facts/index.js";
import { readerOf } from "./languages/index.js";
import { isMinified, isNotOwn, isSqlFile, MOST_BYTES } from "./sources.js";
import { parse } from "./syntax/parser.js";

/** A few may stand in strings, as separators. */
const CHARACTERS_PER_NUL = 200;

export interface SourceFile {
  readonly file: string;
  /** The user named it, so it is read even if it says that it is generated. */
  readonly isNamed?: boolean;
  /** Gives no more than a little over `most` bytes. Throws an error whose message says why it cannot. */
  read(most: number): Uint8Array | Promise<Uint8Array>;
}

/** Turns files into what the facts are drawn from, and keeps account of all that it cannot. */
export class SourceReading {
  readonly code: ParsedFile[] = [];
  readonly sources = new Map<string, string>();
  readonly unread = new Map<string, Report["unread"][number]>();
  readonly generated: { readonly file: string }[] = [];

  refuse(file: string, reason: string, line = 1): void {
    if (!this.unread.has(file)) this.unread.set(file, { file, line, reason });
  }

  /** A file that is nested too deeply overflows the stack, which must cost only that file. */
  readonly guard = (file: string, work: () => void): void => {
    try {
      work();
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      this.refuse(file, "it is nested too deeply");
    }
  };

  async add(given: SourceFile): Promise<void> {
    const { file } = given;
    const source = await this.textOf(given);
    if (source === undefined) return;
    const reader = readerOf(file);
    let parsed = reader && (await parse(reader.grammar, source));
    if (reader?.language.rewritten && parsed?.brokenAt) {
      const again = await parse(reader.grammar, reader.language.rewritten(source));
      if (again && !again.brokenAt) parsed = again;
    }
    if (reader && !parsed) return this.refuse(file, "it is too tangled to parse");
    this.guard(file, () => {
      const path = resolve(file).split(sep).join("/");
      if (reader && parsed)
        this.code.push({ file, path, language: reader.language, source, body: reader.language.read(parsed.root) });
      if (parsed?.brokenAt)
        this.refuse(file, "this cannot be parsed; what can be of the file was read", parsed.brokenAt);
      this.sources.set(file, source);
    });
  }

  private async textOf({ file, read, isNamed }: SourceFile): Promise<string | undefined> {
    let bytes: Uint8Array;
    try {
      bytes = await read(MOST_BYTES);
    } catch (error) {
      this.refuse(file, error instanceof Error ? error.message : String(error));
      return undefined;
    }
    const source = decode(bytes)
      .replace(/^\uFEFF/, "")
      .replace(/\r\n?/g, "\n");
    if (!isNamed && isNotOwn(source)) this.generated.push({ file });
    else if (bytes.length > MOST_BYTES) this.refuse(file, `it is larger than ${MOST_BYTES / 1024 / 1024} MB`);
    else if ((source.split("\0").length - 1) * CHARACTERS_PER_NUL > source.length) this.refuse(file, "it is not text");
    else if (!isSqlFile(file) && isMinified(file, source)) this.refuse(file, "it is minified");
    else return source.replaceAll("\0", " ");
    return undefined;
  }
}
