/** Helpers that were written to be given a collection and to remove from it, and that nothing calls. */
import { groupBy } from "../../model/collections.js";
import type { TypeName } from "../code.js";
import type { CodeProgram, Variable } from "../facts/program.js";
import { NONE } from "../nodes.js";
import { isInLoop } from "./conditions.js";
import type { Removal } from "./removal.js";

function spelledType({ name, args }: TypeName): string {
  return `${name}<${args.map(spelledType)}>`;
}

/** With no call to tie them, a parameter stands for the collection of its name and type in its folder. */
function signatureOf({ name, declaredType, unit }: Variable): string {
  return declaredType?.args.length ? `${unit.path.replace(/[^/]*$/, "")} ${name} ${spelledType(declaredType)}` : "";
}

export class UnwiredRemovals {
  private readonly parameters: Map<string, Variable[]>;

  constructor({ routines }: CodeProgram) {
    const uncalled = routines.filter(({ name, callers, owner }) => name && !owner && !callers.length);
    this.parameters = groupBy(uncalled.flatMap(({ parameters }) => parameters).filter(signatureOf), signatureOf);
  }

  of(variable: Variable): Removal[] {
    return (this.parameters.get(signatureOf(variable)) ?? NONE).flatMap(({ accesses = [] }) =>
      accesses
        .filter(({ does, depth }) => does === "drop" && !depth)
        .map((access) => ({
          access,
          weakness: "uncalled",
          isSweep: isInLoop(access.site) && accesses.some(({ does }) => does === "each"),
        })),
    );
  }
}
