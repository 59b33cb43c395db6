import { InvalidArgumentError, Option } from "commander";
import { SEVERITIES } from "../model/design.js";
import { LIMITS } from "../read/limits.js";

/** What `budgetOptions` gives a command. Both are also `AuditOptions`. */
export interface BudgetFlags {
  readonly maxStates?: number;
  readonly timeout?: number;
}

/** "a whole number, 1 or more" */
export function wholeNumberWords(least: number, most: number): string {
  return `a whole number, ${Number.isFinite(most) ? `from ${least} to ${most}` : `${least} or more`}`;
}

export function wholeNumberFrom(least: number, most = Number.POSITIVE_INFINITY): (text: string) => number {
  return (text) => {
    const value = Number(text);
    if (Number.isSafeInteger(value) && value >= least && value <= most) return value;
    throw new InvalidArgumentError(`Give ${wholeNumberWords(least, most)}.`);
  };
}

export function seconds(text: string): number {
  const value = Number(text);
  if (Number.isFinite(value) && value > 0) return value;
  throw new InvalidArgumentError("Give a number of seconds above 0.");
}

/** For a flag that may be given many times. */
export function collect(text: string, earlier: readonly string[] = []): string[] {
  return [...earlier, text];
}

/** Unset when the flag is not given, so that a command can tell a choice from its default. */
export function formatOption(formats: readonly string[]): Option {
  return new Option("--format <format>", `how to print the result; ${formats[0]} unless given`).choices(formats);
}

/** Unset when the flag is not given; `blocks` then takes high. */
export function failOnOption(): Option {
  const description = "the lowest severity that gives exit status 1; high unless given";
  return new Option("--fail-on <level>", description).choices([...SEVERITIES, "never"]);
}

export function requestsOption(): Option {
  return new Option("--requests <n>", "how many requests race at once; 2 unless given").argParser(
    wholeNumberFrom(2, LIMITS.requests),
  );
}

export function budgetOptions(): Option[] {
  return [
    new Option("--max-states <n>", "the most states that one experiment may visit").argParser(wholeNumberFrom(1)),
    new Option("--timeout <seconds>", "stop searching after this long, and report what was found").argParser(seconds),
  ];
}
