import { binary, literal } from "../../../sql/build.js";
import { valueNamed } from "../steps/values.js";
import { comparedIn } from "./quantity.js";
import { type Reader, unless } from "./reader.js";

const THE_ANSWER =
  /^`?(?:the |its )?(?:new |returned |current )?(?:it|result|reply|response|answer|value|count(?:er)?|remaining|return value)`?$/i;
const BARE_ANSWER = /^(?:(?:it |the \w+ )?(?:returns?|returned|answers?) )?`?\(?(ok|nil|null|-?\d+)\)?`?$/i;
const GOT_IT = /^(?:the )?(?:lock |hold |key )?(?:is |was )?(not )?(?:acquired|obtained|granted|set)$/i;

/** "The result is below 0", "nil", "lock not acquired": what a command of Redis has just answered. */
export const answer: Reader = (reading, text) => {
  const { focus } = reading;
  if (!focus.answer) return undefined;
  const got = GOT_IT.exec(text);
  if (got && focus.worked) return unless(got[1] !== undefined, focus.worked());
  const bare = BARE_ANSWER.exec(text)?.[1];
  const { left = "", op = "=", right = bare ?? "", negated = false } = (bare ? undefined : comparedIn(text)) ?? {};
  if (!bare && !THE_ANSWER.test(left)) return undefined;
  const value = /^`?"?ok"?`?$/i.test(right) ? literal("OK") : valueNamed(reading, right);
  const isNil = value.kind === "literal" && (value.value === null || value.value === "OK");
  if (!isNil) return unless(negated, binary(focus.answer(), op, value));
  return { kind: "isNull", operand: focus.answer(), negated: (value.value === "OK") !== (negated !== (op === "<>")) };
};
