import { posix } from "node:path";
import { remembered } from "../../model/collections.js";
import type { CodeNode } from "../code.js";
import type { CodeLanguage } from "../languages/language.js";
import { Declarer } from "./declare.js";
import { FileWalker } from "./file-walker.js";
import { Members } from "./members.js";
import { Modules } from "./modules.js";
import type { CodeProgram, Declared, Unit } from "./program.js";
import { Types } from "./types.js";
import { Evaluator } from "./values.js";

export interface ParsedFile {
  readonly file: string;
  readonly path: string;
  readonly language: CodeLanguage;
  readonly source: string;
  readonly body: readonly CodeNode[];
}

export interface Facts extends CodeProgram {
  readonly values: Evaluator;
}

/** Runs the work for one file. A failure costs only that file. */
export type Guard = (file: string, work: () => void) => void;

export function factsOf(files: readonly ParsedFile[], guard: Guard): Facts {
  const packages = new Map<string, Map<string, Declared>>();
  const units = files.map((read): Unit => {
    const scope = read.language.folderScoped ? posix.dirname(read.path) : read.path;
    const names = remembered(packages, scope, () => new Map());
    return { ...read, names, imports: new Map(), wildcards: [], symbols: new Map() };
  });
  const program: CodeProgram = { units, owners: [], routines: [], variables: [] };
  const declarers = units.map((unit) => new Declarer(program, unit));
  for (const pass of ["declareTypes", "declareTopLevel", "declareBodies"] as const) {
    for (const declarer of declarers) guard(declarer.main.unit.file, () => declarer[pass]());
  }
  const modules = new Modules(units);
  const types = new Types(modules);
  const values = new Evaluator(modules, types, new Members(program, types));
  for (const { main } of declarers) {
    guard(main.unit.file, () => new FileWalker(values, main).statements(main.unit.body));
    values.forget();
  }
  return { ...program, values };
}
