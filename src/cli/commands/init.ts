import { lstatSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { uniqueBy } from "../../model/collections.js";
import { kindOf } from "../../read/files/formats.js";
import { realPathOf, repositoryOf, staysInside } from "../../read/files/paths.js";
import { didYouMean } from "../../read/suggest.js";
import { printable } from "../../report/printable.js";
import { shellWord } from "../../report/wording.js";
import { EXIT, type ExitStatus, UsageError } from "../errors.js";
import { refuseCommittedLink } from "../files/links.js";
import { STANDARD_OUTPUT, writing } from "../output.js";
import { TEMPLATES, type Template, templateText } from "../templates.js";
import { print } from "../terminal.js";

function templateNamed(name: string): Template {
  const template = TEMPLATES.get(name);
  if (template) return template;
  const names = [...TEMPLATES.keys()];
  throw new UsageError(
    `There is no template "${name}".`,
    didYouMean(name, names) ?? `Choose from: ${names.join(", ")}.`,
  );
}

function refuseUnfit(name: string, path: string, isTyped: boolean): void {
  if (kindOf(templateNamed(name).source) === "markdown" && kindOf(path) === "yaml") {
    throw new UsageError(`The ${name} template is Markdown.`, "Name a file that ends in .md.");
  }
  if (!isTyped && !staysInside(repositoryOf(".") ?? ".", dirname(path))) {
    throw new UsageError(`${path} leads out of the repository through a link.`, "Name another file with --output.");
  }
  refuseCommittedLink(dirname(path));
  let exists = false;
  writing(path, () => {
    exists = lstatSync(path, { throwIfNoEntry: false }) !== undefined;
  });
  if (exists) throw new UsageError(`${path} exists, and was left as it is.`, "Name another file with --output.");
}

export function run([name = "blank"]: readonly string[], { output }: { readonly output?: string }): ExitStatus {
  const { source, target, copies = [], next } = templateNamed(name);
  const content = templateText(source);
  if (output === STANDARD_OUTPUT) {
    print(content);
    return EXIT.ok;
  }
  // One folder of skills is often a link to the other.
  const paths = output === undefined ? uniqueBy([target, ...copies], realPathOf) : [output];
  for (const path of paths) refuseUnfit(name, path, output !== undefined);
  for (const path of paths) {
    writing(path, () => {
      mkdirSync(dirname(output === undefined ? realPathOf(path) : path), { recursive: true });
      writeFileSync(path, content, { flag: "wx" });
    });
  }
  print([`Wrote ${paths.join(" and ")}.`, next(shellWord(output ?? target))].map(printable));
  return EXIT.ok;
}
