import type { Design } from "../../model/design.js";
import type { Table } from "../../model/exhibit.js";
import { tablesRead } from "../../sql/scope.js";

export function invariantRegister({ invariants }: Design): Table {
  return {
    kind: "table",
    title: "Invariants",
    columns: ["Invariant", "Over", "Must hold", "Severity"],
    rows: invariants.map(({ name, never, when, severity }) => [
      name,
      tablesRead(never).join(", "),
      when === "always" ? "after every commit" : "once settled",
      severity,
    ]),
  };
}
