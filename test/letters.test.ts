import { expect, test } from "vitest";
import { patternFor } from "../src/model/letters.js";

const ASCII = String.fromCharCode(...Array(128).keys());

test.each(["L", "Lu", "Ll", "N", "M"])("the class %s matches the same in either alphabet", (name) => {
  const source = `[\\p{${name}}_]`;
  for (const text of [ASCII, `${ASCII}Éé٣\u0301`])
    expect(text.match(patternFor(source, "gu")(text))).toEqual(text.match(new RegExp(source, "gu")));
});
