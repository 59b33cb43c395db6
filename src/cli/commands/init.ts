import { lstatSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { kindOf } from "../../read/formats.js";
import { repositoryOf, staysInside } from "../../read/paths.js";
import { didYouMean } from "../../read/suggest.js";
import { printable } from "../../report/printable.js";
import { shellWord } from "../../report/wording.js";
import { EXIT, type ExitStatus, UsageError } from "../errors.js";
import { refuseCommittedLink } from "../files/links.js";
import { STANDARD_OUTPUT, writing } from "../output.js";
import { TEMPLATES, type Template } from "../templates.js";
import { print } from "../terminal.js";

/** The built code lies in dist/, beside templates/. */
const FOLDER = new URL("../templates/", import.meta.url);

function templateNamed(name: string): Template {
  const template = TEMPLATES.get(name);
  if (template) return template;
  const names = [...TEMPLATES.keys()];
  throw new UsageError(
    `There is no template "${name}".`,
    didYouMean(name, names) ?? `Choose from: ${names.join(", ")}.`,
  );
}

export function run([name = "blank"]: readonly string[], { output }: { readonly output?: string }): ExitStatus {
  const { source, target, next } = templateNamed(name);
  const path = output ?? target;
  const content = readFileSync(new URL(source, FOLDER));
  if (path === STANDARD_OUTPUT) {
    print(content.toString());
    return EXIT.ok;
  }
  if (kindOf(source) === "markdown" && kindOf(path) === "yaml") {
    throw new UsageError(`The ${name} template is Markdown.`, "Name a file that ends in .md.");
  }
  if (output === undefined && !staysInside(repositoryOf(".") ?? ".", dirname(path))) {
    throw new UsageError(`${path} leads out of the repository through a link.`, "Name another file with --output.");
  }
  refuseCommittedLink(dirname(path));
  let exists = false;
  writing(path, () => {
    exists = lstatSync(path, { throwIfNoEntry: false }) !== undefined;
    if (exists) return;
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content, { flag: "wx" });
  });
  if (exists) throw new UsageError(`${path} exists, and was left as it is.`, "Name another file with --output.");
  print([`Wrote ${path}.`, next(shellWord(path))].map(printable));
  return EXIT.ok;
}
