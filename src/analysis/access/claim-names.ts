/** A thing that is read or written, as text so that it can be in a set. */
export type ClaimName = string;

interface ClaimParts {
  readonly kind: "rows" | "column" | "resource" | "external" | "invariant";
  readonly owner: string;
  readonly column: string;
}

/** Every claim that has been made, so one for each name that a design has used. */
const made = new Map<ClaimName, ClaimParts>();

export function claimOn(kind: ClaimParts["kind"], owner: string, column = ""): ClaimName {
  const claim = kind === "column" ? `${kind} ${owner}.${column}` : `${kind} ${owner}`;
  if (!made.has(claim)) made.set(claim, { kind, owner, column });
  return claim;
}

export function partsOfClaim(claim: ClaimName): ClaimParts {
  return made.get(claim) as ClaimParts;
}
