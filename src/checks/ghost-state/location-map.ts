import type { Design, Resource } from "../../model/design.js";
import type { TableExhibit } from "../../model/exhibit.js";

/** Where each piece of state lives, and what a restart of the application does to it. */
export function locationMap({ entities, resources, externals }: Design): TableExhibit {
  const held = (place: Resource["in"]): string[] =>
    resources
      .filter((each) => each.in === place)
      .map(({ name, ephemeral }) => (ephemeral ? `${name} (ephemeral)` : name));
  const places: [string, string[], string][] = [
    ["memory", held("memory"), "lost"],
    ["database", entities.map(({ name }) => name), "kept"],
    ["cache", held("cache"), "kept"],
    ["storage", held("storage"), "kept"],
    ["external", externals.filter(({ effect }) => effect !== "none").map(({ name }) => name), "kept"],
  ];
  return {
    kind: "table",
    title: "Where state lives",
    columns: ["Place", "State", "After a restart"],
    rows: places.filter(([, names]) => names.length > 0).map(([place, names, fate]) => [place, names.join(", "), fate]),
  };
}
