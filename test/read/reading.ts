import { InputError } from "../../src/model/source.js";
import { readDesign } from "../../src/read/index.js";
import { printSteps } from "../../src/write/steps.js";

export const read = (text, options = {}) => readDesign(text, "design.yaml", options);

/** The problems of a reading that must fail. */
export async function problemsOf(reading) {
  const error = await reading.then(
    () => new Error("the design was read without an error"),
    (thrown) => thrown,
  );
  if (!(error instanceof InputError)) throw error;
  return error.problems;
}

/** Each problem as `line: message mend`. */
export async function errorsIn(text, options = {}) {
  return (await problemsOf(read(text, options))).map(({ span, message, mend }) => `${span.line}: ${message} ${mend}`);
}

export const stepsOf = (design, at = 0) => printSteps(design.operations[at].steps, design.database).split("\n");

export const withoutSpans = (value) =>
  JSON.parse(JSON.stringify(value, (key, each) => (key === "span" ? undefined : each)));
