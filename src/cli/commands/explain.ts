import { CATALOGUE } from "../../checks/rules.js";
import { spellingKey } from "../../read/names.js";
import { didYouMean } from "../../read/suggest.js";
import { indexLines, ruleLines } from "../../report/guide.js";
import { EXIT, type ExitStatus, UsageError } from "../errors.js";
import { print, styleOf } from "../terminal.js";

export function run([name]: readonly string[]): ExitStatus {
  const style = styleOf(process.stdout);
  if (name === undefined) {
    print(indexLines(style));
    return EXIT.ok;
  }
  // A finding's id starts with its rule.
  const [wanted = ""] = name.split(":");
  const rule = CATALOGUE.find(({ id }) => spellingKey(id) === spellingKey(wanted));
  if (!rule) {
    const ids = CATALOGUE.map(({ id }) => id);
    throw new UsageError(
      `There is no rule "${wanted}".`,
      didYouMean(wanted, ids) ?? "`logic-audit explain` lists them.",
    );
  }
  print(ruleLines(rule, style));
  return EXIT.ok;
}
