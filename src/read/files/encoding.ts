import { isUtf8 } from "node:buffer";

export type Encoding = "utf-8" | "utf-16le" | "utf-16be" | "windows-1252";

// Both are slow to load, and a file in UTF-8 needs neither. Node's own decoder takes Windows-1252 for Latin-1.
const detector = (): typeof import("jschardet") => require("jschardet");
const singleByte = (): typeof import("@exodus/bytes/single-byte.js") => require("@exodus/bytes/single-byte.js");

export function encodingOf(bytes: Uint8Array): Encoding {
  if (isUtf8(bytes) && !bytes.includes(0)) return "utf-8";
  const { encoding } = detector().detect(bytes, { detectEncodings: ["utf-16", "utf-16-le", "utf-16-be", "cp1252"] });
  if (!encoding || !/^utf-16/i.test(encoding)) return "windows-1252";
  // Where there is a byte order mark, the detector leaves the order to it.
  return encoding.endsWith("be") || bytes[0] === 0xfe ? "utf-16be" : "utf-16le";
}

/** Keeps a byte order mark. Two editors may have saved a file in turn, so a line that is valid UTF-8 is read as that. */
export function decode(bytes: Uint8Array, encoding = encodingOf(bytes)): string {
  if (encoding.startsWith("utf-16")) return new TextDecoder(encoding, { ignoreBOM: true }).decode(bytes);
  const whole = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  if (isUtf8(whole)) return whole.toString();
  const { windows1252toString } = singleByte();
  return whole.toString("latin1").replace(/[^\r\n]+/g, ({ length }, at: number) => {
    const line = whole.subarray(at, at + length);
    return isUtf8(line) ? line.toString() : windows1252toString(line);
  });
}

/** Undefined when the encoding lacks one of the characters. */
export function encode(text: string, encoding: Encoding): Buffer | undefined {
  if (encoding === "utf-16be") return Buffer.from(text, "utf16le").swap16();
  if (encoding !== "windows-1252") return Buffer.from(text, encoding);
  const { windows1252fromString } = singleByte();
  try {
    return Buffer.from(windows1252fromString(text));
  } catch {
    return undefined;
  }
}
