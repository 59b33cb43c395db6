/** The evidence that a check shows. Output formats draw these four shapes and know nothing of the checks. */
export type Exhibit = Matrix | DeletionTree | TableExhibit | ListExhibit;

/** A lifecycle. Every pair of states that `transitions` lacks is illegal. */
export interface Matrix {
  readonly kind: "matrix";
  readonly title: string;
  readonly entity: string;
  readonly states: readonly string[];
  readonly initial: readonly string[];
  readonly terminal: readonly string[];
  /** States that a finding is about. */
  readonly flawed: readonly string[];
  readonly transitions: readonly MatrixCell[];
}

export interface MatrixCell {
  readonly from: string;
  readonly to: string;
  readonly status: "allowed" | "guarded";
  /** Its events and guards. */
  readonly label?: string;
}

/** What deleting one row of `entity` does. */
export interface DeletionTree {
  readonly kind: "tree";
  readonly title: string;
  readonly entity: string;
  readonly children: readonly DeletionBranch[];
}

export interface DeletionBranch {
  readonly entity: string;
  /** The referring columns. */
  readonly via: string;
  /** In plain words: "deleted", "blocks the delete", "not stated". */
  readonly effect: string;
  readonly flawed: boolean;
  /** Where the design is silent. */
  readonly options?: readonly { readonly key: string; readonly label: string }[];
  readonly children: readonly DeletionBranch[];
}

export interface TableExhibit {
  readonly kind: "table";
  readonly title: string;
  readonly columns: readonly string[];
  readonly rows: readonly (readonly string[])[];
}

export interface ListExhibit {
  readonly kind: "list";
  readonly title: string;
  readonly items: readonly string[];
}
