import { InvalidArgumentError, Option } from "commander";
import { SEVERITIES } from "../model/design.js";
import { DIALECTS } from "../model/engines/index.js";

/** What `budgetOptions` gives a command. Both are also `AuditOptions`. */
export interface BudgetFlags {
  readonly maxStates?: number;
  readonly timeout?: number;
}

export function wholeNumberFrom(least: number): (text: string) => number {
  return (text) => {
    const value = Number(text);
    if (Number.isSafeInteger(value) && value >= least) return value;
    throw new InvalidArgumentError(`Give a whole number, ${least} or more.`);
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

export function databaseOption(): Option {
  return new Option("--database <engine>", "the database of a design that names none").choices(DIALECTS);
}

export function requestsOption(): Option {
  return new Option("--requests <n>", "how many requests race at once; 2 unless given").argParser(wholeNumberFrom(2));
}

export function budgetOptions(): Option[] {
  return [
    new Option("--max-states <n>", "the most states that one search may visit").argParser(wholeNumberFrom(1)),
    new Option("--timeout <seconds>", "stop searching after this long, and report what was found").argParser(seconds),
  ];
}
