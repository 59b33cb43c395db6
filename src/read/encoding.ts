import { isUtf8 } from "node:buffer";

/** `mixed` is UTF-8 with some lines in Windows-1252, as when two editors have saved a file in turn. */
export type Encoding = "utf-8" | "utf-16le" | "utf-16be" | "windows-1252" | "mixed";

/** What Windows-1252 puts at 0x80 to 0x9F. Node's own decoder takes this encoding for Latin-1 in some releases. */
const WINDOWS_HIGH = "€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ";
const SAMPLE_BYTES = 4096;

/** UTF-16 with no byte order mark shows in the zero half of each ASCII character. */
export function utf16Order(bytes: Uint8Array): "utf-16le" | "utf-16be" | undefined {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return "utf-16le";
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return "utf-16be";
  const sample = bytes.subarray(0, SAMPLE_BYTES);
  const zerosAt = (parity: number): number => sample.filter((byte, i) => byte === 0 && i % 2 === parity).length;
  const [even, odd] = [zerosAt(0), zerosAt(1)];
  if (odd > sample.length / 4 && even <= odd / 10) return "utf-16le";
  return even > sample.length / 4 && odd <= even / 10 ? "utf-16be" : undefined;
}

function fromWindows(latin: string): string {
  return latin.replace(/[\x80-\x9f]/g, (byte) => WINDOWS_HIGH.charAt(byte.charCodeAt(0) - 0x80));
}

function encodeWindows(text: string): Buffer | undefined {
  const latin = text.replace(/[\u0100-\uffff]/g, (character) => {
    const index = WINDOWS_HIGH.indexOf(character);
    return index < 0 ? character : String.fromCharCode(0x80 + index);
  });
  return /[\u0100-\uffff]/.test(latin) ? undefined : Buffer.from(latin, "latin1");
}

/** Each line that is valid UTF-8 is read as that, and any other as Windows-1252. */
export function decodeLines(bytes: Buffer): { text: string; encoding: Encoding } {
  if (isUtf8(bytes)) return { text: bytes.toString("utf8"), encoding: "utf-8" };
  let encoding: Encoding = "windows-1252";
  const text = bytes.toString("latin1").replace(/[^\r\n]+/g, (latin) => {
    if (!/[\x80-\xff]/.test(latin)) return latin;
    const line = Buffer.from(latin, "latin1");
    if (!isUtf8(line)) return fromWindows(latin);
    encoding = "mixed";
    return line.toString("utf8");
  });
  return { text, encoding };
}

/** Loses nothing, not even a byte order mark: unless it is mixed, encoding the text again gives the same bytes. */
export function decode(data: Uint8Array): { text: string; encoding: Encoding } {
  const bytes = Buffer.from(data.buffer, data.byteOffset, data.byteLength);
  const order = bytes.length % 2 === 0 ? utf16Order(bytes) : undefined;
  if (!order) return decodeLines(bytes);
  return { text: (order === "utf-16be" ? Buffer.from(bytes).swap16() : bytes).toString("utf16le"), encoding: order };
}

/** Undefined when the encoding lacks one of the characters, or is mixed. */
export function encode(text: string, encoding: Encoding): Buffer | undefined {
  if (encoding === "mixed") return undefined;
  if (encoding === "windows-1252") return encodeWindows(text);
  if (encoding === "utf-8") return Buffer.from(text, "utf8");
  const bytes = Buffer.from(text, "utf16le");
  return encoding === "utf-16be" ? bytes.swap16() : bytes;
}
