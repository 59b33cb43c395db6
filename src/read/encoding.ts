export type Encoding = "utf-8" | "utf-16le" | "utf-16be" | "windows-1252";

/** What Windows-1252 puts at 0x80 to 0x9F. Node's own decoder takes this encoding for Latin-1 in some releases. */
const WINDOWS_HIGH = "€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ";
const SAMPLE_BYTES = 4096;

/** UTF-16 with no byte order mark shows in the zero half of each ASCII character. */
function utf16Order(bytes: Uint8Array): Encoding | undefined {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return "utf-16le";
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return "utf-16be";
  const sample = bytes.subarray(0, SAMPLE_BYTES);
  const zerosAt = (parity: number): number => sample.filter((byte, i) => byte === 0 && i % 2 === parity).length;
  const [even, odd] = [zerosAt(0), zerosAt(1)];
  if (odd > sample.length / 4 && even <= odd / 10) return "utf-16le";
  return even > sample.length / 4 && odd <= even / 10 ? "utf-16be" : undefined;
}

function decodeWindows(bytes: Buffer): string {
  return bytes.toString("latin1").replace(/[\x80-\x9f]/g, (byte) => WINDOWS_HIGH.charAt(byte.charCodeAt(0) - 0x80));
}

function encodeWindows(text: string): Buffer | undefined {
  const latin = text.replace(/[\u0100-\uffff]/g, (character) => {
    const index = WINDOWS_HIGH.indexOf(character);
    return index < 0 ? character : String.fromCharCode(0x80 + index);
  });
  return /[\u0100-\uffff]/.test(latin) ? undefined : Buffer.from(latin, "latin1");
}

/** Loses nothing, not even a byte order mark: encoding the text again gives the same bytes. */
export function decode(data: Uint8Array): { text: string; encoding: Encoding } {
  const bytes = Buffer.from(data.buffer, data.byteOffset, data.byteLength);
  const order = bytes.length % 2 === 0 ? utf16Order(bytes) : undefined;
  if (order) {
    return { text: (order === "utf-16be" ? Buffer.from(bytes).swap16() : bytes).toString("utf16le"), encoding: order };
  }
  try {
    return { text: new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes), encoding: "utf-8" };
  } catch {
    return { text: decodeWindows(bytes), encoding: "windows-1252" };
  }
}

/** Undefined when the encoding lacks one of the characters. */
export function encode(text: string, encoding: Encoding): Buffer | undefined {
  if (encoding === "windows-1252") return encodeWindows(text);
  if (encoding === "utf-8") return Buffer.from(text, "utf8");
  const bytes = Buffer.from(text, "utf16le");
  return encoding === "utf-16be" ? bytes.swap16() : bytes;
}
