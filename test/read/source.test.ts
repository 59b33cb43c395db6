import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readDesign } from "../../src/read/index.js";
import { Source } from "../../src/read/source.js";

const TEXT = "title: café €\nsteps: x\n";
const utf16 = (text) => Buffer.from(text, "utf16le");
const SAVED = {
  "UTF-8": (text) => Buffer.from(text),
  "UTF-8 with a mark": (text) => Buffer.from(`\ufeff${text}`),
  CRLF: (text) => Buffer.from(text.replaceAll("\n", "\r\n")),
  CR: (text) => Buffer.from(text.replaceAll("\n", "\r")),
  "UTF-16 with CRLF": (text) => utf16(`\ufeff${text.replaceAll("\n", "\r\n")}`),
  "UTF-16 big-endian": (text) => utf16(`\ufeff${text}`).swap16(),
  "UTF-16 with no mark": utf16,
  "Windows-1252": (text) => Buffer.from(text.replaceAll("€", "\x80"), "latin1"),
};

describe.each(Object.entries(SAVED))("%s", (_, save) => {
  test("decodes to the same text and lines", () => {
    const source = new Source("a.yaml", save(TEXT));
    expect(source.text).toBe(TEXT);
    expect(source.spanAt(TEXT.indexOf("steps"), TEXT.length).line).toBe(2);
  });

  test("any edit gives the bytes of the edited text saved the same way", () => {
    const source = new Source("a.yaml", save(TEXT));
    const offset = fc.nat(TEXT.length);
    const edits = fc.property(offset, offset, fc.constantFrom("", "é", "a\nb\n"), (a, b, text) => {
      const [start, end] = [Math.min(a, b), Math.max(a, b)];
      expect(source.editedBytes([{ start, end, text }])).toEqual(save(TEXT.slice(0, start) + text + TEXT.slice(end)));
    });
    fc.assert(edits, { seed: 1 });
  });
});

test("pasted characters are plain to readers and stay in the file", () => {
  const source = new Source("a.md", "a\u00a0=\u200b ‘paid’ “x”\r\nb = 'it’s'\n");
  expect(source.text).toBe(`a = 'paid' "x"\nb = 'it’s'\n`);
  expect(source.editedText([{ start: 15, end: 16, text: "c" }])).toBe("a\u00a0=\u200b ‘paid’ “x”\r\nc = 'it’s'\n");
});

test("control characters never reach a reader", () => {
  expect(new Source("a.md", "a\x1b[2J\x07\x9b\u202eb").text).toBe("a [2J   b");
});

test("binary data is refused", () => {
  expect(() => new Source("a.md", Buffer.from("\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "latin1"))).toThrow("binary data");
});

test("an edit that the encoding cannot hold is refused", () => {
  const source = new Source("a.md", Buffer.from("café", "latin1"));
  expect(() => source.editedBytes([{ start: 0, end: 0, text: "→" }])).toThrow("windows-1252");
});

test("a file in two encodings is read line by line, and is not edited", () => {
  const source = new Source("a.md", Buffer.concat([Buffer.from("a → b\n"), Buffer.from("café", "latin1")]));
  expect(source.text).toBe("a → b\ncafé");
  expect(() => source.editedBytes([{ start: 0, end: 0, text: "x" }])).toThrow("partly UTF-8");
});

test("a file that cannot be decoded exactly is read with a warning that says why", async () => {
  const cutShort = utf16("\ufefftitle: shop\n# end").subarray(0, -1);
  const { title, warnings } = await readDesign(cutShort, "a.yaml");
  expect([title, warnings[0].text]).toEqual([
    "shop",
    expect.stringContaining("UTF-16 with a character that is broken"),
  ]);
  expect(() => new Source("a.yaml", cutShort).editedBytes([])).toThrow("cut short");
});

test("every byte of Windows-1252 comes back", () => {
  const bytes = Buffer.from(
    ["x", ...Array.from({ length: 128 }, (_, n) => String.fromCharCode(128 + n))].join(" "),
    "latin1",
  );
  expect(new Source("a.md", bytes).editedBytes([])).toEqual(bytes);
});
